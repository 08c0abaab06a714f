import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import Failure
from plugins.plugin_utils._inventory.hosts import find_hosts

SAMPLES = Path(__file__).parents[1] / "fixtures/kubeconfigs"
EKS = "eks_111122223333_eu-west-1_prod"
GKE = "gke_example-project_europe-west4-a_ml"
OPENSHIFT = "billing_api-ocp-example-com_6443_kube_admin"


def kubeconfig(path, *contexts, server="https://k8s.example.com"):
    path.parent.mkdir(parents=True, exist_ok=True)
    document = {
        "clusters": [{"name": "c", "cluster": {"server": server}}],
        "users": [{"name": "u", "user": {"token": "SECRET"}}],
        "contexts": [{"name": name, "context": {"cluster": "c", "user": "u"}} for name in contexts],
    }
    path.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
    return path


def hosts(folder, warn=pytest.fail, **options):
    found = find_hosts(options, str(folder / "fleet.kubeconfig.yml"), warn)
    return {name: source.variables() for name, source in found.items()}


def contexts(folder, *names):
    kubeconfig(folder / "config", *names)
    return {name: host["fleetkeep_context"] for name, host in hosts(folder, kubeconfigs="config").items()}


def test_each_providers_kubeconfig_gives_a_host_without_its_credentials():
    found = hosts(SAMPLES, kubeconfigs=["*.yaml"])
    providers = {name: host["kubeconfig_provider"] for name, host in found.items()}
    assert providers == {EKS: "eks", GKE: "gke", "shop": "aks", OPENSHIFT: "openshift", "kind-dev": "kind"}
    assert found[EKS]["fleetkeep_context"] == "arn:aws:eks:eu-west-1:111122223333:cluster/prod"
    assert found[OPENSHIFT]["kubeconfig_namespace"] == "billing"
    assert not re.search("SECRET|U0VDUkVU", json.dumps(found))


def test_a_password_in_the_servers_url_reaches_no_variable(tmp_path):
    kubeconfig(tmp_path / "config", "a", server="https://me:SECRET@k8s.example.com/k8s/c-1?token=SECRET")
    assert hosts(tmp_path, kubeconfigs="config")["a"]["kubeconfig_server"] == "https://k8s.example.com/k8s/c-1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_kubeconfig_saved_on_windows_is_read(tmp_path, encoding):
    text = (SAMPLES / "aks.yaml").read_text().replace("shop", "Zürich shop").replace("\n", "\r\n")
    (tmp_path / "config").write_bytes(text.encode(encoding))
    assert hosts(tmp_path, kubeconfigs="config")["Zurich_shop"]["fleetkeep_context"] == "Zürich shop"


@pytest.mark.parametrize(
    "spelling", ["mes clés/a [1].yaml", "./mes clés/*", "**/*.yaml", "~/mes clés/*.yaml", "$HOME/mes clés/a [1].yaml"]
)
def test_paths_start_at_the_inventory_file_or_at_home(tmp_path, monkeypatch, spelling):
    folder = tmp_path / "my, fleet"
    monkeypatch.setenv("HOME", str(folder))
    path = kubeconfig(folder / "mes clés/a [1].yaml", "a")
    assert hosts(folder, kubeconfigs=[spelling])["a"]["fleetkeep_kubeconfig"] == str(path)


def test_a_glob_skips_folders_and_the_inventory_file_itself(tmp_path):
    folder = tmp_path / "[fleet]"
    kubeconfig(folder / "config", "a")
    (folder / "cache").mkdir()
    (folder / "fleet.kubeconfig.yml").write_text("plugin: fleetkeep.k8s.kubeconfig")
    assert list(hosts(folder, kubeconfigs="*")) == ["a"]


def test_the_files_of_kubeconfig_are_merged_and_handed_on_whole(tmp_path, monkeypatch):
    kubeconfig(tmp_path / "first", "a")
    (tmp_path / "second").write_text("contexts: [{name: b, context: {cluster: c, user: u}}]")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUBECONFIG", "first::missing:second")
    found = hosts(tmp_path / "inventory")
    assert list(found) == ["a", "b"]
    assert found["b"]["fleetkeep_kubeconfig"] == f"{tmp_path}/first:{tmp_path}/missing:{tmp_path}/second"


def test_without_kubeconfig_the_usual_file_is_read(tmp_path, monkeypatch):
    path = kubeconfig(tmp_path / ".kube/config", "a")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", "")
    assert hosts(tmp_path)["a"]["fleetkeep_kubeconfig"] == str(path)


@pytest.mark.parametrize("layout", ["{}.yaml", "{}/kubeconfig"])
def test_one_context_name_for_two_clusters_gives_two_hosts(tmp_path, layout):
    paths = {
        name: kubeconfig(tmp_path / layout.format(name), "admin@kubernetes", server=f"https://{name}.example.com")
        for name in ("east", "west")
    }
    found = hosts(tmp_path, kubeconfigs=layout.format("*"))
    assert {name: host["fleetkeep_kubeconfig"] for name, host in found.items()} == {
        f"admin_kubernetes_{name}": str(path) for name, path in paths.items()
    }


