"""Slips in tasks and roles. One play makes them all, each in a namespace of its own on two clusters.

The shell's KUBECONFIG is that of `eu`, so a setting that gets lost shows as a deletion there.
"""

import json
from typing import NamedTuple

import pytest

from tests.support.ansible import AS_A_MODULE, Ansible, one_line
from tools.lab import objects
from tools.lab.api import in_parallel
from tools.lab.objects import ago, job

NOWHERE, EU, US = set(), {"eu"}, {"us"}
NS = "{{ ns }}"
FAILS, WARNS, SAYS = "fails", "warns", "says"


class Slip(NamedTuple):
    task: dict
    deleted_on: set
    how: str | None = None
    text: str = ""
    job: dict = {}  # noqa: RUF012
    namespace: dict = {}  # noqa: RUF012


def task(options=None, keywords=None, **variables):
    named = {f"fleetkeep_{name}": value for name, value in variables.items()}
    return {"fleetkeep.k8s.job_reaper": options or {}, "vars": named, **(keywords or {})}


def role(keywords=None, **variables):
    return {"fleetkeep.k8s.role": {"module": "job_reaper"}, "vars": task(**variables)["vars"], **(keywords or {})}


def annotated(**annotations):
    return {"annotations": {f"fleetkeep/{key.replace('_', '-')}": value for key, value in annotations.items()}}


