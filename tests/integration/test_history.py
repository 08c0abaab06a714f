"""The history playbook, and the command that it prints."""

import hashlib
import json
import shlex
import shutil
import tracemalloc

from plugins.plugin_utils._history import entries
from plugins.plugin_utils._history.search import search
from tests.support.resources import cluster_role, secret
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.proxy import refusal


def journal_in(root, run):
    (root / run / "results/eu").mkdir(parents=True)
    (root / run / "journals/eu").mkdir(parents=True)
    return root / run / "journals/eu/reaper.jsonl"


def told(root, *names):
    return [entries.described(write) for write in search(str(root), names, 0).writes]


def test_the_playbook_says_who_and_why_and_its_command_restores_on_that_cluster_alone(
    fleet, cluster, bare_cluster, old, ns
):
    inventory = fleet.inventory(eu=cluster.config(), us=bare_cluster.config())
    assert fleet.run("-i", inventory, playbook="job_reaper").returncode == 0
    user = fleet.modules("eu")["job_reaper"]["actor"]["kubernetes_user"]

    said = fleet.run(playbook="history", history_name=f"{ns}/o*").stdout

    about_eu = said.partition(f"Job {ns}/old was deleted on eu")[2].splitlines()
    assert "job_reaper, ttl_expired: completed" in about_eu[1]
    assert user == ("fleetkeep" if cluster.release >= (1, 28) else None)
    assert f"by:      {'fleetkeep, ' if user else ''}local user" in about_eu[2]
    assert (said.count("was deleted"), old()) == (2, set())
    restored = fleet.ansible.run(*shlex.split(about_eu[3].partition("restore:")[2]))
    assert (restored.returncode, old()) == (0, {"eu"}), restored.stdout


def test_a_damaged_journal_is_named_and_hides_nothing_else(api, keeper, ns, tmp_path):
    for run in "abc":
        api.create(objects.job(ns, f"old-{run}", ttl="1h"))
        keeper.run("job_reaper", journal=journal_in(tmp_path, run))
    for run, damage in {"a": lambda text: "\0" + text, "b": lambda text: text + "oops\n"}.items():
        path = tmp_path / run / "journals/eu/reaper.jsonl"
        path.write_text(damage(path.read_text()))
    (tmp_path / "latest").symlink_to("c")

    found = search(str(tmp_path), ["old-*"], 0)

    assert [write.past.change.obj.name for write in found.writes] == ["old-b", "old-c"]
    assert [f"/{run}/journals/" in damage for run, damage in zip("ab", found.damaged, strict=True)] == [True, True]


def test_it_gives_the_approved_plan_and_leaves_out_what_was_refused(api, keeper, proxy, ns, tmp_path):
    for name in ("old", "refused"):
        api.create(objects.job(ns, name, ttl="1h"))
    keeper.preview("job_reaper", plan_out=(plan := tmp_path / "plan"))
    through = proxy(lambda request: refusal(403) if "/refused" in request.path else None)
    keeper.run("job_reaper", approved_plan=plan, journal=journal_in(tmp_path, "a"), kubeconfig=through.kubeconfig)

    (entry,) = told(tmp_path, "*")

    assert (entry["name"], entry["approved_plan_sha256"]) == ("old", hashlib.sha256(plan.read_bytes()).hexdigest())


def test_what_went_along_is_restored_by_its_namespace_and_a_secret_not_at_all(api, keeper, ns, tmp_path):
    api.create(objects.config_map(ns, "settings"))
    api.create(secret(ns, "login"))
    rules = [{"name": "all", "kinds": ["namespaces"], "ttl": "0"}]
    keeper.run("resource_reaper", rules=rules, min_age="0", journal=journal_in(tmp_path, "a"))

    commands = {entry["name"]: entry["restore"] for entry in told(tmp_path, f"{ns}/*")}

    assert commands["login"] is None
    assert json.loads(shlex.split(commands["settings"])[-1])["fleetkeep_restore_names"] == [f"/{ns}"]


def test_a_name_stays_text_in_the_command_and_on_the_terminal(api, keeper, prefix, tmp_path):
    api.create(cluster_role(f"{prefix}{{{{ 7 }}}}'\x1b[2J*"))
    rules = [{"name": "all", "kinds": ["clusterroles.rbac.authorization.k8s.io"], "names": [f"{prefix}*"], "ttl": "0"}]
    keeper.run("resource_reaper", rules=rules, min_age="0", namespaces=None, journal=journal_in(tmp_path, "a"))

    (entry,) = told(tmp_path, "*")

    assert json.loads(shlex.split(entry["restore"])[-1])["fleetkeep_restore_names"] == [f"/{prefix}???7??????2J?"]
    assert "".join(entries.lines(entry)).isprintable()


def test_a_folder_of_1_0_0_is_searched(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/run-1.0.0", tmp_path / "old")

    deletions = [entry for entry in told(tmp_path, "*") if entry["action"] == "delete"]

    assert {(entry["kind"], entry["outcome"], entry["actor"], bool(entry["restore"])) for entry in deletions} == {
        ("Job", "done", None, True)
    }


def test_memory_follows_the_limit_and_not_the_journals(tmp_path):
    start, intent, outcome = (ROOT / "tests/fixtures/journal-v1.jsonl").read_text().splitlines(keepends=True)[:3]

    def peak(root, journals):
        for number in range(journals):
            journal_in(tmp_path / root, str(number)).write_text(start + (intent + outcome) * 100)
        search(str(tmp_path / "many"), ["*"], 50)  # fills Python's own stock of free tuples, which is then not counted
        tracemalloc.start()
        found = search(str(tmp_path / root), ["*"], 50)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (found.count, len(found.writes)) == (100 * journals, 50)
        return most

    assert peak("many", 60) < 2 * peak("few", 3)
