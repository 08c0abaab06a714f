"""The table's rows as Ansible's documentation has them."""

from __future__ import annotations

from collections.abc import Mapping

from .._common.fields import Json
from .option import Option, Restraint
from .results import Returned


def paragraphs(option: Option) -> list[str]:
    """With what its flags mean."""
    said = [option.doc] if isinstance(option.doc, str) else list(option.doc)
    for key in option.keys if option.elements else ():
        said.append(f"C({key.name}){' (required)' if key.required else ''}: {key.doc}")
    notes = [
        (option.preview_only, "It works only in check mode."),
        (option.restraint is Restraint.ADDS_UP, "The lists of the task, its variables and its defaults add up."),
        (option.restraint and not option.may_be_empty, "An empty or null value fails."),
        (option.holds_a_secret, "It is in no result, message or file."),
    ]
    return [*said, *filter(None, [" ".join(text for applies, text in notes if applies)])]


def documented(option: Option) -> Json:
    entry = {key: value for key, value in option.argument_spec().items() if key not in ("no_log", "options")}
    shared = [f"The variable C(fleetkeep_{option.name}) sets it too."] if option.shared else []
    entry["description"] = [*paragraphs(option), *shared]
    if isinstance(option.choices, Mapping):
        entry["choices"] = dict(option.choices)
    if "options" in option.argument_spec():
        entry["suboptions"] = {key.name: documented(key) for key in option.keys}
    return entry | ({"version_added": option.added} if option.added else {})


def returned(row: Returned) -> Json:
    said = row.doc if isinstance(row.doc, str) else list(row.doc)
    return {"description": said, "returned": row.when, "type": type(row.sample).__name__, "sample": row.sample}
