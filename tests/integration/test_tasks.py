"""Modules as Ansible tasks: bad input, where the cluster comes from, secrets, and both ways of running."""

import json
import subprocess
import sys
import time

import pytest
import yaml

from plugins.module_utils._options.table import CLUSTER_MODULES, MODULES
from tests.support.ansible import both_ways
from tests.support.audit import audited
from tests.support.engine import outcomes
from tests.support.scenarios import SCENARIOS
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.controlplane import free_port


@both_ways
def test_bad_input_gives_one_clear_message_and_deletes_nothing(ansible, api, cluster, ns, keywords):
    old = api.create(objects.job(ns, "old", ttl="1h"))
    dead = f"https://127.0.0.1:{free_port()}"
    cases = [
        ({"default_ttl": "10ay"}, "`default_ttl` '10ay' has the unknown unit 'ay'"),
        ({"label_selectors": ["a in b"]}, "`label_selectors` is not a label selector"),
        ({"kubeconfig": "nowhere"}, f"The kubeconfig {ansible.folder}/nowhere does not exist"),
        ({"kubeconfig": ansible.write("broken", "a: [")}, "is not valid YAML at line"),
        ({"context": "locl"}, "has no context 'locl'. It has: local"),
        ({"kubeconfig": cluster.config(server=dead)}, f"{dead}: cannot connect (Connection refused)"),
        ({"defualt_ttl": "1h"}, "Did you mean `default_ttl`?"),
        ({"max_changes": "many"}, "max_changes"),
    ]
    tasks = [
        {"fleetkeep.k8s.job_reaper": {"kubeconfig": cluster.kubeconfig, "namespaces": [ns], **options}}
        for options, _cause in cases
    ]

    results, _output = ansible.results(tasks, "-vvv", **keywords)

    for result, (_options, cause) in zip(results, cases, strict=True):
        assert (result["failed"], result["changed"]) == (True, False)
        assert cause in result["msg"]
    assert api.get(old)


def test_a_missing_python_library_is_named(ansible, api, cluster, ns, tmp_path):
    old = api.create(objects.job(ns, "old", ttl="1h"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "empty"], check=True)
    python = tmp_path / "empty/bin/python"
    task = {
        "fleetkeep.k8s.job_reaper": {"kubeconfig": cluster.kubeconfig, "namespaces": [ns]},
        "vars": {"ansible_python_interpreter": python},
    }

    (result,), _output = ansible.results([task])

    assert f"{python} -m pip install urllib3 PyYAML python-dateutil" in result["msg"]
    assert api.get(old)


@pytest.mark.private_parts
def test_the_cluster_comes_from_the_task_then_host_variables_then_module_defaults_then_the_environment(
    ansible, cluster, proxy
):
    ways = {name: proxy() for name in ("task", "host", "ours", "theirs", "variable", "ambient")}
    path = {name: str(way.kubeconfig) for name, way in ways.items()}
    theirs = {"group/kubernetes.core.k8s": {"kubeconfig": "{{ their_path }}", "wait": True}}
    ours = {**theirs, "group/fleetkeep.k8s.all": {"kubeconfig": path["ours"]}}
    host, variable = {"fleetkeep_kubeconfig": path["host"]}, {"K8S_AUTH_KUBECONFIG": path["variable"]}
    direct = {
        "fleetkeep_host": ways["host"].url,
        "fleetkeep_api_key": cluster.token,
        "fleetkeep_ca_cert": cluster.ca_cert,
    }
    cases = [
        ("task", {"kubeconfig": path["task"]}, {"vars": host, "module_defaults": ours, "environment": variable}),
        ("ours", {"kubeconfig": path["ours"]}, {"vars": host, "module_defaults": ours}),
        ("host", {}, {"vars": host, "module_defaults": ours, "environment": variable}),
        ("host", {}, {"vars": direct, "module_defaults": ours}),
        ("ours", {}, {"module_defaults": ours, "environment": variable}),
        ("theirs", {}, {"module_defaults": theirs, "environment": variable}),
        ("variable", {}, {"environment": variable}),
        ("ambient", {"context": "{{ omit }}"}, {}),
    ]
    tasks = [
        {"fleetkeep.k8s.job_reaper": {"namespaces": [], **options}, **keywords} for _name, options, keywords in cases
    ]

    results, _output = ansible.results(
        tasks, "--check", env={"KUBECONFIG": path["ambient"]}, vars={"their_path": path["theirs"]}
    )

    assert [result.get("cluster", result).get("server", result) for result in results] == [
        ways[name].url for name, *_rest in cases
    ]


def test_awxs_credential_beside_a_kubeconfig_is_refused_before_any_request(ansible, cluster):
    env = {"K8S_AUTH_HOST": cluster.server, "K8S_AUTH_API_KEY": cluster.token}

    with audited(cluster) as requests:
        result = ansible.task("job_reaper", {"kubeconfig": cluster.kubeconfig}, env=env)

    assert "K8S_AUTH_HOST names a cluster, and so does `kubeconfig`" in result["msg"]
    assert requests == []


