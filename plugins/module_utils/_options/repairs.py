"""The options of the modules that repair, undo and restore."""

from __future__ import annotations

from dataclasses import replace

from .._common import durations
from .every_module import ASSESS, EVERY_MODULE, HELD_BY_A_FREEZE, JOURNAL, NAMESPACE_SELECTOR
from .option import Option, Restraint

NOTEBOOK_CHILDREN = ("StatefulSet", "Service", "VirtualService", "AuthorizationPolicy")
EXTRA_CHILD = (
    Option("api_version", "str", "The object's API version.", required=True),
    Option("kind", "str", "The object's kind.", required=True),
    Option("name", "str", "The object's name. It must hold V({notebook}), and may hold V({namespace}).", required=True),
)
NOTEBOOK_OWNERREF = (
    *HELD_BY_A_FREEZE,
    ASSESS,
    replace(
        NAMESPACE_SELECTOR,
        doc=(str(NAMESPACE_SELECTOR.doc), "The default chooses those of Kubeflow Profiles, and an empty string all."),
        default="app.kubernetes.io/part-of=kubeflow-profile",
        may_be_empty=True,
    ),
    Option(
        "children",
        "list[str]",
        (
            "The kinds to repair. Those of Istio are passed over where it is not installed.",
            "A StatefulSet is the Notebook's if its pod template has the label C(notebook-name=NOTEBOOK), unless its "
            "selector C(statefulset) names another Notebook.",
            "A Service must be named as the Notebook and select C(statefulset=NOTEBOOK).",
            "A VirtualService is named C(notebook-NAMESPACE-NOTEBOOK), and an AuthorizationPolicy "
            "C(notebook-NAMESPACE-NOTEBOOK-block-downloads).",
        ),
        list(NOTEBOOK_CHILDREN),
        NOTEBOOK_CHILDREN,
        restraint=Restraint.CHOICE,
    ),
    Option(
        "extra_children",
        "list[dict]",
        "More objects that belong to a Notebook, found by name in its namespace. They will be deleted with it.",
        keys=EXTRA_CHILD,
    ),
)
DRIVER_PDB = (
    *EVERY_MODULE,
    ASSESS,
    Option(
        "enabled",
        "bool",
        "If false, the task does nothing at all, and existing PDBs stay.",
        True,
        restraint=Restraint.LOWER,
    ),
    Option(
        "protect",
        "str",
        (
            "Which applications get a PDB.",
            "An application says true or false with C(fleetkeep/driver-pdb) as an annotation, else as a label, else "
            "with C(spec.driverPodDisruptionBudget). Older CRDs silently drop that field.",
        ),
        "opted_in",
        {
            "opted_in": "Those that say true.",
            "all": "All but those that say false. These PDBs outlive later runs with V(opted_in), until "
            "O(protect_for) ends.",
        },
    ),
    Option(
        "protect_for",
        "str",
        (
            "With O(protect=all), a duration after which any run removes the PDBs of drivers that have not opted in.",
            "Running the task again starts it anew, once a tenth of it has passed.",
        ),
        check=durations.option,
        added="1.1.0",
    ),
    Option(
        "state",
        "str",
        "V(absent) removes every PDB that this module made, so that a drain can go ahead. Pause the schedule first.",
        "present",
        ("present", "absent"),
    ),
    Option(
        "unhealthy_pod_eviction_policy",
        "str",
        "V(AlwaysAllow) lets a drain take a driver that is not Ready. Unset, existing PDBs keep what they have.",
        choices=("AlwaysAllow", "IfHealthyBudget"),
    ),
    Option(
        "max_protection",
        "str",
        (
            "A duration from the last submission after which a driver loses its PDB, so that a streaming job cannot "
            "block upgrades for ever. For example V(12 hours) or V(2d).",
            "Set it in the scheduled task, because a run without it puts the PDB of an opted-in driver back.",
        ),
        check=durations.option,
        may_be_empty=True,
    ),
)
WORKSPACEKIND_STS_METADATA = (
    *HELD_BY_A_FREEZE,
    Option(
        "name",
        "list[str]",
        "The WorkspaceKinds. Unset means all. One that is missing fails the task.",
        restraint=Restraint.CHOICE,
    ),
    Option(
        "pod_config",
        "list[str]",
        (
            "The ids of podConfigs. The keys are set in these, and not for the whole kind, so that only the Workspaces "
            "that use one get them. A podConfig's key wins over the kind's.",
            "The task fails if no chosen kind has one of them, or if the CRD lacks C(statefulSetMetadata) there.",
        ),
        added="1.1.0",
        restraint=Restraint.CHOICE,
    ),
    Option(
        "labels",
        "dict",
        (
            "Labels to set. Values must be strings, so quote numbers and booleans.",
            "With neither O(labels) nor O(annotations), StatefulSets are only brought in line with their kinds.",
        ),
        switches_on=True,
    ),
    Option("annotations", "dict", "Annotations to set. Values must be strings.", switches_on=True),
    Option(
        "state", "str", "V(absent) removes the given keys, whatever their values.", "present", ("present", "absent")
    ),
    Option("exclusive", "bool", "Also remove the kind's other keys, from each of the two maps that is given.", False),
    Option(
        "sync",
        "bool",
        "Also patch the StatefulSets. If false, that is left to the controller, and those that differ are in "
        "RV(attention).",
        True,
        restraint=Restraint.LOWER,
        switches_on=True,
    ),
    Option(
        "fallback",
        "str",
        "What to do where the CRD lacks the field, as up to v2.0.0-beta.0. Such a CRD accepts the field and drops it.",
        "fail",
        {
            "fail": "Fail, in check mode too.",
            "admission_policy": "Keep a MutatingAdmissionPolicy and a binding for each kind, which the API server must "
            "have switched on. They stay, and are kept up to date, until their last key is removed.",
        },
    ),
    Option(
        "force",
        "bool",
        "Go ahead although Kueue would refuse the change of C(kueue.x-k8s.io/queue-name) or "
        "C(kueue.x-k8s.io/priority-class), and then every later update of those Workspaces.",
        False,
    ),
)
NAMESPACE_LEFTOVERS = (
    *HELD_BY_A_FREEZE,
    ASSESS,
    Option(
        "kinds",
        "list[str]",
        (
            "The kinds to look at, as C(plural.group) or globs. Unset is each namespaced kind but Secrets and Events.",
            "A kind that holds data is written only if it is named here exactly.",
        ),
        restraint=Restraint.POLICY,
    ),
    Option(
        "min_age",
        "str",
        "A namespace that has been Terminating for less than this duration is not stuck.",
        "1 hour",
        check=durations.option,
        restraint=Restraint.HIGHER,
    ),
    Option(
        "release_finalizers",
        "list[str]",
        (
            "Exact names of the finalizers to remove from what holds a stuck namespace. Others stay.",
            "Whatever the finalizer's controller would have cleaned up, such as a load balancer, is then left to you.",
        ),
        may_be_empty=True,
    ),
    Option("delete_stranded", "bool", "Delete objects whose namespace is gone.", False),
    Option(
        "recreate_namespace",
        "bool",
        (
            "A stranded object cannot be patched, so its finalizers hold it for ever. This allows re-creating its "
            "namespace, releasing O(release_finalizers) there, and deleting the namespace again.",
            "Any object there that is not meant to go blocks the repair, and is named.",
        ),
        False,
    ),
)
UNDO = (
    *EVERY_MODULE,
    replace(JOURNAL, doc="The journal to read. The undo is appended to it, as a run of its own.", required=True),
    Option(
        "run",
        "str",
        "The run to undo, as its result's RV(run) and its lines in the journal name it. Unset means the last one that "
        "was neither an undo nor a restore.",
        restraint=Restraint.POLICY,
    ),
    Option("force", "bool", "Go ahead although Kueue would refuse the change of C(kueue.x-k8s.io/queue-name).", False),
)
RESTORE = (
    *EVERY_MODULE,
    replace(JOURNAL, doc="The journal to read, unless O(from_journals) is given. The restore is appended to it."),
    Option("from_journals", "list[path]", "Journals of one cluster to read together. They are not written to."),
    Option(
        "run",
        "str",
        "The run whose deletions to restore, as its result's RV(run) names it. Unset means each object's last "
        "deletion in any run.",
        restraint=Restraint.POLICY,
    ),
    Option(
        "names",
        "list[str]",
        "Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*).",
        restraint=Restraint.CHOICE,
    ),
    Option(
        "kinds",
        "list[str]",
        "Kinds, such as V(jobs.batch), V(jobs) or V(Job), or globs for the first form.",
        restraint=Restraint.CHOICE,
    ),
    Option(
        "rerun",
        "bool",
        "Also restore what would start running again, such as Pods and workloads, and do not suspend Jobs.",
        False,
    ),
    Option(
        "keep_for",
        "str",
        "What is restored is annotated C(fleetkeep/keep-until) for this long, so that the next clean-up leaves it.",
        "7 days",
        check=durations.option,
    ),
)