def test_a_file_named_twice_or_copied_gives_one_host(tmp_path):
    first = kubeconfig(tmp_path / "a.yaml", "a")
    kubeconfig(tmp_path / "copy.yaml", "a")
    found = hosts(tmp_path, kubeconfigs=["a.yaml", "*.yaml"])
    assert {name: host["fleetkeep_kubeconfig"] for name, host in found.items()} == {"a": str(first)}


def test_a_context_with_a_safe_name_keeps_it_when_a_lookalike_arrives(tmp_path):
    assert contexts(tmp_path, "a:b", "a_b")["a_b"] == "a_b"


def test_no_host_takes_a_name_that_ansible_reserves(tmp_path):
    reserved = ["localhost", "all", "ungrouped", "127.0.0.1"]
    assert contexts(tmp_path, *reserved) == {f"{name}_config": name for name in reserved}


@settings(max_examples=60)
@given(st.lists(st.text("aA_:/.-é本!", min_size=1, max_size=3) | st.just("x" * 300), min_size=1, unique=True))
def test_host_names_are_safe_distinct_and_independent_of_order(tmp_path_factory, names):
    folder = tmp_path_factory.getbasetemp() / "names"
    found = contexts(folder, *names)
    assert sorted(found.values()) == sorted(names)
    assert len({name.lower() for name in found}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,200}", name) for name in found)
    assert contexts(folder, *reversed(names)) == found


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"include": ["arn:aws:eks:*", "gke_*"]}, [EKS, GKE]),
        ({"include": "eks_*"}, [EKS]),
        ({"exclude": ["kind-*", "*/kube:admin"]}, [EKS, GKE, "shop"]),
        ({"include": ["shop", "kind-dev"], "exclude": "shop"}, ["kind-dev"]),
    ],
)
def test_patterns_match_contexts_and_host_names(selection, expected):
    assert list(hosts(SAMPLES, kubeconfigs="*.yaml", **selection)) == expected


def test_an_exclusion_that_matches_nothing_warns():
    warnings = []
    assert list(hosts(SAMPLES, warnings.append, kubeconfigs="aks.yaml", exclude="kind-*")) == ["shop"]
    assert warnings == ["`exclude` has 'kind-*', which matches no context or host."]


@pytest.mark.parametrize(("slip", "meant"), [("shopp", "shop"), ("Shop", "shop"), ("knid-*", "kind-dev")])
def test_a_misspelt_exclusion_fails_unless_what_it_may_mean_is_left_out(slip, meant):
    with pytest.raises(Failure, match=f"Did you mean '{meant}'"):
        hosts(SAMPLES, kubeconfigs="*.yaml", exclude=slip)
    assert meant not in hosts(SAMPLES, [].append, kubeconfigs="*.yaml", exclude=[slip, meant])


def test_a_context_whose_cluster_is_gone_stays_a_host_and_warns(tmp_path):
    (tmp_path / "config").write_text("contexts: [{name: old, context: {cluster: gone}}]")
    warnings = []
    assert list(hosts(tmp_path, warnings.append, kubeconfigs="config")) == ["old"]
    assert "the cluster 'gone', which is not defined" in warnings[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kubeconfigs": ["good", "nope/*.yaml"]}, r"'nope/\*.yaml', but no file matches"),
        ({"kubeconfigs": ["good", "empty"]}, "empty has no contexts"),
        ({"kubeconfigs": "broken"}, "broken is not valid YAML at line"),
        ({"kubeconfigs": "."}, "names the folder"),
        ({"kubeconfigs": "a:b"}, "separates kubeconfigs"),
        ({"kubeconfigs": []}, "`kubeconfigs` is empty"),
        ({"kubeconfigs": None}, "`kubeconfigs` is empty"),
        ({"kubeconfigs": "good", "include": []}, "`include` is empty"),
        ({"kubeconfigs": "good", "include": ["prod", "prdo"]}, "'prdo', which matches no context.*prod"),
        ({"kubeconfigs": "good", "exclude": "*"}, "leaves no context"),
        ({"kubeconfigs": "good", "exclude": [False]}, "list of strings"),
        ({"kubeconfigs": "good", "exlude": "prod"}, "Did you mean `exclude`"),
        ({}, "no-kubeconfig does not exist"),
    ],
)
def test_what_yields_nothing_is_an_error_that_names_the_cause(tmp_path, options, cause):
    kubeconfig(tmp_path / "good", "prod")
    kubeconfig(tmp_path / "a:b", "prod")
    (tmp_path / "empty").touch()
    (tmp_path / "broken").write_text("users:\n- token: SECRET: [")
    with pytest.raises(Failure, match=cause) as refusal:
        hosts(tmp_path, **options)
    assert "SECRET" not in str(refusal.value)
