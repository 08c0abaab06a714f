"""The sentences that all formats share."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable

from ...module_utils._common.fields import Json
from ...module_utils._common.text import disarmed, some
from ...module_utils._model.amounts import Amounts
from ...module_utils._model.marks import NOTICE, STOPPED
from .costs import Priced
from .model import Report
from .module_run import ModuleRun

_MODES = {
    "preview": "Preview: nothing was changed",
    "applied": "Applied",
    "mixed": "Partly applied, partly a preview",
    "none": "No results",
}
STARTER_POLICY = (
    "The changes below are what the starter policy finds: a TTL of one day, all that is unused or idle, and every "
    "driver. They are not a plan, and `suggested.yml` asks for less."
)
PAST = {"delete": "deleted", "patch": "patched", "create": "created", "stop": "stopped", "wake": "woken"}
_PATCHES = {"idle": "stop", "max_runtime": "stop", "off_hours": "stop", "woken": "wake"}


def verb(change: Json) -> str:
    """Its action, but for the patches that have a better word."""
    return _PATCHES.get(change["reason"], "patch") if change["action"] == "patch" else str(change["action"])


def one_line(text: str, limit: int | None = None) -> str:
    """Text with nothing in it that moves a terminal's cursor, changes its colours or reverses the line."""
    if not text.isprintable():
        text = "".join(char for char in " ".join(text.split()) if not unicodedata.category(char).startswith("C"))
    return text if limit is None or len(text) <= limit else text[: limit - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def words(identifier: str) -> str:
    return identifier.replace("_", " ")


def object_name(entry: Json) -> str:
    path = "/".join(part for part in (entry.get("namespace"), entry.get("name")) if part)
    return f"{entry.get('kind') or ''} {path}".strip()


def detail(entry: Json) -> str:
    """An entry's detail, with what its optional keys add."""
    parts = [entry.get("detail") or ""]
    if (entry.get("count") or 0) > 1:
        parts.append(f"[{counted(entry['count'], 'object')}]")
    if examples := entry.get("examples"):
        names = (object_name(example) if isinstance(example, dict) else str(example) for example in examples)
        parts.append(f"[for example {', '.join(names)}]")
    if entry.get("expires"):
        parts.append(f"[expires {entry['expires']}]")
    return " ".join(parts).strip()


def edits(entry: Json) -> list[tuple[str, str | None, str | None]]:
    """Each field that a patch writes, with its old and new value. Our own records are not for people."""

    def shown(value: object) -> str | None:
        return None if value is None else json.dumps(value, ensure_ascii=False)

    written = (edit for edit in entry.get("edits") or () if edit["path"][-1:] not in ([NOTICE], [STOPPED]))
    return [(".".join(map(str, edit["path"])), shown(edit.get("old")), shown(edit.get("new"))) for edit in written]


def takes_along(entry: Json) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in (entry.get("takes_along") or {}).items())


def frees(entry: Json) -> str:
    if not entry.get("frees"):
        return ""
    share = entry.get("share_of_time")
    return f"{Amounts.of(entry['frees'])}{f', for {share:.0%} of the week' if isinstance(share, float) else ''}"


def mode_label(report: Report) -> str:
    """A real run is called applied only as far as it was."""
    if report.is_assessment:
        return "Assessment: nothing was changed"
    counts, went_wrong = report.counts, report.named("failed", "interrupted", "not_reached")
    if report.mode != "applied" or not (went_wrong or any(result.not_done for result in report.results)):
        return _MODES[report.mode]
    if counts["done"]:
        return "Partly applied"
    return "Not known to be applied" if counts["unknown"] else "Not applied"


def setting(value: object) -> str:
    return "the default" if value is None else json.dumps(value, ensure_ascii=False)


def lead(report: Report) -> str:
    """What comes before the headline: what the run frees, or what an assessment found held. It may be empty."""
    costs = report.costs
    if report.is_assessment:
        found, start = Priced.total(one.priced for one in costs.to_look_at), "Worth a look:"
    else:
        found, start = costs.frees, "Frees" if all(one.is_done for one in costs.freed) else "Would free"
    return (
        f"{start} {found.amounts}, {report.prices.about(found.monthly)} a month at these prices"
        if found.amounts
        else ""
    )


def prices(report: Report) -> str:
    return f"Money is an estimate, at {report.prices}. A bill falls only when nodes or disks go."


