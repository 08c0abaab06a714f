"""Looks up what runs did to an object."""
