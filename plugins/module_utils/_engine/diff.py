"""The text of `--diff`: for each change, its reason and only the fields that change."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from .._common.fields import Json
from .._common.text import printable
from .._model.decisions import Change, Create, Notice, Patch, Restoration, Withdrawal

_SIGNS = {"delete": "-", "create": "+", "patch": "~"}


def render(heading: str, changes: Sequence[Change], limit: int) -> str:
    lines = [heading, *(line for change in changes[:limit] for line in _lines(change))]
    if len(changes) > limit:
        lines.append(f"... and {len(changes) - limit:,} more (`result_limit`; `result_file` holds them all)")
    return "".join(f"{printable(line)}\n" for line in lines)


def _lines(change: Change) -> Iterator[str]:
    is_brief = isinstance(change, (Notice, Withdrawal, Restoration))  # a manifest can hold secrets
    verb = change.action if is_brief else change.verb
    yield f"{_SIGNS[change.action]} {verb} {change.obj}  ({change.reason}: {change.detail})"
    if is_brief:
        return
    if isinstance(change, Patch):
        for edit in change.visible_edits():
            for sign, value in (("-", edit.old), ("+", edit.new)):
                if value not in (None, []):
                    yield f"{sign}     {'.'.join(edit.path)}: {_brief(value)}"
    elif counts := change.dependents.counts:
        yield f"-     takes along {', '.join(f'{count:,} {kind}' for kind, count in counts.items())}"
    elif isinstance(change, Create):
        yield from (f"+     {path}: {_brief(value)}" for path, value in _fields(change.body))


def _fields(body: Json) -> Iterator[tuple[str, object]]:
    for section, content in body.items():
        if isinstance(content, dict):
            yield from ((f"{section}.{key}", value) for key, value in content.items())
        else:
            yield section, content


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 500 else f"{text[:500]}... ({len(text):,} characters)"
