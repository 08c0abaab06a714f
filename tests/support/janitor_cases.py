"""Objects and a rules file, with kube-janitor's verdict on each object and ours.

kube-janitor 20.10.0 was run by hand on these, on a real API server and with its clock 10 days ahead and
`--deployment-time-annotation`.
"""

from tests.support.resources import cron_job, deployment, mounts, pod_with, secret, stateful_set_with
from tools.lab.objects import ago, claim, config_map, manifest, namespace, service

GOES, STAYS = True, False
AS_OF, DEPLOYED = "10 days", "example.org/deployed"
KINDS = ["*", "namespaces", "secrets", "persistentvolumeclaims"]
RULES = """\
rules:
  - id: pinned
    description: A key that both tools pass over.
    resources: ["*"]
    jmespath: "metadata.labels.pinned == 'yes'"
    ttl: forever
  - {id: slow, resources: [configmaps], jmespath: "metadata.labels.speed == 'twice'", ttl: 1d}
  - {id: no-owner, resources: [services], jmespath: "metadata.labels.team == null", ttl: 1d}
  - {id: zero, resources: [configmaps], jmespath: "metadata.name == 'zero-rule'", ttl: 0s}
  - {id: slow, resources: [configmaps], jmespath: "metadata.labels.speed == 'slow'", ttl: 3w}
  - {id: scratch, resources: ["*"], jmespath: "metadata.labels.scratch", ttl: 1d}
  - {id: no-team, resources: [deployments], jmespath: "spec.replicas == `0` && !(metadata.labels.team)", ttl: 4d}
  - {id: reviews, resources: [namespaces], jmespath: "starts_with(metadata.name, 'review-')", ttl: 96h}
  - {id: tls, resources: [secrets], jmespath: "type == 'example.org/temporary'", ttl: 1d}
  - id: unmounted
    resources: [persistentvolumeclaims]
    jmespath: "metadata.labels.eager && _context.pvc_is_not_mounted"
    ttl: 1d
  - id: loose
    resources: [persistentvolumeclaims]
    jmespath: _context.pvc_is_not_mounted && _context.pvc_is_not_referenced
    ttl: 1d
"""
NS = "janitor"
TEAM, SCRATCH, EAGER = {"team": "x"}, {"scratch": "yes"}, {"eager": "yes"}


def _annotated(name, **values):
    return config_map(NS, name, annotations={f"janitor/{key}": value for key, value in values.items()})