EMPTY, PREVIEW = "is set, but empty", {"check_mode": True}
SLIPS = {
    "no slip": Slip(task(), EU),
    # Empty restraints
    "empty approved_plan": Slip(task({"approved_plan": ""}), NOWHERE, FAILS, f"`approved_plan` in the task {EMPTY}"),
    "null approved_plan": Slip(role(job_reaper_approved_plan=None), NOWHERE, FAILS, EMPTY),
    "empty cluster_uid": Slip(task({"cluster_uid": " "}), NOWHERE, FAILS, f"`cluster_uid` in the task {EMPTY}"),
    "empty fleetkeep_cluster_uid": Slip(task(cluster_uid=""), NOWHERE, FAILS, f"`fleetkeep_cluster_uid` {EMPTY}"),
    "null flat namespaces": Slip(role(namespaces=None), NOWHERE, FAILS, f"`fleetkeep_namespaces` {EMPTY}"),
    "null flat namespaces of a module": Slip(role(job_reaper_namespaces=None), NOWHERE, FAILS, EMPTY),
    "null namespaces in a task": Slip(
        task({"namespaces": None, "label_selectors": [f"slip={NS}"]}, namespaces="{{ omit }}"),
        NOWHERE,
        FAILS,
        "as `omit` does, or write `[]`",
    ),
    "empty preview": Slip(role(preview=""), NOWHERE, FAILS, "must be true or false"),
    "empty context": Slip(role(context=""), NOWHERE, FAILS, f"`fleetkeep_context` {EMPTY}"),
    "empty context beside a kubeconfig": Slip(task(kubeconfig="{{ us }}", context=""), NOWHERE, FAILS, EMPTY),
    "an empty cap in module_defaults": Slip(
        task(keywords={"module_defaults": {"group/fleetkeep.k8s.all": {"max_changes": ""}}}), NOWHERE, FAILS, EMPTY
    ),
    "omit": Slip(task({"max_changes": "{{ omit }}", "label_selectors": []}), EU),
    # Which cluster
    "group/k8s": Slip(task(keywords={"module_defaults": {"group/k8s": {"kubeconfig": "{{ us }}"}}}), US),
    "group/k8s in a role": Slip(role({"module_defaults": {"group/k8s": {"kubeconfig": "{{ us }}"}}}), US),
    "a delegate that names a cluster": Slip(task(keywords={"delegate_to": "prod"}), US),
    "the same in a role": Slip(role({"delegate_to": "prod"}), US),
    "a delegate whose context is its name": Slip(task(keywords={"delegate_to": "bare"}), US),
    "a delegate that asks for a preview": Slip(task(keywords={"delegate_to": "frozen"}), NOWHERE, SAYS, "would delete"),
    "a kubeconfig in files/": Slip(task({"kubeconfig": "prod.yaml"}), US, WARNS, "is taken to be"),
    "an encrypted kubeconfig": Slip(role(kubeconfig="vaulted.yaml"), US),
    "the same as a module": Slip(task({"kubeconfig": "vaulted.yaml"}, AS_A_MODULE), US),
    # Names of variables
    "kubconfig": Slip(role(kubconfig="{{ us }}"), NOWHERE, FAILS, "Did you mean `fleetkeep_kubeconfig`?"),
    "exlude_namespaces": Slip(role(exlude_namespaces=[NS]), NOWHERE, FAILS, "`fleetkeep_exclude_namespaces`?"),
    "a variable of one's own": Slip(
        role(namespace=NS, namespaces="{{ omit }}", job_reaper_namespaces=["{{ fleetkeep_namespace }}"]), EU
    ),
    "preveiw beside a task": Slip(task(preveiw=True), NOWHERE, FAILS, "Did you mean `fleetkeep_preview`?"),
    "notise beside a task": Slip(task(notise="1 day"), NOWHERE, FAILS, "Did you mean `fleetkeep_notice`?"),
    "protected_namespace": Slip(task(protected_namespace=[NS]), NOWHERE, FAILS, "`fleetkeep_protected_namespaces`?"),
    "a task's variable of one's own": Slip(task({"namespaces": ["{{ fleetkeep_namespace }}"]}, namespace=NS), EU),
    "a removed mapping": Slip(task(defaults={"deadline": 9}), NOWHERE, FAILS, "in its place: fleetkeep_deadline: 9"),
    "our own results": Slip(role(job_reaper_result={}, driver_pdb_result={}), EU),
    "dry_run": Slip(role(dry_run=True), NOWHERE, FAILS, "set `fleetkeep_preview: true`"),
    "check": Slip(task(check="yes"), NOWHERE, FAILS, "set `fleetkeep_preview: true`"),
    "check_mode": Slip(role(check_mode="True"), NOWHERE, FAILS, "set `fleetkeep_preview: true`"),
    "dry_run in a preview": Slip(role({"check_mode": True}, dry_run=True), NOWHERE, SAYS, "would delete"),
    "an unknown variable": Slip(role(team_channel="ops"), EU),
    "the same again": Slip(task(team_channel="ops"), EU),
    "preview beside a task": Slip(task(preview=True), NOWHERE, SAYS, "would delete 1 of 1 Job"),
    "the same with async": Slip(task(keywords={"async": 60, "poll": 1}, preview="true"), NOWHERE, SAYS, "would delete"),
    # Other levels
    "a cap over the ceiling": Slip(task({"max_changes": 500}, max_changes="0"), NOWHERE, FAILS, "`max_changes` is 0"),
    "a cap under the ceiling": Slip(role(job_reaper_max_changes=0, max_changes=-1), NOWHERE, FAILS, "is 0"),
    "exclusions add up": Slip(
        role(exclude_namespaces=[NS], job_reaper_exclude_namespaces=["default"]),
        NOWHERE,
        WARNS,
        "`exclude_namespaces` wins",
    ),
    "the same in a task": Slip(
        task({"exclude_namespaces": ["default"]}, AS_A_MODULE, exclude_namespaces=[NS]), NOWHERE, WARNS, "wins"
    ),
    "another exclusion leaves kube-system out": Slip(
        task({"namespaces": ["kube-*"], "exclude_namespaces": ["default"]}, PREVIEW), NOWHERE, SAYS, "nothing to"
    ),
    "kube-system by name": Slip(task({"namespaces": ["kube-system"]}, PREVIEW), NOWHERE, SAYS, "would delete"),
    "kube-system by name, and excluded": Slip(
        task({"namespaces": ["kube-system"]}, PREVIEW, exclude_namespaces=["kube-*"]),
        NOWHERE,
        WARNS,
        "`exclude_namespaces` wins",
    ),
    "protections add up": Slip(
        task({"protected_namespaces": []}, protected_namespaces=["default"], protected_namespaces_team=NS), NOWHERE
    ),
    "a module's protection beside a task": Slip(task(job_reaper_protected_namespaces=[NS]), NOWHERE),
    "a module's notice beside a task": Slip(task(job_reaper_notice="1 day"), NOWHERE, SAYS, "gave notice"),
    "an approval beside a task": Slip(task(approved_dir="."), NOWHERE, FAILS, "Give this task `approved_plan`"),
    "a misspelt protection": Slip(task(protected_namespaces=["biling"]), EU, WARNS, "biling matches no namespace"),
    # Marks on objects
    "no family": Slip(task({"keep_last": 3, "group_by_label": "aap"}), EU, WARNS, "1 Job with no family"),
    "fleetkeep/ttl lengthens": Slip(task(), NOWHERE, job=annotated(ttl="forever")),
    "fleetkeep/ttl never shortens": Slip(task(), NOWHERE, job={"ttl": None, **annotated(ttl="1h")}),
    "a failed Job's own ttl": Slip(
        task({"default_ttl_failed": "1 day"}), NOWHERE, job={"state": "Failed", "ttl": "90 days"}
    ),
    "the same under shortest": Slip(
        task({"default_ttl_failed": "1 day", "ttl_precedence": "shortest"}),
        EU,
        job={"state": "Failed", "ttl": "90 days"},
    ),
    "keeep": Slip(
        task(), NOWHERE, WARNS, "needs attention: it has the annotation fleetkeep/keeep", annotated(keeep="true")
    ),
    "keeep on the namespace": Slip(task(), NOWHERE, WARNS, "fleetkeep/keeep", namespace=annotated(keeep="true")),
    "keep-until today": Slip(task(), NOWHERE, job=annotated(keep_until=ago(hours=-1)[:10])),
    "keep-until yesterday": Slip(task(), EU, job=annotated(keep_until=ago(days=1)[:10])),
}
NAMESPACES = {name: f"slip-{number}" for number, name in enumerate(SLIPS)}


