"""The options of what runs on the controller alone, and the variables that are about a run as a whole."""

from __future__ import annotations

from .._common import apprise_urls, durations
from .._common.errors import Failure
from .._model.prices import Prices
from .every_module import CONNECTION, PACE
from .option import Option, Restraint, between, namespaces


def _retention(name: str, text: str) -> None:
    """A slip, such as a number without its unit, must not cost the journals that a restore needs."""
    length = durations.option(name, text)
    if length and not (length.forever or length.months or length.seconds >= 86_400):
        raise Failure(f"`{name}` must be at least 1 day, and {length.text!r} is less.")


_REPORT_DIR = Option(
    "report_dir",
    "path",
    (
        "The run's folder, which holds its results, plans, journals and report. It can be an C(s3://) address.",
        "Unset means a folder under C(fleetkeep_report_root) or, without that, under C(fleetkeep-reports).",
    ),
    shared=True,
)
_REPORT_ROOT = Option(
    "report_root",
    "path",
    "The folder that holds the runs' folders, or an address such as V(s3://records/fleetkeep). Unset means "
    "C(fleetkeep-reports) under the working directory.",
    shared=True,
)
REPORT = (
    _REPORT_DIR,
    Option(
        "report_url",
        "str",
        "The address at which a web server of yours shows C(fleetkeep_report_root) or, without a root, the run's "
        "folder. The output and the webhook's message then link to the page.",
        added="1.1.0",
        shared=True,
    ),
    Option(
        "clusters",
        "list[str]",
        'The hosts whose results are read. One that has none is shown as "nothing ran". Unset means every host that '
        "has a file in the folder.",
    ),
    Option(
        "not_reached",
        "list[str]",
        "Hosts that a rollout stopped before. Their results, which would be an earlier run's, are not read.",
    ),
    Option("failures", "dict", "A message for each host that failed outside a module, such as an unreachable one."),
    Option("duplicates", "dict", "For each host that was left out as a duplicate, the host that is the same cluster."),
    Option(
        "merge",
        "list[str]",
        (
            "Paths or globs of other C(report.json) files, or of their folders, whose clusters are added.",
            "One that matches nothing, is damaged, is larger than 512 MiB or has a newer format fails the task, and "
            "nothing is written. So do two different runs of one module on one host.",
        ),
    ),
    Option(
        "webhook_url",
        "str",
        "A Slack-compatible incoming webhook for the summary. One that fails gives a warning.",
        shared=True,
        secret=True,
    ),
    Option(
        "notify_url",
        "str",
        "Any URL of Apprise's, for the summary. One that fails gives a warning. It needs the library apprise.",
        check=apprise_urls.check,
        added="2.0.0",
        shared=True,
        secret=True,
    ),
    Option(
        "webhook_on",
        "str",
        "When to post to those two.",
        "always",
        {
            "always": "After every run.",
            "changes": "As for V(failure), and when there are changes.",
            "failure": "When a cluster failed or was not reached, or O(fail_on) is met.",
        },
        added="1.1.0",
        shared=True,
    ),
    Option(
        "fail_on",
        "list[str]",
        "Fail, once the report is written, if any cluster has one of these.",
        choices=("changes", "attention", "deferred"),
        added="1.1.0",
        shared=True,
    ),
    Option(
        "prices",
        "dict",
        (
            "For the estimates of money: C(gpu), C(cpu) and C(memory) (a GiB) for an hour, C(storage) (a GiB) for a "
            "month, and the C(currency).",
            "Those that are left out are V(0.95), V(0.031611), V(0.004237) and V(0.04) US dollars.",
        ),
        check=Prices.of,
        added="2.0.0",
        shared=True,
    ),
    Option(
        "retention",
        "str",
        (
            "Remove the runs' folders under C(fleetkeep_report_root) in which nothing has changed for this long. It "
            "must be at least a day. Unset keeps all.",
            "Only folders that fleetkeep named and filled, that no run is using, and never after a preview. "
            "In S3 it fails: give the bucket a lifecycle rule.",
        ),
        check=_retention,
        added="1.1.0",
    ),
)
HISTORY = (
    Option(
        "name", "list[str]", "Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*)."
    ),
    _REPORT_ROOT,
    Option("limit", "int", "How many of the latest writes to give. V(0) gives all.", 50),
)
WHY = (
    *CONNECTION,
    *PACE,
    Option("name", "list[str]", "Names or globs of objects, such as V(etl/invoice-7). Without a namespace, in any."),
    Option("kinds", "list[str]", "Kinds, such as V(jobs.batch), V(jobs) or V(Job). Unset means all but Events."),
    Option("namespaces", "list[str]", "The namespaces to search. Unset means those in O(name).", check=namespaces),
    Option("limit", "int", "The most objects to tell about.", 50, check=between(1)),
)
CLEANUP = (
    "job_reaper",
    "workload_reaper",
    "resource_reaper",
    "workload_stopper",
    "notebook_ownerref",
    "driver_pdb",
    "workspacekind_sts_metadata",
    "namespace_leftovers",
)
"""The modules of `cleanup`, in their order."""
ROLE = (
    Option("module", "str", "The module's name, without the collection's, or V(cleanup) for all.", required=True),
    Option("only_if_configured", "bool", "Skip the module unless its variables tell it what to do.", False),
)
ROLLOUT = (
    Option(
        "step",
        "str",
        "What to do.",
        choices={
            "begin": "Check the variables, and make the report's folder.",
            "identify": "Find out whether the host's clusters answer, and which they are.",
            "compare": "Choose one host for each cluster.",
            "gate": "Decide whether the next batch may start.",
            "mark_root": "Leave a mark in C(fleetkeep_report_root), for the set-up of AWX.",
            "check_root": "Fail unless that mark is there.",
        },
        required=True,
    ),
    Option("modules", "list[str]", "The playbook's modules. Unset means those of C(cleanup)."),
)

OF_EVERY_ROLE = (
    Option("preview", "bool", "True turns check mode on. False never turns it off.", restraint=Restraint.CHOICE),
    Option(
        "approved_dir", "path", "The folder of a preview. Only what it planned is done.", restraint=Restraint.CHOICE
    ),
    _REPORT_DIR,
    _REPORT_ROOT,
)
"""Each is a variable with `fleetkeep_` before its name."""
OF_THE_RUN = (
    *OF_EVERY_ROLE,
    Option(
        "modules",
        "list[str]",
        "The modules that C(cleanup) runs. Unset means all, less those that no variable tells what to do.",
        choices=CLEANUP,
        restraint=Restraint.POLICY,
    ),
    Option("target", "list[str]", "A host pattern. Unset means all hosts.", restraint=Restraint.CHOICE),
    Option("serial", "list[raw]", "Batch sizes, as Ansible's C(serial).", restraint=Restraint.CHOICE),
    Option(
        "max_fail_percentage",
        "float",
        "No later batch starts once more than this share of a batch has failed.",
        restraint=Restraint.LOWER,
    ),
    Option("undo_dir", "path", "The folder of an earlier run, whose journals are undone.", restraint=Restraint.POLICY),
    Option("restore_dir", "path", "The folder of an earlier run to restore from.", restraint=Restraint.POLICY),
    Option("last_report_dir", "path", "Set by the report, for the later jobs of an AWX workflow."),
    Option("last_report_url", "str", "Set by the report, for the later jobs of an AWX workflow."),
)