# The manifest, what kube-janitor does with it, and our reason.
CASES = [
    (namespace(NS), STAYS, "no_ttl"),
    (config_map(NS, "plain"), STAYS, "no_ttl"),
    *((_annotated(f"ttl-{ttl}", ttl=ttl), GOES, "ttl_expired") for ttl in ("60s", "5m", "8h", "9d", "1w", "007d")),
    *((_annotated(f"ttl-{ttl}", ttl=ttl), STAYS, "not_expired") for ttl in ("11d", "2w", "300h")),
    (_annotated("ttl-forever", ttl="Forever"), STAYS, "ttl_forever"),
    *(
        (_annotated(f"ignored-{number}", ttl=ttl), STAYS, "invalid_ttl")
        for number, ttl in enumerate(("0s", "2 hours", "1h30m", "5M", "1y", "30", " 1d", ""))
    ),
    (_annotated("at-time", expires=ago(days=-9)), GOES, "ttl_expired"),
    (_annotated("at-minute", expires=ago(days=-9)[:16]), GOES, "ttl_expired"),
    (_annotated("that-morning", expires=ago(days=-10)[:10]), GOES, "ttl_expired"),
    (_annotated("no-zeros", expires="2020-1-5"), GOES, "ttl_expired"),
    (_annotated("later", expires=ago(days=-12)[:10]), STAYS, "not_expired"),
    (_annotated("with-zone", expires="2020-01-05T10:00:00+01:00"), STAYS, "invalid_ttl"),
    (config_map(NS, "by-rule", labels=SCRATCH), GOES, "ttl_expired"),
    (config_map(NS, "first-rule", labels={**SCRATCH, "speed": "slow"}), STAYS, "not_expired"),
    (config_map(NS, "pinned", labels={**SCRATCH, "pinned": "yes"}), STAYS, "ttl_forever"),
    (config_map(NS, "zero-rule", labels=SCRATCH), STAYS, "ttl_forever"),
    (config_map(NS, "outranks", labels=SCRATCH, annotations={"janitor/ttl": "4w"}), STAYS, "not_expired"),
    (config_map(NS, "unpinned", labels={"pinned": "yes"}, annotations={"janitor/ttl": "1d"}), GOES, "ttl_forever"),
    (deployment(NS, "nobodys"), GOES, "ttl_expired"),
    (secret(NS, "temporary", "example.org/temporary"), GOES, "ttl_expired"),
    (secret(NS, "lasting"), STAYS, "no_ttl"),
    (namespace("review-1"), GOES, "ttl_expired"),
    (claim(NS, "forgotten"), GOES, "unused_expired"),
    (pod_with(NS, "reader", mounts("mounted")), STAYS, "no_ttl"),
    (claim(NS, "mounted", labels=EAGER), STAYS, "in_use"),
    (cron_job(NS, "nightly", mounts("of-cron")), STAYS, "no_ttl"),
    (claim(NS, "of-cron"), STAYS, "in_use"),
    (stateful_set_with(NS, "db", "data"), STAYS, "no_ttl"),
    (claim(NS, "data-db-3"), STAYS, "in_use"),
    (config_map(NS, "same-id", labels={"speed": "twice"}), GOES, "ttl_expired"),
    (service(NS, "teamless", {}), GOES, "ttl_expired"),
    (service(NS, "of-a-team", {}, labels=TEAM), STAYS, "no_ttl"),
    (config_map(NS, "redeployed", annotations={"janitor/ttl": "7d", DEPLOYED: ago(days=-5)}), STAYS, "not_expired"),
    (
        config_map(NS, "redeployed-by-rule", labels=SCRATCH, annotations={DEPLOYED: ago(days=-9.5)}),
        STAYS,
        "not_expired",
    ),
    (
        config_map(NS, "deployed-long-ago", annotations={"janitor/ttl": "2d", DEPLOYED: ago(days=-5)}),
        GOES,
        "ttl_expired",
    ),
    # From here on, we differ.
    (config_map(NS, "deployed-when", annotations={"janitor/ttl": "2d", DEPLOYED: "last week"}), GOES, "invalid_ttl"),
    (claim(NS, "home", annotations={"hub.jupyter.org/username": "ada"}), GOES, "in_use"),
    (config_map(NS, "release", labels={**SCRATCH, "owner": "helm"}), GOES, "release_record"),
    (_annotated("disagree", ttl="1d", expires="2999-01-01"), GOES, "not_expired"),
    (
        config_map(NS, "expires-late", labels=SCRATCH, annotations={"janitor/expires": "2999-01-01"}),
        GOES,
        "not_expired",
    ),
    (config_map(NS, "of-helm", labels=SCRATCH, annotations={"meta.helm.sh/release-name": "x"}), GOES, "gitops"),
    (secret(NS, "by-glob", labels=SCRATCH), GOES, "not_named"),
    (namespace("review-2"), GOES, "holds_what_stays"),
    (config_map("review-2", "precious", annotations={"janitor/ttl": "forever"}), STAYS, "ttl_forever"),
    (deployment(NS, "asleep", mounts("of-sleeper"), labels=TEAM), STAYS, "no_ttl"),
    (claim(NS, "of-sleeper", labels=EAGER), GOES, "in_use"),
    (manifest("kubeflow.org/v1", "Notebook", NS, "lab", annotations={"volume": "of-operator"}), STAYS, "no_ttl"),
    (claim(NS, "of-operator"), GOES, "in_use"),
]
