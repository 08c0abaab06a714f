"""The examples of the manual and of the modules are run, on the demo's mess."""

import ast
import json
import re
import shutil
import subprocess

import pytest
import yaml

from plugins.module_utils._options.table import CLUSTER_MODULES, VARIABLES
from plugins.plugin_utils._task.catalog import all_cleanups
from tests.support.ansible import Ansible, one_line
from tests.support.engine import run_engine
from tools import collection
from tools.collection import ROOT
from tools.lab import binaries, mess, objects
from tools.lab.api import path_of
from tools.lab.controlplane import ControlPlane, free_port

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    """Without the files of CI services."""
    return re.findall(rf"^```{language}\n(?!# \.git)(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples_of(path):
    if path.with_suffix(".yml").exists():
        return [yaml.safe_load(path.with_suffix(".yml").read_text())["EXAMPLES"]]
    assigned = (node for node in ast.parse(path.read_text()).body if isinstance(node, ast.Assign))
    return [node.value.value for node in assigned if node.targets[0].id == "EXAMPLES"]


EXAMPLES = {
    **{f"docs/{page.name}": blocks(page, "yaml") for page in PAGES if blocks(page, "yaml")},
    **{
        f"{path.parent.name}/{path.name}": examples_of(path)
        for folder in ("modules", "inventory", "lookup")
        for path in sorted(ROOT.glob(f"plugins/{folder}/*.py"))
    },
}


@pytest.fixture(scope="module")
def messy():
    with ControlPlane() as plane:
        mess.make(plane.api)
        yield plane


LOADS = [f"nightly-load-{day:02}" for day in range(7)]  # each finished that many days ago
# What the first example of each page would do to the mess, an hour from now.
PROMISED = {
    "deletions": {"ttl_expired": ["invoice-run"]},
    "job_reaper": {"ttl_expired": ["invoice-run", *LOADS[2:], "refund-backfill"]},
    "notices": {"notice_given": ["invoice-run", *LOADS[4:]]},
    "recipes": {"ttl_expired": ["invoice-run", *LOADS[1:], "refund-backfill"]},
    "resource_reaper": {"ttl_expired": ["load-test"]},
    "settings": {},
    "tasks": {"ttl_expired": LOADS[3:]},
    "workload_reaper": {"ttl_expired": ["backfill-march", "ingest-7d9f8-x2k4q"]},
    "workspacekind_sts_metadata": {"metadata_changed": ["jupyterlab"], "out_of_sync": ["ws-embeddings-x7k2p"]},
}


def test_the_first_example_of_each_page_does_what_the_page_says(ansible):
    tasks = []
    for page in PROMISED:
        example = yaml.safe_load(EXAMPLES[f"docs/{page}.md"][0])
        module = page if page in all_cleanups() else "job_reaper"
        as_a_role = {"fleetkeep.k8s.role": {"module": module}, "vars": example}
        tasks.append(example[0] if isinstance(example, list) else as_a_role)
    with ControlPlane() as untouched:
        mess.make(untouched.api)
        variables = {"fleetkeep_kubeconfig": untouched.kubeconfig, "fleetkeep_as_of": "1 hour"}
        results, _output = ansible.results(tasks, "--check", vars=variables)

    for (page, promised), result in zip(PROMISED.items(), results, strict=True):
        planned = sorted((change["reason"], change["name"]) for change in result["changes"])
        assert planned == sorted((reason, name) for reason in promised for name in promised[reason]), page
        assert result["summary"]["examined"], page


@pytest.mark.parametrize("source", EXAMPLES)
def test_examples_work(ansible, messy, source):
    if messy.release < (1, 27) and "unhealthy_pod_eviction_policy" in str(EXAMPLES[source]):
        pytest.skip("the server lacks unhealthyPodEvictionPolicy")
    home = ansible.folder
    for name in (".kube/config", "clusters/prod.yaml"):
        ansible.write(name, messy.config())
    ansible.env = {**ansible.env, "HOME": str(home), "KUBECONFIG": str(home / ".kube/config")}
    texts = [text.replace("/srv/fleetkeep", str(home / "srv")) for text in EXAMPLES[source]]
    texts = [text.replace("https://prometheus.example.org", f"http://127.0.0.1:{free_port()}") for text in texts]
    texts = [text.replace("smtp.example.org", f"127.0.0.1:{free_port()}") for text in texts]
    if any("fleetkeep.k8s.report" in text for text in texts):
        earlier_runs(ansible, messy)
    documents = [document for text in texts for document in yaml.safe_load_all(text) if document]
    assert documents

    tasks = [task for document in documents if isinstance(document, list) for task in document if "hosts" not in task]
    runs = [ansible.play(tasks, vars={"vault_slack_webhook": ""})] if tasks else []
    for document in documents:
        if isinstance(document, list):
            plays = [play for play in document if "hosts" in play]
            runs += [ansible.run("ansible-playbook", ansible.write("plays.yml", plays))] if plays else []
        elif "apiVersion" in document:
            messy.api.request("POST", path_of(document).rpartition("/")[0] + "?dryRun=All", document)
        elif "plugin" in document:
            inventory = ansible.write("fleet.kubeconfig.yml", document)
            runs.append(
                ansible.run(
                    "ansible-inventory", "-i", inventory, "--list", env={"ANSIBLE_INVENTORY_UNPARSED_FAILED": 1}
                )
            )
        else:
            vault = dict.fromkeys(re.findall(r"vault_\w+", str(document)), f"json://127.0.0.1:{free_port()}")
            variables = ansible.write("variables.yml", {**document, **vault})
            tags = ",".join(name for name in all_cleanups() if name in str(document)) or "job_reaper"
            done = ansible.run("ansible-playbook", "fleetkeep.k8s.cleanup", "--check", f"-e@{variables}", "-t", tags)
            if "fleetkeep_fail_on" in document:  # the cluster is a mess
                assert (done.returncode, "`fleetkeep_fail_on` found" in done.stdout) == (2, True), done.stdout
            else:
                runs.append(done)
                assert unused_variables(document, home / "fleetkeep-reports/latest") == []

    assert [run.stdout for run in runs if run.returncode or "not a variable" in one_line(run.stdout)] == []


def unused_variables(policy, folder):
    """Those for a module's option that no result of the run names as a source."""
    results = (json.loads(path.read_text()) for path in folder.glob("results/*/*.json"))
    sources = {
        name for one in results for setting in one["settings"].values() for name in setting["source"].split(", ")
    }
    options = {id(option) for module in CLUSTER_MODULES.values() for option in module.values()}
    ours = (name for name in policy if id(VARIABLES.get(name)) in options)
    return [name for name in ours if name not in sources and policy[name] != VARIABLES[name].default]


def earlier_runs(ansible, cluster):
    """What the examples of reports start from."""
    for folder in ("srv/nightly", "srv/nightly/region-1"):
        results = ansible.folder / folder / "results" / ("localhost" if folder == "srv/nightly" else "other")
        results.mkdir(parents=True)
        run_engine(
            "job_reaper", {"kubeconfig": cluster.kubeconfig, "result_file": results / "job_reaper.json"}, check=True
        )
    shutil.copy(ROOT / "tests/fixtures/report-v1.json", ansible.folder / "srv/nightly/region-1/report.json")


def test_a_further_cleanup_needs_only_its_own_files_and_a_row(installed, messy, tmp_path):
    shutil.copytree(installed["ANSIBLE_COLLECTIONS_PATH"], tmp_path / "collections")
    for code in blocks(ROOT / "docs/architecture.md", "python"):
        path = tmp_path / "collections/ansible_collections/fleetkeep/k8s" / code.partition("\n")[0].removeprefix("# ")
        if path.name == "table.py":
            code = path.read_text().replace('    "undo":', f'{code}    "undo":')
            code = code.replace("import Options, by_name", "import Option, Options, by_name")
            code = code.replace("import controller,", "import controller, every_module,")
        path.write_text(code)
    ansible = Ansible(collection.environment(tmp_path), tmp_path)
    messy.api.create(objects.namespace("own"))
    evicted = messy.api.create({**objects.pod("own", "evicted"), "status": {"phase": "Failed", "reason": "Evicted"}})
    running = messy.api.create(objects.pod("own", "running", phase="Running"))
    defaults = {"group/fleetkeep.k8s.all": {"kubeconfig": messy.kubeconfig}}

    as_a_module = {"PYTHONHASHSEED": "0"}
    options = {"min_age": 0, "namespaces": ["own"]}
    preview = ansible.task("evicted_pods", options, "--check", module_defaults=defaults, environment=as_a_module)
    assert preview["msg"] == "would delete 1 of 2 Pods"
    variables = {"fleetkeep_evicted_pods_min_age": 0, "fleetkeep_namespaces": ["own"], "fleetkeep_report_dir": "out"}
    tasks = [{"fleetkeep.k8s.role": {"module": "evicted_pods"}}, {"fleetkeep.k8s.report": {}}]
    done = ansible.play(tasks, module_defaults=defaults, vars=variables)

    assert done.returncode == 0, done.stdout
    assert (messy.api.get(evicted), bool(messy.api.get(running))) == (None, True)
    assert json.loads((tmp_path / "out/report.json").read_text())["summary"]["done"] == 1
    assert '"manifest"' in (tmp_path / "out/journals/localhost/evicted_pods.jsonl").read_text()


def test_the_recipes_for_ci_preview_a_pull_request_and_apply_on_a_schedule(ansible, messy):
    recipes = re.findall(r"^```yaml\n(# \.git.*?)^```", (ROOT / "docs/recipes.md").read_text(), re.M | re.S)
    actionlint = binaries.from_conda_forge("actionlint", "actionlint") / "actionlint"
    linted = subprocess.run([actionlint, "-"], input=recipes[0], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
    github, gitlab = map(yaml.safe_load, recipes)
    step = github["jobs"]["cleanup"]["steps"][-1]["run"]
    ansible.write("policy.yml", {"fleetkeep_namespaces": ["ci"]})
    messy.api.create(objects.namespace("ci"))
    env = {"KUBECONFIG": ansible.folder / "kubeconfig", "KUBECONFIG_TEXT": json.dumps(messy.config())}

    def is_left_by(script, **more):
        old = messy.api.get(objects.job("ci", "old")) or messy.api.create(objects.job("ci", "old", ttl="1h"))
        done = ansible.run("bash", "-ec", script, env={**env, **more})
        assert done.returncode == 0, done.stdout
        return bool(messy.api.get(old))

    assert [is_left_by(step, PREVIEW=value) for value in ("true", "false")] == [True, False]
    assert [is_left_by("\n".join(gitlab[name]["script"])) for name in ("preview", "apply")] == [True, False]
