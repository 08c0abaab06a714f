"""Plans on disk: `plan_out` writes one, and `approved_plan` limits a later run to it."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass

from .._common.errors import Failure, Malformed
from .._common.fields import Json, field
from .._common.files import read_bytes
from .._common.json_files import MAX_BYTES, check_format, json_of, timestamp, write_json
from .._model.decisions import Change
from .._model.view import Cluster
from .plan import DEFERRED, PLANNED, Plan

FORMAT, VERSION = "fleetkeep.plan", 1


def write_plan(path: str, module: str, cluster: Cluster, plan: Plan) -> None:
    changes = ({**entry.describe(), "intent": entry.change.intent()} for entry in plan.sorted_entries())
    header = {"format": FORMAT, "version": VERSION, "module": module, "created": timestamp()}
    write_json(path, "plan_out", {**header, "cluster": cluster._asdict(), "changes": changes})


@dataclass(frozen=True)
class Approval:
    cluster_uid: str
    sha256: str
    _approved: frozenset[tuple[str | None, ...]]

    @classmethod
    def read(cls, path: str, module: str) -> Approval:
        what = f"The approved plan {path}"
        data = read_bytes(path, "the approved plan", MAX_BYTES)
        document, digest = json_of(data, path, "the approved plan"), hashlib.sha256(data).hexdigest()
        check_format(document, FORMAT, VERSION, what)
        if document.get("module") != module:
            raise Failure(f"{what} is for the module {document.get('module')}, not {module}.")
        try:
            uid, changes = field(str, document, "cluster", "uid"), field(list, document, "changes")
            if not uid or changes is None:
                raise Malformed("it lacks `cluster.uid` or `changes`")
            return cls(uid, digest, frozenset(_fingerprint(entry) for entry in changes if _is_planned(entry)))
        except Malformed as error:
            raise Failure(f"{what} is damaged: {error}.") from None

    def covers(self, change: Change) -> bool:
        entry = {"action": change.action, **change.obj.identity(), "intent": change.intent()}
        # A later step of a plan can be about an object that an earlier one creates, whose UID nobody knew.
        unborn = change.step is not None and _fingerprint({**entry, "uid": None}) in self._approved
        return unborn or _fingerprint(entry) in self._approved


def _is_planned(entry: Json) -> bool:
    required = all(field(str, entry, key) for key in ("action", "api_version", "kind", "name"))
    if not required or "uid" not in entry or field(dict, entry, "intent") is None:
        raise Malformed("a change lacks its action, api_version, kind, name, uid or intent")
    if entry.get("outcome") not in (PLANNED, DEFERRED):
        raise Malformed(f"the outcome of {entry['name']} is neither {PLANNED} nor {DEFERRED}")
    return bool(entry["outcome"] == PLANNED)


def _fingerprint(entry: Json) -> tuple[str | None, ...]:
    group = entry["api_version"].rpartition("/")[0]
    named = (field(str, entry, key) for key in ("action", "kind", "namespace", "name", "uid"))
    return group, *named, json.dumps(entry["intent"], sort_keys=True)