@both_ways
def test_no_credential_reaches_the_log_or_a_file_and_results_are_not_garbled(ansible, api, cluster, ns, keywords):
    api.create(objects.job(ns, "local", ttl="1h"))
    api.create(objects.job(ns, "typo", ttl="{{ 6 * 7 }}\x1b[2J"))
    secrets = ansible.write("secrets.yml", {"config": cluster.config(), "token": cluster.token})
    files = {"plan_out": "plan.json", "result_file": "result.json", "journal": "journal.jsonl", "namespaces": [ns]}
    tasks = [
        {
            "fleetkeep.k8s.job_reaper": {
                "host": cluster.server,
                "api_key": "{{ token }}",
                "ca_cert": cluster.ca_cert,
                **files,
            },
            "check_mode": True,
        },
        {"fleetkeep.k8s.job_reaper": {"kubeconfig": "{{ config }}", "max_changes": "many"}},
        {"fleetkeep.k8s.job_reaper": {"kubeconfig": "{{ config }}", **files}},
    ]

    results, output = ansible.results(tasks, "-vvv", "--diff", f"-e@{secrets}", **keywords)

    assert outcomes(results[0]) == {"local": "planned"}
    assert outcomes(results[2]) == {"local": "done"}
    assert "{{ 6 * 7 }}" in results[2]["attention"][0]["detail"]
    assert "needs attention" in output
    assert "\x1b[2J" not in output
    written = [
        (ansible.folder / name).read_text() for name in ("plan.json", "result.json", "journal.jsonl", "results.json")
    ]
    assert not any(cluster.token in text for text in (output, *written))


@both_ways
def test_a_local_host_needs_no_interpreter_and_a_relative_kubeconfig_means_what_it_does_to_kubectl(
    ansible, cluster, keywords
):
    ansible.write("config", cluster.config())
    task = {"fleetkeep.k8s.job_reaper": {"namespaces": []}}
    play = {"hosts": "all", "connection": "local", "gather_facts": False, "tasks": [task], **keywords}

    done = ansible.run(
        "ansible-playbook", "-i", "prod,", ansible.write("elsewhere/play.yml", [play]), env={"KUBECONFIG": "config"}
    )

    assert done.returncode == 0, done.stdout


def test_async_and_loops_work(ansible, api, cluster, ns):
    for name in "ab":
        api.create(objects.job(ns, name, ttl="1h", labels={"name": name}))
    options = {"kubeconfig": cluster.kubeconfig, "namespaces": [ns]}
    tasks = [
        {
            "fleetkeep.k8s.job_reaper": {**options, "label_selectors": "name={{ item }}"},
            "loop": ["a", "b"],
            "check_mode": True,
        },
        {"fleetkeep.k8s.job_reaper": options, "async": 60, "poll": 1},
    ]

    (looped, waited), _output = ansible.results(tasks)

    assert [outcomes(result) for result in looped["results"]] == [{"a": "planned"}, {"b": "planned"}]
    assert outcomes(waited) == {"a": "done", "b": "done"}


def test_a_long_task_shows_progress(ansible, api, proxy, ns):
    api.create(objects.job(ns, "old", ttl="1h"))
    slow = proxy(lambda request: time.sleep(10.5 * request.is_write))

    assert (
        "job_reaper: 0 of 1 changes handled"
        in ansible.task("job_reaper", {"kubeconfig": slow.kubeconfig, "namespaces": [ns]})["output"]
    )


@pytest.fixture(scope="module")
def pages(installed):
    command = ["ansible-doc", "--json", *(f"fleetkeep.k8s.{module}" for module in MODULES)]
    shown = subprocess.run(command, env=installed, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    return {name.rpartition(".")[2]: page for name, page in json.loads(shown).items()}


def test_ansible_doc_describes_the_options_and_return_values_of_each_module(pages):
    assert set(pages) == {path.stem for path in ROOT.glob("plugins/modules/*.py")}
    assert set(yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["all"]) == set(CLUSTER_MODULES)
    for name, page in pages.items():
        assert set(page["doc"]["options"]) - {"_caller"} == set(MODULES[name])
        assert page["examples"]
        assert page["return"]
        assert all("sample" in value for value in page["return"].values())


@pytest.mark.parametrize("module", SCENARIOS)
def test_the_samples_in_ansible_doc_have_the_shape_of_a_real_result(pages, api, keeper, ns, tmp_path, module):
    options = {**SCENARIOS[module](api, ns, 4).options, "journal": tmp_path / "journal"}
    result = keeper.run(module, protected_namespaces=["nowhere"], **options)
    samples = {key: value["sample"] for key, value in pages[module]["return"].items()}

    for key in set(result) - {"changed", "diff", "warnings"}:
        assert type(result[key]) is type(samples[key]), key
    assert (set(result["summary"]), set(result["cluster"])) == (set(samples["summary"]), set(samples["cluster"]))
    assert all(set(samples["changes"][0]) <= set(change) for change in result["changes"])
    assert samples["changes"][0]["reason"] in result["reasons"]
