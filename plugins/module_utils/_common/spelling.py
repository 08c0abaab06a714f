"""Tells a slip of the finger from another word."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

_SHORTEST_WORD = 4


def is_near(one: str, other: str) -> bool:
    """They differ, but only in case, or by one edit or swap."""
    if one == other or abs(len(one) - len(other)) > 1:
        return False
    one, other = one.lower(), other.lower()
    same = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    one, other = one[same:], other[same:]
    return one[1:] in (other[1:], other) or one == other[1:] or (one[1::-1], one[2:]) == (other[:2], other[2:])


def is_misspelling(one: str, other: str) -> bool:
    """For names and values, which come in series: team-a is not team-b misspelt, nor is node1 node2."""
    if not is_near(one, other) or re.sub(r"\D", "", one) != re.sub(r"\D", "", other):
        return False
    mine, theirs = (re.split(r"[^a-z]+", text.lower()) for text in (one, other))
    if "".join(mine) == "".join(theirs):
        return True
    differing = set(mine) ^ set(theirs)
    last_letter = len(one) == len(other) and len({word[:-1] for word in differing}) == 1  # zonea and zoneb
    return not last_letter and max(map(len, differing), default=0) >= _SHORTEST_WORD


def nearly_matches(name: str, pattern: str) -> bool:
    stem = pattern.removesuffix("*")
    lengths = range(len(stem) - 1, len(stem) + 2) if stem != pattern else [len(name)]
    # Of a glob, an end that is cut off or left open is no slip: team-* does not mean teams.
    return any(is_misspelling(stem, name[:n]) and (stem == pattern or name[:n][-1:] == stem[-1:]) for n in lengths)


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    near = difflib.get_close_matches(word, list(known), n=1)
    return f"Did you mean `{near[0]}`?" if near else None
