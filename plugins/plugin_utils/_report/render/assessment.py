"""An assessment's tables, for the terminal and for Markdown."""

from __future__ import annotations

from itertools import pairwise

from ....module_utils._model.assessment import DAYS
from ..assessment import Assessment, Counts
from ..wording import counted
from .costs import Table

AGES = [f"under {counted(DAYS[0], 'day')}", *(f"{one} to {other}" for one, other in pairwise(DAYS)), "older"]
TTLS = [counted(days, "day") for days in DAYS]


def tables(assessment: Assessment, most_rows: int) -> dict[str, Table]:
    """By title, without the empty ones."""
    ttls = [f"{ttl}:" for ttl in TTLS]
    kinds = assessment.by_kind.items()
    found = {
        "Finished work, by days since it finished": [
            ["Kind", "All:", *(f"{age}:" for age in AGES)],
            *([kind, *_numbers([one.finished, *one.ages])] for kind, one in kinds),
        ],
        "What a TTL would take": [["Kind", *ttls], *([kind, *_numbers(one.takes)] for kind, one in kinds)],
        "Also found": [
            ["What", "Count:"],
            *([topic.title, assessment.total.said(topic)] for topic in assessment.topics),
        ],
    }
    for headings, places in ((["Cluster"], assessment.by_cluster), (["Cluster", "Namespace"], assessment.by_namespace)):
        rows = [[*place, *_row(one, assessment)] for place, one in _largest(places, most_rows)]
        part = f": the largest {most_rows:,} of {len(places):,}" if len(places) > most_rows else ""
        if len(headings) > 1 or len(rows) > 1:
            found[f"By {headings[-1].lower()}, with what a TTL would take{part}"] = [
                [*headings, "Finished:", *ttls, "Also"],
                *rows,
            ]
    return {title: table for title, table in found.items() if table[1:]}


def _largest(places: dict[tuple[str, ...], Counts], count: int) -> list[tuple[tuple[str, ...], Counts]]:
    """By each TTL in turn, since a long one can take most where little has finished."""
    by_ttl = (sorted(places, key=lambda place: -places[place].takes[at]) for at in range(len(DAYS)))
    chosen = set(list(dict.fromkeys(place for rank in zip(places, *by_ttl, strict=True) for place in rank))[:count])
    return [(place, one) for place, one in places.items() if place in chosen]


def _row(counts: Counts, assessment: Assessment) -> list[str]:
    also = (f"{topic.title}: {counts.said(topic)}" for topic in assessment.topics if counts.topics[topic])
    return [*_numbers([counts.finished, *counts.takes]), "; ".join(also)]


def _numbers(numbers: list[int]) -> list[str]:
    return [f"{number:,}" for number in numbers]
