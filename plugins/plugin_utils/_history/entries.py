"""A past write as data, and as lines to read."""

from __future__ import annotations

import re

from ...module_utils._common.fields import Json
from ...module_utils._common.text import printable
from ...module_utils._model.decisions import Delete
from ...module_utils._model.objects import NOT_RESTORABLE
from .._report.restoring import restore_command
from .._report.wording import PAST, actor_of, verb
from .search import Write


def described(write: Write) -> Json:
    past, deleted_with = write.past, write.deleted_with or {}
    change, run, rule = past.change, past.run, deleted_with.get("rule") or past.rule
    because = f" ({deleted_with['reason']}: {deleted_with['detail']})" if deleted_with else ""
    return {
        "time": past.time,
        "host": write.host,
        "server": run.cluster.server,
        "action": change.action,
        **change.obj.identity(),
        "outcome": "done" if past.certain else "unknown",
        "module": run.module,
        "reason": change.reason,
        "detail": change.detail + because,
        "rule": rule,
        "actor": run.start.get("actor"),
        "approved_plan_sha256": run.start.get("approved_plan_sha256"),
        "run": run.id,
        "report_dir": write.folder.path,
        "restore": _restore_command(write),
    }


def lines(entry: Json) -> list[str]:
    name = "/".join(filter(None, (entry["namespace"], entry["name"])))
    done = PAST[verb(entry)]
    was = "was" if entry["outcome"] == "done" else "may have been"
    approval = (
        f", with the approved plan {str(entry['approved_plan_sha256'])[:12]}" if entry["approved_plan_sha256"] else ""
    )
    rule = f"rule {entry['rule']}, " if entry["rule"] else ""
    told = [
        f"{entry['time']}  {entry['kind']} {name} {was} {done} on {entry['host']} ({entry['server']})",
        f"  why:     {entry['module']}, {rule}{entry['reason']}: {entry['detail']}",
        f"  by:      {actor_of(entry['actor']) or 'not recorded'}{approval}",
        f"  restore: {entry['restore']}" if entry["restore"] else f"  folder:  {entry['report_dir']}",
    ]
    return list(map(printable, told))


def _restore_command(write: Write) -> str | None:
    change, run = write.past.change, write.past.run
    if not isinstance(change, Delete) or change.undoable or change.obj.resource.name in NOT_RESTORABLE:
        return None
    kind, namespace, name = (
        (write.deleted_with or change.obj.identity())[key] for key in ("kind", "namespace", "name")
    )
    # Ansible would run a template in -e, and a name can hold the characters of a glob.
    pattern = re.sub(r"[^\w./:@-]", "?", f"{namespace or ''}/{name}")
    variables = {"dir": write.folder.path, "run": run.id, "kinds": [kind], "names": [pattern]}
    inventory = [source for record in write.folder.readable_records([write.host]) for source in record.inventory]
    return restore_command(write.host, run.cluster.context, inventory, variables)
