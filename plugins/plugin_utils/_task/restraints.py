"""The options that hold a run back. A slip in one may make a run do less, or fail, and never do more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json, truth
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.options import ENGINE_SPEC, RESTRAINTS
from ...module_utils._kube import target
from ...module_utils._model.scope import words
from .options import is_blank
from .sources import Source

_NEVER_EMPTY = ("approved_plan", "cluster_uid", "protected_namespaces")


def check_empty(cleanup: Cleanup, sources: Sequence[Source], options: Json) -> Iterator[str]:
    """An empty restraint is probably a lost answer. Tasks and mappings have always taken most, so there it warns."""
    for option in (*RESTRAINTS, *cleanup.restraints):
        for source in (source for source in sources if option in source.options):
            value = source.options[option]
            means_every_namespace = value == "" and option == "namespace_selector" and option in cleanup.options
            has_a_gap = is_blank(value) or (isinstance(value, list) and any(map(is_blank, value)))
            if has_a_gap and not means_every_namespace:
                problem = f"{_place(source, option)} {'is set, but empty' if is_blank(value) else 'has an empty item'}"
                if source.flat or option in (*_NEVER_EMPTY, *cleanup.never_empty):
                    raise Failure(f"{problem}. Fill it in or remove it: an empty restraint is not an absent one.")
                if options.get(option) is None and option == "namespaces":
                    yield f"{problem}, which means every namespace. Fill it in or remove it."
                elif (
                    options.get(option) is None or not is_blank(value) or (option, value) == ("namespace_selector", "")
                ):
                    yield f"{problem}, which holds nothing back. Fill it in or remove it."
            if not is_blank(value) and option != "protected_namespaces":
                break  # the weaker sources do not count


def check_empty_context(sources: Sequence[Source], options: Json, environment: dict[str, str]) -> Iterator[str]:
    ambient = target.from_environment(environment)
    if options.get("context") or options.get("host") or truth(str(options.get("in_cluster"))) or "host" in ambient:
        return
    for source in sources:
        if "context" in source.options and "context" not in ambient:
            problem = f"{_place(source, 'context')} is set, but empty"
            if source.flat and not target.names_a_cluster(options):
                raise Failure(f"{problem}. Name a context, or remove it to use the current one.")
            yield f"{problem}, so the kubeconfig's current context is used."


def lowest_cap(sources: Sequence[Source]) -> Source | None:
    """`fleetkeep_max_changes` is a ceiling: of that and the module's own cap, the lower counts."""
    capped = [source for source in sources if "max_changes" in source.options]
    ceiling = next((source for source in capped if source.name == "fleetkeep"), None)
    own = next((source for source in capped if source.for_one_module), None)
    if not (own and ceiling):
        return None
    lower = min(own, ceiling, key=_cap)
    return Source(lower.name_of("max_changes"), {"max_changes": lower.options["max_changes"]})


def all_protections(sources: Sequence[Source]) -> Source | None:
    given = [(source, source.options.get("protected_namespaces")) for source in sources]
    found = [(source, value if isinstance(value, list) else [value]) for source, value in given if value]
    names = ", ".join(dict.fromkeys(source.name_of("protected_namespaces") for source, _values in found))
    patterns = list(words(str(value) for _source, values in found for value in values))
    return Source(names, {"protected_namespaces": patterns}) if found else None


def replaced_choices(sources: Sequence[Source]) -> Iterator[Json]:
    """The choices of namespaces that a stronger source replaces."""
    default = Source("the default", {"exclude_namespaces": ENGINE_SPEC["exclude_namespaces"]["default"]})
    for option in ("exclude_namespaces", "namespaces", "namespace_selector"):
        for source in [source for source in (*sources, default) if option in source.options][1:]:
            value = source.options[option]
            if option != "namespace_selector":
                value = list(map(str, value if isinstance(value, list) else [value]))
            yield {"option": option, "value": value, "source": source.name_of(option)}


def _cap(source: Source) -> float:
    try:
        cap = float(source.options["max_changes"])
    except (TypeError, ValueError):
        raise Failure(f"{_place(source, 'max_changes')} must be a whole number, or -1 for no cap.") from None
    return float("inf") if cap == -1 else cap


def _place(source: Source, option: str) -> str:
    name = source.name_of(option)
    return f"`{name}`" if option in name else f"`{option}` in {name}"