@pytest.fixture(scope="module")
def played(installed, tmp_path_factory, cluster, bare_cluster):
    """Each slip's result and where its Job is gone, and the terminal's text."""
    ansible, planes = Ansible(installed, tmp_path_factory.mktemp("slips")), {"eu": cluster, "us": bare_cluster}

    def make(name):
        ns, slip = NAMESPACES[name], SLIPS[name]
        for plane in planes.values():
            plane.api.create(objects.namespace(ns, **slip.namespace))
            plane.api.create(job(ns, "old", **{"ttl": "1h", "labels": {"slip": ns}, **slip.job}))

    in_parallel(make, SLIPS)
    in_kube_system = cluster.api.create(job("kube-system", "slip", ttl="1h"))
    for name in ("files/prod.yaml", "files/vaulted.yaml"):
        ansible.write(name, bare_cluster.config())
    ansible.write("prod.yaml", cluster.config())
    vault = "--vault-password-file", ansible.write("password", "made-up")
    assert ansible.run("ansible-vault", "encrypt", *vault, "files/vaulted.yaml").returncode == 0
    us = {"ansible_connection": "local", "fleetkeep_kubeconfig": bare_cluster.kubeconfig}
    by_name = {"hosts": {"bare": {}}, "vars": {**us, "fleetkeep_context": "{{ inventory_hostname }}"}}
    hosts = {"prod": us, "frozen": {**us, "fleetkeep_preview": True}}
    inventory = ansible.write("hosts.yml", {"all": {"hosts": hosts, "children": {"clusters": by_name}}})
    tasks = [
        {**slip.task, "vars": {"ns": NAMESPACES[name], "fleetkeep_namespaces": [NS], **slip.task["vars"]}}
        for name, slip in SLIPS.items()
    ]

    results, output = ansible.results(
        tasks,
        "-i",
        inventory,
        "-vvv",
        *vault,
        env={"KUBECONFIG": cluster.kubeconfig},
        vars={"us": bare_cluster.kubeconfig},
    )

    cluster.api.delete(in_kube_system)
    gone = [{name for name, plane in planes.items() if not plane.api.get(job(ns, "old"))} for ns in NAMESPACES.values()]
    return dict(zip(SLIPS, zip(results, gone, strict=True), strict=True)), output


@pytest.mark.parametrize("name", SLIPS)
@pytest.mark.private_parts
def test_a_slip_has_its_right_outcome(played, name):
    slip, (result, gone) = SLIPS[name], played[0][name]

    assert (gone, result["failed"]) == (slip.deleted_on, slip.how == FAILS), result["msg"]
    warnings = [warning for warning in result.get("warnings", ()) if "not a variable of fleetkeep" not in str(warning)]
    assert slip.text in (str(warnings) if slip.how == WARNS else result["msg"])
    if slip.how == WARNS:
        assert "[localhost] " in str(warnings)
    else:
        assert warnings == []


def test_an_unknown_variable_is_named_once_a_run(played):
    assert one_line(played[1]).count("[WARNING]: `fleetkeep_team_channel` is not a variable of fleetkeep") == 1


def test_settings_give_each_values_source_and_no_credential(played, bare_cluster):
    results, output = played

    assert results["a cap under the ceiling"][0]["settings"]["max_changes"] == {
        "value": 0,
        "source": "fleetkeep_job_reaper_max_changes",
    }
    assert (
        results["group/k8s"][0]["settings"]["kubeconfig"]["source"] == "module_defaults for group/ansible.builtin.k8s"
    )
    assert results["the same as a module"][0]["settings"]["kubeconfig"] == {
        "value": "vaulted.yaml",
        "source": "the task",
    }
    assert '"source": "fleetkeep_namespaces"' in output
    assert bare_cluster.token not in output + json.dumps([result for result, _gone in results.values()])


