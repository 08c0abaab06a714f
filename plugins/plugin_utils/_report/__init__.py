"""Turns the results of a fleet run into reports. Private to the collection: it may change in any release."""
