"""The options of the reapers, and the keys of their rules."""

from __future__ import annotations

from dataclasses import replace

from .._common import durations
from .every_module import ASSESS, HELD_BY_A_FREEZE
from .option import Option, Restraint, address, between, metadata_keys
from .routes import ROUTE, read_routes

_KINDS = Option("kinds", "list[str]", "Kinds, as C(plural.group) or globs.")
_TTL = Option("ttl", "str", "The lifetime. V(forever) holds in every reaper, and no annotation outranks it.")
_EVERY_RULE = (
    Option("name", "str", "Unique among the rules.", required=True),
    Option("namespaces", "list[str]", "Names or globs of namespaces."),
    Option("namespace_selector", "str", "A label selector for namespaces."),
    Option("label_selectors", "list[str]", "Label selectors that must all match."),
    Option("names", "list[str]", "Names or globs of objects."),
    Option("include_owned", "bool", "In place of the task's, for this rule alone."),
    Option("delete_data", "bool", "In place of the task's, for this rule alone."),
    Option("notice", "str", "In place of the task's, for this rule alone."),
)
JOB_RULE = (
    *_EVERY_RULE,
    _TTL,
    Option("ttl_failed", "str", "The lifetime of what failed. Without it, that never goes before C(ttl)."),
    Option("keep_last", "int", "In place of the task's."),
    Option("group_by_label", "str", "In place of the task's."),
)
WORKLOAD_RULE = (*JOB_RULE, _KINDS)
RESOURCE_RULE = (
    *_EVERY_RULE,
    replace(_KINDS, required=True),
    replace(_TTL, required=True),
    Option("where", "str", "A JMESPath expression that must give true. If it fails on an object, that object stays."),
    Option("since", "str", "A JMESPath to the time at which the TTL starts. An object without it does not match."),
    Option("stopped", "bool", "It is stopped now, and the TTL counts from its latest stop. Off hours never count."),
    Option("unused", "bool", "Nothing refers to this ConfigMap, Secret or claim. A real run then needs a notice."),
    Option("unused_despite", "list[str]", "Globs of other tools' keys that do not make an object count as used."),
)
EXTRA_KIND = (
    Option("api_version", "str", "The CRD's, such as V(example.org/v1).", required=True),
    Option("kind", "str", "The kind.", required=True),
    Option("succeeded", "list[str]", "The condition types that are true once it has succeeded.", required=True),
    Option("failed", "list[str]", "The condition types that are true once it has failed."),
)