@pytest.mark.private_parts
def test_only_a_delegate_with_a_cluster_of_its_own_names_one(ansible, cluster, bare_cluster):
    both = {key: cluster.config()[key] + bare_cluster.config()[key] for key in ("clusters", "users", "contexts")}
    everyone = {
        "ansible_connection": "local",
        "fleetkeep_kubeconfig": ansible.write("both", {**cluster.config(), **both}),
    }
    hosts = {"us": {"fleetkeep_context": "bare"}, "bastion": {}, "localhost": {"fleetkeep_context": "local"}}
    hosts["direct"] = {
        "fleetkeep_kubeconfig": "",
        "fleetkeep_host": cluster.server,
        "fleetkeep_api_key": cluster.token,
        "fleetkeep_ca_cert": cluster.ca_cert,
    }
    inventory = ansible.write("hosts.yml", {"all": {"hosts": hosts, "vars": everyone}})
    tasks = [task({"namespaces": []}, {"delegate_to": name}) for name in ("bastion", "localhost", "direct")]

    results, _output = ansible.results(tasks, "-i", inventory, hosts="us")

    assert [result["cluster"]["server"] for result in results] == [bare_cluster.server] * 2 + [cluster.server]


def test_a_roles_own_files_hold_its_kubeconfig(ansible, cluster, bare_cluster):
    ansible.write("roles/tidy/files/prod.yaml", bare_cluster.config())
    check = {
        "ansible.builtin.assert": {"that": f"fleetkeep_job_reaper_result.cluster.server == '{bare_cluster.server}'"}
    }
    ours = {"ansible.builtin.include_role": {"name": "fleetkeep.k8s.job_reaper"}}
    ansible.write("roles/tidy/tasks/main.yml", [ours, check])
    variables = {"fleetkeep_kubeconfig": "prod.yaml", "fleetkeep_namespaces": []}

    done = ansible.play([], roles=["tidy"], vars=variables, env={"KUBECONFIG": cluster.kubeconfig})

    assert done.returncode == 0, done.stdout


def test_a_role_that_runs_twice_keeps_both_results_and_is_approved_by_its_own_plans(ansible, api, cluster, prefix):
    names = [api.create(objects.namespace(prefix + name))["metadata"]["name"] for name in "ab"]
    jobs = [api.create(job(name, "old", ttl="1h")) for name in names]
    calls = [role(job_reaper_namespaces=[name]) for name in names]
    report = {"ansible.builtin.include_role": {"name": "fleetkeep.k8s.report"}}

    def run(tasks, *flags, **variables):
        done = ansible.play([*tasks, report], *flags, vars=variables, env={"KUBECONFIG": cluster.kubeconfig})
        assert done.returncode == 0, done.stdout

    run(calls, "--check", fleetkeep_report_root="previews")
    (preview,) = (ansible.folder / "previews").glob("2*")
    run(calls[::-1], fleetkeep_approved_dir=preview, fleetkeep_report_dir="applied")

    assert list(map(api.get, jobs)) == [None, None]
    for folder, outcome, order in ((preview, "planned", names), (ansible.folder / "applied", "done", names[::-1])):
        results = json.loads((folder / "report.json").read_text())["clusters"][0]["results"]
        assert [
            (r["module"], r.get("call"), r["changes"][0]["namespace"], r["changes"][0]["outcome"]) for r in results
        ] == [
            ("job_reaper", None, order[0], outcome),
            ("job_reaper", 2, order[1], outcome),
        ]
    journals = sorted((ansible.folder / "applied/journals/localhost").iterdir())
    assert [path.name for path in journals] == ["job_reaper.2.jsonl", "job_reaper.jsonl"]
    assert [name in path.read_text() for name, path in zip(names, journals, strict=True)] == [True, True]


@pytest.mark.crds
def test_an_exclusion_that_exposes_a_driver_needs_attention_and_a_protection_does_not(
    ansible, api, cluster, ns, prefix
):
    api.create(objects.spark_application(ns, "app"))
    api.create(objects.spark_application(ns, "silent", spec={}))
    cases = [
        {"namespaces": [f"{prefix}*"], "exclude_namespaces": [ns]},
        {"namespaces": [ns], "exclude_namespaces": [ns]},
        {"namespaces": [ns], "protected_namespaces": [ns]},
        {"namespaces": [f"{prefix}*"], "exclude_namespaces": [ns]},
    ]

    results, _output = ansible.results(
        [{"fleetkeep.k8s.driver_pdb": case} for case in cases], env={"KUBECONFIG": cluster.kubeconfig}
    )

    assert [(result["reasons"].get("excluded_driver"), result["changed"]) for result in results] == [
        (1, False),
        (1, False),
        (None, True),
        (None, False),
    ]
