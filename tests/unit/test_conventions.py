"""What programs find by convention is in use, and `unused` still takes what is plainly not."""

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.plain import plan_for, verdicts
from tests.support.resources import EVERY_NAME, deployment, secret, template
from tools.lab.objects import claim, config_map, manifest, namespace

USED, UNUSED = "in_use", "unused_expired"
RULE = {
    "name": "r",
    "kinds": ["configmaps", "secrets", "persistentvolumeclaims"],
    "names": EVERY_NAME,
    "unused": True,
    "ttl": "0",
}
HOME = {"labels": {"component": "singleuser-storage"}, "annotations": {"hub.jupyter.org/username": "ada"}}


def plan(*manifests, **keys):
    return plan_for("resource_reaper", [namespace("a"), namespace("b"), *manifests], rules=[{**RULE, **keys}])


def custom(ns, spec):
    return manifest("example.org/v1", "Thing", ns, "user", {"spec": spec})


def sidecar(ns, **container):
    spec = template()["spec"]
    return manifest("v1", "Pod", ns, "user", {"spec": {**spec, "containers": [{"name": "sidecar", **container}]}})


@pytest.mark.parametrize(
    ("obj", "key"),
    [
        (claim("a", "it", **HOME), "hub.jupyter.org/username"),
        (secret("a", "it", "istio.io/ca-root"), "istio.io/ca-root"),
        (secret("a", "it", labels={"istio/multiCluster": "true"}), "istio/multiCluster"),
        (
            config_map("a", "it", labels={"workflows.argoproj.io/configmap-type": "Cache"}),
            "workflows.argoproj.io/configmap-type",
        ),
        (secret("a", "it", labels={"cluster.x-k8s.io/cluster-name": "a"}), "cluster.x-k8s.io/cluster-name"),
        (config_map("a", "it", labels={"velero.io/plugin-config": ""}), "velero.io/plugin-config"),
        (config_map("a", "it", annotations={"never.heard.of/it": ""}), "never.heard.of/it"),
    ],
)
def test_another_tools_key_holds_until_the_rule_names_it(obj, key):
    held = plan(obj)
    (output,) = (one.value(bool) for one in held.outputs if one.key == "held_by_keys")
    assert (verdicts(held), key in held.kept[0].detail, output) == ({"it": USED}, True, {key: 1})
    assert verdicts(plan(obj, unused_despite=[key.partition("/")[0] + "/*"])) == {"it": UNUSED}
    assert verdicts(plan(obj, unused_despite=["other/*"], label_selectors=[f"{key}!=x"])) == {"it": USED}
    if key in obj["metadata"].get("labels", {}):
        assert verdicts(plan(obj, label_selectors=[key])) == {"it": UNUSED}


@pytest.mark.parametrize(
    "key",
    [
        *("app", "app.kubernetes.io/name", "pv.kubernetes.io/bind-completed", "fleetkeep/owner"),
        *("field.cattle.io/projectId", "argocd.argoproj.io/sync-wave", "helm.sh/chart", "velero.io/restore-name"),
    ],
)
def test_what_is_put_on_everything_holds_nothing(key):
    world = config_map("a", "it", labels={key: "x"}), secret("a", "tls", "kubernetes.io/tls", annotations={key: "x"})
    assert verdicts(plan(*world)) == {"it": UNUSED, "tls": UNUSED}


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (custom("a", {"sparkConf": {"spark.kubernetes.driver.secrets.s3-keys": "/mnt"}}), USED),
        (custom("a", {"from": "s3-keys.access"}), USED),
        (custom("a", {"from": "s3-keys-old.access"}), UNUSED),
        (secret("b", "copy", annotations={"replicator.v1.mittwald.de/replicate-from": "a/s3-keys"}), USED),
        (sidecar("b", env=[{"name": "LABEL", "value": "dashboards"}]), USED),
        (sidecar("a", env=[{"name": "WATCH", "value": "dashboards"}]), USED),
        (sidecar("b", env=[{"name": "DATABASE", "value": "dashboards"}]), UNUSED),
        (sidecar("b", args=["--label-selector=dashboards=1"]), USED),
        (sidecar("b", args=["--selector", "dashboards"]), USED),
        (custom("a", {"configMapSelector": {"matchLabels": {"dashboards": "1"}}}), USED),
        (custom("a", {"sources": [{"selector": {"matchExpressions": [{"key": "role", "operator": "Exists"}]}}]}), USED),
        (custom("a", {"selector": {"dashboards": "1"}}), USED),
        (custom("a", {"selector": {"dashboards": "2"}}), UNUSED),
        (custom("a", {"selector": {}, "podSelector": {"role": "main"}, "oddSelector": {"a": {"b": 1}}}), UNUSED),
        (custom("b", {"selector": {"dashboards": "1"}}), UNUSED),
        (deployment("a", "selects-only-pods"), UNUSED),
    ],
)
def test_keys_words_secrets_sidecars_and_selectors_refer(other, expected):
    assert (
        verdicts(plan(config_map("a", "s3-keys", labels={"dashboards": "1", "role": "main"}), other))["s3-keys"]
        == expected
    )


@pytest.mark.parametrize(
    "choice", [{}, {"names": ["*"]}, {"names": ["tls-*", "?*"]}, {"label_selectors": ["!keep"]}, {"namespaces": ["a"]}]
)
def test_a_rule_for_unused_secrets_must_choose_them(choice):
    rule = {"name": "r", "kinds": ["secrets"], "unused": True, "ttl": "0", **choice}
    with pytest.raises(Failure, match="choose Secrets by `names`"):
        plan_for("resource_reaper", [namespace("a"), secret("a", "velero-repo-credentials")], rules=[rule])


def test_unused_despite_alone_is_refused():
    with pytest.raises(Failure, match="needs `unused: true`"):
        plan(unused=False, unused_despite=["a/*"])
