"""Says in plain sentences what the policy does to an object, and what would change that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...module_utils._common.fields import Json
from .._report import wording
from .._report.wording import object_name, takes_along

_KEEP = "To keep it, annotate it with fleetkeep/keep=true, or with fleetkeep/keep-until and a date."
_CORRECT = "It is judged again once that is corrected."
_ONCE_FINISHED = "Its TTL starts when it has finished."
WHAT_WOULD_CHANGE_IT = {
    **dict.fromkeys(("ttl_expired", "unfinished_expired", "notice_given", "notice_running", "not_expired"), _KEEP),
    **dict.fromkeys(("too_young", "goes_along"), _KEEP),
    **dict.fromkeys(("near_miss", "unknown_mark", "malformed", "invalid_ttl", "expression_failed"), _CORRECT),
    **dict.fromkeys(("unfinished", "active", "suspended", "between_pods", "managed_elsewhere"), _ONCE_FINISHED),
    "unused_expired": f"It stays if something refers to it. {_KEEP}",
    "notice_withdrawn": "If it becomes due again, it gets a new notice.",
    "postponed": "Move or remove that annotation to change the time.",
    "marked_keep": "It can go once that mark or protection is removed.",
    "out_of_scope": "To include it, change the policy's `namespaces`, `exclude_namespaces` or selectors.",
    "ttl_forever": "It can go once that rule or annotation gives it an end.",
    "no_ttl": "An annotation, a rule or a default TTL would give it an end.",
    "keep_last": "It can go once a newer one of its family has finished, or with a lower `keep_last`.",
    "owned": "It goes with its owner. That option would let it go sooner.",
    "gitops": "Remove it from that tool's source, or set that option.",
    "left_to_kubernetes": "Kubernetes removes it when that time has passed. A TTL annotation would let it go sooner.",
    "left_to_operator": "Its operator removes it when that time has passed. A TTL annotation would let it go sooner.",
    "awaited": "Its TTL counts once that controller has taken note.",
    "needed_by_owner": "It can go with its owner, or when that no longer needs it.",
    **dict.fromkeys(("owns_what_stays", "holds_what_stays"), "It can go once that object may go too, or has left it."),
    "holds_data": "Remove the data, or set that option on its rule, to let it go.",
    **dict.fromkeys(("scan_incomplete", "use_unknown"), "It is judged again once the account can list those kinds."),
    "being_deleted": "Nothing can stop that now.",
    "held_by_finalizer": "It goes when that finalizer does.",
    "held_by_node": "It goes when that node answers, or is deleted.",
    "serves_the_cluster": "It can go once nothing calls it.",
    "cannot_be_marked": "With `notice: 0` on its rule, the next run deletes it.",
    "no_route": "It gets its notice once a route takes it.",
    "redeployed": "It is judged again once that option is set.",
    "release_record": "Uninstall what it records with that tool.",
    "in_use": "It can go once nothing uses it.",
    "not_named": "To let it go, name its kind exactly in that rule.",
    "never_deleted": "No setting changes that.",
    "system_namespace": "Name that namespace in `namespaces` to let it go.",
}
"""For each reason that a reaper can give."""
_NOT_STOPPED = "To keep it running, annotate it with fleetkeep/keep=true, or with fleetkeep/keep-until and a date."
_WILL_BE_STOPPED = ("idle", "max_runtime", "off_hours", "notice_given", "notice_running", "not_expired", "awake")
_HOLDS_ITS_OWNER = ("marked_keep", "ttl_forever")


def about(obj: Json, verdicts: Mapping[str, Sequence[Json]]) -> list[str]:
    own = sorted(verdicts.get(obj["uid"], ()), key=lambda one: (one["list"] != "changes", one["reason"] == "no_ttl"))
    above = [one for owner in obj["goes_with"] for one in verdicts.get(owner["uid"], ()) if one["uid"] == owner["uid"]]
    if going := next((one for one in above if one.get("action") == "delete"), None):
        return [
            f"It goes with {object_name(going)}, which the next run of {going['module']} deletes: {_why(going)}",
            _KEEP,
        ]
    said = [sentence for one in own for sentence in _of_verdict(one, obj)]
    said = said or ["No module of the policy looks at it, so nothing happens to it by itself."]
    if not any(one.get("action") == "delete" or one["reason"] in _HOLDS_ITS_OWNER for one in own):
        for one in above:
            if time := one.get("delete_after") or (_is_due_later(one) and one["expires"]):
                said.append(
                    f"It would go with {object_name(one)}, which {one['module']} keeps until {time}: {_why(one)}"
                )
    return list(dict.fromkeys(said))


def _is_due_later(verdict: Json) -> bool:
    return (
        verdict["module"].endswith("_reaper")
        and verdict["list"] == "kept"
        and verdict["reason"] not in _HOLDS_ITS_OWNER
    )


def _of_verdict(verdict: Json, obj: Json) -> Iterator[str]:
    module = verdict["module"]
    if verdict["list"] == "attention":
        what = f"{module} leaves it alone, and reports that it needs attention"
    elif verdict["list"] == "kept":
        what = f"{module} keeps it until {verdict['expires']}" if verdict["expires"] else f"{module} leaves it alone"
    else:
        does = {"notice_given": "warns its owner", "notice_withdrawn": "withdraws its notice"}.get(verdict["reason"])
        target = "it" if verdict["uid"] == obj["uid"] else object_name(verdict)
        verb = f"{wording.verb(verdict)}s".replace("chs", "ches")
        when = "After the freeze," if verdict["outcome"] == "deferred" else "The next run of"
        what = f"{when} {module} {does or f'{verb} {target}'}"
    yield f"{what}: {_why(verdict)}"
    if verdict.get("takes_along"):
        yield f"With it go: {takes_along(verdict)}."
    if module.endswith("_reaper"):
        yield WHAT_WOULD_CHANGE_IT[verdict["reason"]]
    elif module == "workload_stopper" and verdict["reason"] in _WILL_BE_STOPPED:
        yield _NOT_STOPPED


def _why(verdict: Json) -> str:
    rule = verdict.get("rule")
    under = f", under the rule {rule}" if rule and f"rule {rule}" not in verdict["detail"] else ""
    return f"{verdict['detail'].rstrip('.')}{under} ({verdict['reason']})."