def headline(report: Report) -> str:
    counts, size = report.counts, len(report.clusters)
    changed = sum(1 for cluster in report.clusters if cluster.counts["changes"])
    fleet = counted(size, "cluster")
    where = f"on {fleet}" if changed == size else f"on {changed:,} of {fleet}"
    if report.is_assessment:
        found = report.assessment.total
        others = f" and {counted(found.topics.total(), 'other thing')} to look at" if found.topics else ""
        return f"Found {counted(found.finished, 'finished object')}{others} on {fleet}"
    if counts["unknown"]:
        made = f"made {counted(counts['done'], 'change')} for certain"
        return f"The outcome of {counted(counts['unknown'], 'write')} is unknown; {made} on {fleet}"
    if not report.results:
        return f"No module reported from {fleet}"
    if counts["done"] and counts["planned"]:
        return f"Made {counted(counts['done'], 'change')} and would make {counts['planned']:,} more {where}"
    if counts["changes"]:
        return f"{'Made' if counts['done'] else 'Would make'} {counted(counts['changes'], 'change')} {where}"
    if len(report.named("ok")) + len(report.named("duplicate")) == size and not any(
        result.entries("changes") or result.document.get("approval") for result in report.results
    ):
        return f"Nothing to change on {fleet}"
    return f"No changes on {fleet}"


def caveats(report: Report) -> list[str]:
    """What must be said in the same breath as the headline."""
    counts = report.counts
    failed, not_reached = len(report.named("failed")), len(report.named("not_reached"))
    attention = counts["attention"]
    interrupted, running = len(report.named("interrupted")), len(report.named("running"))
    approvals = Counter(result.document.get("approval") for result in report.results)
    lifted = sum(result.plan_lifts_cap for result in report.results)
    aborts = sum(result.would_abort for result in report.results) - lifted
    gaps = sum(
        not result.document["assessment"]["whole"] for result in report.results if result.document.get("assessment")
    )
    left_out = dict.fromkeys(one_line(name) for host in report.clusters for name in host.left_out)
    frozen = {one.document["freeze"]: None for one in report.results if one.document.get("freeze")}
    sentences = [
        (len(frozen), f"frozen {disarmed(some(list(frozen)))}"),
        (interrupted, f"{counted(interrupted, 'cluster')} interrupted"),
        (running, f"{counted(running, 'cluster')} still running"),
        (failed, f"{counted(failed, 'cluster')} failed"),
        (counts["errors"], f"{counted(counts['errors'], 'object')} had an error"),
        (not_reached, f"{counted(not_reached, 'cluster')} not reached"),
        (
            nothing := approvals["covers_nothing"],
            f"the approved plan covers nothing that is due in {counted(nothing, 'task')}",
        ),
        (len(left_out), f"tags left out {', '.join(left_out)}, which the policy configures"),
        (gaps, f"{counted(gaps, 'task')} could not read everything"),
        (approvals["missing"], f"{counted(approvals['missing'], 'task')} had no approved plan"),
        (aborts, f"{counted(aborts, 'task')} would abort"),
        (lifted, f"{counted(lifted, 'task')} over the default cap, which approving this preview lifts"),
        (counts["deferred"], f"{counted(counts['deferred'], 'change')} deferred"),
        (attention, f"{counted(attention, 'item')} {'needs' if attention == 1 else 'need'} attention"),
    ]
    return [sentence for count, sentence in sentences if count]


def verdict(report: Report) -> str:
    return ". ".join(filter(None, (lead(report), "; ".join([headline(report), *caveats(report)])))) + "."


def actions(results: Iterable[ModuleRun]) -> list[str]:
    """Such as '412 to delete' and '3 patched'."""
    tally = Counter((verb(change), change["outcome"]) for result in results for change in result.effective)
    return [
        f"{count:,} {PAST.get(action, action) if outcome == 'done' else f'to {action}'}"
        for (action, outcome), count in tally.most_common()
    ]


def actor_of(actor: object) -> str:
    """Who ran it, as far as that is known."""
    known = actor if isinstance(actor, dict) else {}
    forms = {"kubernetes_user": "{}", "awx_user": "AWX user {}", "awx_job": "AWX job {}", "local_user": "local user {}"}
    return ", ".join(form.format(known[key]) for key, form in forms.items() if known.get(key))