_RULES = Option(
    "rules",
    "list[dict]",
    "Lifetimes for some objects. A rule matches an object if all its keys hold, and the first that matches decides.",
    added="1.1.0",
    restraint=Restraint.POLICY,
    every_reaper_reads=True,
)
_EVERY_REAPER = (
    *HELD_BY_A_FREEZE,
    ASSESS,
    Option(
        "min_age",
        "str",
        "Nothing goes whose TTL started more recently than this, since Helm or a script may still be waiting for it.",
        "5 minutes",
        check=durations.option,
        restraint=Restraint.HIGHER,
    ),
    Option("include_owned", "bool", "Also delete objects that have an owner, such as the Jobs of a CronJob.", False),
    Option(
        "delete_data",
        "bool",
        "Also delete an object that owns claims or snapshots, and a Namespace that holds some.",
        False,
    ),
    Option(
        "include_hooks",
        "bool",
        "Also delete Argo CD's hooks. It makes them anew for each sync, so deleting one does not run it again.",
        False,
        added="1.1.0",
    ),
    Option(
        "include_gitops",
        "bool",
        (
            "Also delete objects that a deployment tool manages, such as Argo CD, Flux, Helm, Terraform or Crossplane.",
            "The next sync, upgrade or apply re-creates it. For a Job or a workload, that B(runs it again).",
        ),
        False,
    ),
    Option(
        "gitops_markers",
        "list[str]",
        "More label or annotation keys that mark an object as one that a deployment tool would re-create.",
        check=metadata_keys,
        restraint=Restraint.ADDS_UP,
    ),
    Option(
        "propagation_policy",
        "str",
        "Whether an object goes at once and what it owns after it, or only when what it owns has gone.",
        "Background",
        ("Background", "Foreground"),
    ),
    Option(
        "notice",
        "str",
        (
            "Delete nothing until its owner has been warned for this long. V(0) is no notice.",
            "An object that will be due within that time gets the annotation C(fleetkeep/delete-after) and a Warning "
            "Event. It goes once it is due and the whole notice has passed. If it is no longer due, the mark goes.",
            "It needs C(patch) on the objects, and C(create) on C(events).",
        ),
        check=durations.option,
        added="1.1.0",
        shared=True,
        restraint=Restraint.HIGHER,
    ),
    Option(
        "owner_keys",
        "list[str]",
        "Annotations or labels that name an object's owner. Those of the object count before its Namespace's.",
        [
            *("fleetkeep/owner", "notebooks.kubeflow.org/creator", "owner"),
            *("notebooks.kubeflow.org/created-by", "openshift.io/requester", "hub.jupyter.org/username"),
        ],
        check=metadata_keys,
        added="1.1.0",
        shared=True,
    ),
    Option(
        "notice_routes",
        "list[dict]",
        (
            "Where each owner's message goes, before their objects are marked. The first route that matches takes an "
            "object, and one with neither C(owners) nor C(namespaces) takes the rest. It needs the library apprise.",
            "If a message fails, that owner's objects are not marked, and the task fails.",
        ),
        keys=ROUTE,
        check=read_routes,
        added="2.0.0",
        shared=True,
        restraint=Restraint.CHOICE,
    ),
    Option(
        "notice_webhook_url",
        "str",
        "An incoming webhook in Slack's form, for the owners that none of O(notice_routes) takes.",
        check=address,
        added="1.1.0",
        shared=True,
        restraint=Restraint.CHOICE,
        secret=True,
    ),
    Option(
        "as_of",
        "str",
        "Show what would go at this time: an ISO 8601 time or date (UTC without a zone), or a duration from now.",
        check=durations.moment,
        shared=True,
        preview_only=True,
    ),
)
_DEFAULT_TTLS = (
    Option(
        "default_ttl",
        "str",
        "The TTL of what succeeded and has no annotation or rule. Unset or empty, there is none.",
        check=durations.option,
        may_be_empty=True,
    ),
    Option(
        "default_ttl_failed",
        "str",
        (
            "The TTL of what failed and has no C(fleetkeep/ttl-failed) annotation or rule. It may be set alone.",
            "It takes nothing before the TTL that its annotation, or its Namespace's, gives for success, unless "
            "O(ttl_precedence=shortest).",
        ),
        check=durations.option,
        may_be_empty=True,
    ),
)
_FINISHED_WORK = (
    *_EVERY_REAPER,
    Option(
        "ttl_precedence",
        "str",
        "Which TTL counts for an object that has an annotation and another (of a rule, a Namespace or the task).",
        "annotation",
        {"annotation": "The annotation.", "shortest": "Whichever ends first, unless the annotation is V(forever)."},
    ),
    Option("failed_ttl_from", "str", "When the TTL of failed work starts.", "failure", ("failure", "creation")),
    Option(
        "keep_last",
        "int",
        (
            "Keep this many of each family that succeeded most recently, and as many that failed.",
            "A family shares a kind, a namespace, a rule, and the value of O(group_by_label) or else its owner and "
            "C(generateName). An object with none of these has no family, and the task warns if one goes.",
            "An object with a TTL of its own, such as C(ttlSecondsAfterFinished), is not counted: it will be removed.",
        ),
        0,
        check=between(0),
        restraint=Restraint.HIGHER,
    ),
    Option(
        "group_by_label",
        "str",
        "The label whose value names an object's family for O(keep_last).",
        check=metadata_keys,
        restraint=Restraint.CHOICE,
    ),
)

