"""A run of one of the collection's playbooks over a fleet. Its state is in the hosts' records, in the run's folder."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ...module_utils._common.errors import Failure, reason_of
from ...module_utils._common.fields import Json, truth
from ...module_utils._common.text import printable, some
from ...module_utils._options.controller import CLEANUP
from .._task.ansible_internals import Task
from .._task.awx import AwxJob
from .._task.settings import Resolver
from .._task.sources import Called
from .._task.variables import Variables
from . import choices, identify, modules, this_run
from .folder import RunFolder
from .host_record import HostRecord
from .own_hosts import OwnHosts
from .role_run import RoleRun


class Rollout:
    def __init__(self, handle: Mapping[str, Any], variables: Variables) -> None:
        self.folder = RunFolder(handle["report_dir"], draft_of=handle["draft_of"])
        self._own = OwnHosts(self.folder)
        self._modules: list[str] = handle["modules"]
        self._of_policy: bool = handle["of_policy"]
        self._policies = variables.get("_fleetkeep_policies")
        self._job: int | None = handle["job"]
        self._variables = variables

    @classmethod
    def current(cls, variables: Variables) -> Rollout | None:
        """None outside the collection's playbooks."""
        if "_fleetkeep_rollout" not in variables:
            return None
        return cls(variables.plain(variables.raw["_fleetkeep_run"]["handle"]), variables)

    @classmethod
    def begin(cls, task: Task, given: Sequence[str] | None) -> Json:
        """Check what is about the whole run, and take the folder. Returns the handle that later tasks are given."""
        variables = task.variables
        tagged = modules.by_tags(task, given or CLEANUP)
        choices.refuse_per_host(task)
        choices.batches(variables)
        choices.tolerance(variables)
        earlier = [choices.earlier_folder(variables, "fleetkeep_approved_dir")]
        for only in set(given or ()) & set(choices.READ_JOURNALS):
            earlier.append(choices.folder_to_take_back(variables, only))
            if not earlier[-1]:
                raise Failure(f"Set `fleetkeep_{only}_dir` to the report folder of the run to {only}.")
        is_minutely = given == ["driver_pdb"] and not _is_a_preview(task)
        folder = choices.folder_of_playbook(variables, is_minutely=is_minutely)
        hosts, own = _hosts(variables, "ansible_play_hosts_all"), OwnHosts(folder)
        if any(other and other.is_same_as(folder) for other in earlier):
            raise Failure(f"`fleetkeep_report_dir` must differ from the earlier run's folder, {folder.path}.")
        if unfinished := own.left_unfinished(hosts):
            Display().warning(
                f"The last run in {printable(folder.path)} was interrupted before it had finished {some(unfinished)}. "
                "This run's report replaces it. What it wrote stays in the journals there."
            )
        job = AwxJob.of(variables)
        if not own.hold(hosts, for_playbook=True, job=job.number if job else None):
            raise Failure(own.refusal(hosts[0]))
        task.say(f"Plans, journals and the report go to {printable(folder.draft_of or folder.path)}")
        return {
            "report_dir": folder.path,
            "draft_of": folder.draft_of,
            "modules": tagged,
            "of_policy": not given,
            "job": job.number if job else None,
        }

    def identify(self, task: Task) -> Json:
        record = self._own.record(task.host)
        if record is None:
            raise Failure(self._own.refusal(task.host))
        record.inventory = [] if self._job else list(map(str, task.variables.raw.get("ansible_inventory_sources", ())))
        try:
            resolver = Resolver(task, Called.BY_PLAYBOOK, self._policies)
            identify.identify(task, resolver, self._modules, record, of_policy=self._of_policy)
        except (Failure, AnsibleError) as failure:
            record.failure, record.failure_reason = str(failure), reason_of(failure)
        self.folder.save(record)
        if record.failure:
            raise Failure(record.failure)
        return {"clusters": {name: one.cluster for name, one in (record.modules or {}).items() if one.expected}}

    def compare(self) -> None:
        self.folder.save(*identify.compare(self._own.records(_hosts(self._variables, "ansible_play_hosts_all"))))

    def clean(self, task: Task) -> Json:
        record = self._own.record(task.host)
        if record is None or record.modules is None or record.failure or record.not_reached:
            return {"skipped": True, "msg": "the cluster was not reached"}
        if record.duplicate_of:
            return {"skipped": True, "msg": f"it is the same cluster as {record.duplicate_of}"}
        expected = [name for name, assignment in record.modules.items() if assignment.expected]
        result = RoleRun(task, self.folder, record.modules, self._policies).several(expected, record.left_out)
        if (record := self._own.record(task.host)) and record.modules:
            for name in expected:
                record.modules[name].succeeded = not result["modules"][name].get("failed")
            self.folder.save(record)
        return result

    def close_batch(self) -> None:
        """Stop the rest if the batch failed by more than the tolerance or, without one, entirely: as Ansible counts."""
        batch, hosts = (_hosts(self._variables, name) for name in ("ansible_play_batch", "ansible_play_hosts_all"))
        records = self._own.records(batch)
        if any(record.not_reached for record in records):
            return
        failed = len(batch) - sum(map(self._close, records))
        self.folder.save(*records)
        tolerance = choices.tolerance(self._variables)
        too_many = failed == len(batch) if tolerance is None else failed * 100 > tolerance * len(batch)
        if too_many and (later := [record for record in self._own.records(hosts) if record.in_progress]):
            for record in later:
                record.in_progress, record.not_reached, record.failure = False, True, None
            self.folder.save(*later)
            Display().warning(f"Too many of {', '.join(batch)} failed. Later batches are not started.")

    def report_options(self, folder: RunFolder) -> Json:
        hosts = _hosts(self._variables, "ansible_play_hosts_all")
        held = {record.host for record in self._own.records(hosts)}
        return {
            "clusters": [*hosts, *OwnHosts(folder).of_related_runs(self._job)],
            "failures": {host: self._own.refusal(host) for host in hosts if host not in held},
        }

    def _close(self, record: HostRecord) -> bool:
        """Whether the host succeeded. A module counts as failed unless it is known to have ended well."""
        expected = {name: one for name, one in (record.modules or {}).items() if one.expected}
        missing = [name for name, one in expected.items() if not (one.succeeded or record.duplicate_of)]
        explained = record.failure or any(call.failure and call.owner == this_run.ID for call in record.calls)
        if (missing or record.modules is None) and not explained:
            record.failure = "Ansible could not finish its tasks. See the playbook's output."
        record.in_progress = False
        return not (missing or record.failure)


def _is_a_preview(task: Task) -> bool:
    """Another value of the variable fails its host later."""
    return task.check_mode or bool(truth(task.variables.text("fleetkeep_preview")))


def _hosts(variables: Variables, name: str) -> list[str]:
    return list(map(str, variables.raw[name]))
