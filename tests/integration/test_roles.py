"""The roles, inside someone else's play."""

import json

import pytest

from tests.support.audit import audited
from tests.support.scenarios import SCENARIOS
from tools.lab import objects


def include(role, **keywords):
    return {"ansible.builtin.include_role": {"name": f"fleetkeep.k8s.{role}"}, **keywords}


@pytest.mark.parametrize("module", SCENARIOS)
def test_a_role_takes_its_cluster_from_module_defaults_and_leaves_variables_alone(
    ansible, api, cluster, ns, prefix, module
):
    scenario = SCENARIOS[module](api, ns, 4)
    options = {"namespaces": [f"{prefix}*"], **scenario.options}
    names = "{{ query('ansible.builtin.varnames', '.*') | join(' ') }}"
    tasks = [
        {"ansible.builtin.debug": {"msg": f"BEFORE {names} END"}},
        include(module),
        {"ansible.builtin.debug": {"msg": f"AFTER {names} END"}},
        {"ansible.builtin.assert": {"that": ["result == 'mine'", f"fleetkeep_{module}_result is changed"]}},
    ]

    done = ansible.play(
        tasks,
        "-i",
        "one,two,",
        "--limit=one",
        hosts="all",
        connection="local",
        vars={"result": "mine", **{f"fleetkeep_{module}_{key}": value for key, value in options.items() if value}},
        module_defaults={"group/kubernetes.core.k8s": {"kubeconfig": cluster.kubeconfig}},
    )

    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout.replace("DEPRECATION WARNING]: Using a mapping for `action`", "")
    before, after = (set(done.stdout.split(mark)[1].split("END")[0].split()) for mark in ("BEFORE", "AFTER"))
    assert after - before == {f"fleetkeep_{module}_result"}
    scenario.check_cleaned()


def test_an_enclosing_check_mode_holds_and_the_old_tools_settings_are_not_read(ansible, api, cluster, ns):
    api.create(objects.job(ns, "annotated", ttl="1h"))
    api.create(objects.job(ns, "plain"))
    variables = {
        "fleetkeep_preview": "false",
        "fleetkeep_namespaces": [ns],
        "fleetkeep_report_dir": "out",
    }
    tasks = [{"block": [include("job_reaper")], "check_mode": True}, include("report")]

    with audited(cluster) as requests:
        done = ansible.play(tasks, env={"KUBECONFIG": cluster.kubeconfig, "DEFAULT_TTL": "1h"}, vars=variables)

    assert (done.returncode, requests.writes) == (0, [])
    (result,) = json.loads((ansible.folder / "out/report.json").read_text())["clusters"][0]["results"]
    assert result["reasons"] == {"ttl_expired": 1, "no_ttl": 1}


def test_in_a_fleet_the_environment_keyword_names_a_cluster_and_the_shells_does_not(ansible, api, cluster, ns):
    old = api.create(objects.job(ns, "old", ttl="1h"))
    named = {"KUBECONFIG": str(cluster.kubeconfig)}
    play = {"hosts": "one", "connection": "local", "vars": {"fleetkeep_job_reaper_namespaces": [ns]}}

    assert "names no cluster" in ansible.play([include("job_reaper")], "-i", "one,two,", env=named, **play).stdout
    assert api.get(old)
    assert ansible.play([include("job_reaper")], "-i", "one,two,", environment=named, **play).returncode == 0
    assert api.get(old) is None


def test_a_role_in_a_loop_keeps_every_result(ansible, api, cluster, prefix):
    names = [api.create(objects.namespace(prefix + name))["metadata"]["name"] for name in "abc"]
    for name in names:
        api.create(objects.job(name, "old", ttl="{{ 6 * 7 }}"))
    looped = include("job_reaper", loop=names, vars={"fleetkeep_namespaces": ["{{ item }}"]})

    last, _output = ansible.saving("fleetkeep_job_reaper_result", [looped], env={"KUBECONFIG": cluster.kubeconfig})

    found = [result["attention"][0] for result in (*last["earlier"], last)]
    assert [(one["namespace"], "{{ 6 * 7 }}" in one["detail"]) for one in found] == [(name, True) for name in names]