JOB_REAPER = (
    *_FINISHED_WORK,
    *_DEFAULT_TTLS,
    replace(_RULES, keys=JOB_RULE),
    Option(
        "ttl_annotation",
        "str",
        "The annotation that holds a succeeded Job's TTL.",
        "ttl",
        check=metadata_keys,
        restraint=Restraint.POLICY,
        every_reaper_reads=True,
    ),
    Option(
        "unfinished_ttl",
        "str",
        (
            "Also delete Jobs that never finished, once nothing has happened to them for this long.",
            "It takes no Job that has a pod, is suspended, has C(parallelism=0), is run by another controller "
            "(C(managedBy)), or may be waiting for its next pod, and none before its own TTL.",
        ),
        check=durations.option,
        may_be_empty=True,
    ),
    Option(
        "include_manual_runs",
        "bool",
        "Also delete Jobs that were made from a CronJob by hand, and that it owns but does not control or clean.",
        False,
        added="1.1.0",
    ),
)
WORKLOAD_REAPER = (
    *_FINISHED_WORK,
    *(replace(option, switches_on=True) for option in _DEFAULT_TTLS),
    replace(_RULES, keys=WORKLOAD_RULE, switches_on=True),
    Option(
        "kinds",
        "list[str]",
        "The kinds to look at, as C(plural.group) or globs. Unset means all that the cluster serves or, in a task "
        "with O(rules) and no default TTL, the kinds of those rules.",
        restraint=Restraint.POLICY,
        switches_on=True,
    ),
    Option(
        "extra_kinds",
        "list[dict]",
        "More CRDs to look at, whatever O(kinds) is. The TTL starts at the condition's C(lastTransitionTime).",
        keys=EXTRA_KIND,
        switches_on=True,
        every_reaper_reads=True,
    ),
)
RESOURCE_REAPER = (
    *_EVERY_REAPER,
    replace(_RULES, keys=RESOURCE_RULE, switches_on=True),
    Option(
        "kinds",
        "list[str]",
        (
            "The kinds on which to look for annotations, as C(plural.group) or globs. Rules add their own kinds, "
            "unless they say V(forever).",
            "A glob never makes Events, Leases, Secrets, claims, snapshots or a cluster-scoped kind due. Name those.",
        ),
        restraint=Restraint.POLICY,
        switches_on=True,
    ),
    Option(
        "exclude_kinds",
        "list[str]",
        (
            "Kinds, as C(plural.group) or globs, that are never examined, whatever an annotation or a rule says.",
            "They still go with their Namespace or their owner. A rule with C(ttl=forever) prevents that.",
        ),
        added="2.0.0",
        restraint=Restraint.ADDS_UP,
    ),
    Option(
        "honor",
        "list[str]",
        "Other tools whose marks count as ours do. Where several disagree, the latest end counts.",
        choices={
            "kube-janitor": "The annotations C(janitor/ttl) and C(janitor/expires).",
            "kyverno": "The label C(cleanup.kyverno.io/ttl).",
        },
        restraint=Restraint.POLICY,
        every_reaper_reads=True,
    ),
    Option(
        "janitor_rules_file",
        "path",
        "A file of kube-janitor's rules, as it is. They come after O(rules). It implies O(honor=kube-janitor).",
        restraint=Restraint.POLICY,
        switches_on=True,
        every_reaper_reads=True,
    ),
    Option(
        "deployment_time_annotation",
        "str",
        (
            "As kube-janitor's flag of that name: its TTLs count from the time in this annotation, if that is later.",
            "Unset, an object with a later time in C(deployment-time) stays, in RV(attention).",
        ),
        check=metadata_keys,
        added="2.0.0",
        restraint=Restraint.POLICY,
        every_reaper_reads=True,
    ),
    Option(
        "ignore_referrers",
        "list[str]",
        (
            "Kinds, as C(plural.group) or globs, that do not count as users for C(unused).",
            "If one of them cannot be listed, that holds back no deletion but a Namespace's.",
        ),
        may_be_empty=True,
    ),
)
