"""Notices that go to each owner's own channel or address, through Apprise, to servers on loopback."""

import json
import re
import shlex
import subprocess
import sys
from datetime import date, timedelta

import pytest
from apprise.plugins import N_MGR

from tests.support.accounts import SEES_DEPENDENTS, limited_user, rule
from tests.support.ansible import both_ways
from tests.support.engine import reasons
from tests.support.mail import MailServer
from tests.support.reports import Webhook
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.controlplane import free_port

HOSTILE = (
    "``` <!channel> <@U1> @everyone <users/all> <at>all</at> [pay](https://evil.example) www.evil.example &lt;!here&gt;"
)


def due(api, ns, name, owner=None):
    return api.create(objects.job(ns, name, ttl="1h", annotations={"fleetkeep/owner": owner} if owner else {}))


def marked(api, ns, kind=("batch/v1", "Job")):
    return sorted(
        obj["metadata"]["name"]
        for obj in api.items(*kind, ns)
        if "fleetkeep/delete-after" in objects.own_annotations(obj)
    )


def named_in(posts):
    return sorted(sorted(set(re.findall(r"(?:jobs.batch|configmaps)/(\w+) ", str(body)))) for _path, body in posts)


def test_the_first_route_that_matches_takes_an_object_and_the_webhook_takes_the_rest(api, keeper, ns, prefix):
    api.create(objects.namespace(ci := f"{prefix}ci"))
    for place, name, owner in (
        (ns, "a", "NLP"),
        (ci, "b", "nlp-eval"),
        (ci, "c", "ada"),
        (ci, "d", None),
        (ns, "e", "bo"),
    ):
        due(api, place, name, owner)

    with Webhook() as nlp, Webhook() as builds, Webhook() as rest:
        routes = [{"owners": ["nlp", "nlp-*"], "url": nlp.route}, {"namespaces": "*-ci", "url": builds.route}]
        keeper.converge("job_reaper", notice="1h", notice_routes=routes, notice_webhook_url=rest.url)

    assert [named_in(one.posts) for one in (nlp, builds, rest)] == [[["a"], ["b"]], [["c"], ["d"]], [["e"]]]


def test_what_no_route_takes_is_not_marked_until_one_does(api, keeper, ns):
    due(api, ns, "a", "ada"), due(api, ns, "b", "bo")

    with Webhook() as chat:
        routes = [{"owners": "ada", "url": chat.route}]
        result = keeper.converge("job_reaper", notice="1h", notice_routes=routes)
        assert (reasons(result["attention"]), marked(api, ns)) == ({"b": "no_route"}, ["a"])
        keeper.converge("job_reaper", notice="1h", notice_routes=[*routes, {"url": chat.route}])

    assert (named_in(chat.posts), marked(api, ns)) == ([["a"], ["b"]], ["a", "b"])


def test_a_mail_goes_to_one_plain_address_of_the_domain_and_to_no_one_else(api, keeper, ns):
    others = (
        "ada@example.org, eve@example.org",
        "eve@evil.example?cc=x@example.org",
        "eve@evil.example\r\nBcc: x@example.org",
        "Eve <eve@evil.example> x@example.org",
        "eve%40evil.example@example.org",
        "eve@example.org.evil.example",
    )
    for number, owner in enumerate(others):
        due(api, ns, f"other-{number}", owner)
    due(api, ns, "a", "ada+ml@example.org"), due(api, ns, "b", "left@example.org")

    with MailServer(unknown=["left@example.org"]) as smtp:
        routes = [{"owners": ["*@example.org"], "to_owner": True, "url": smtp.route}]
        result = keeper.run("job_reaper", notice="1h", notice_routes=routes)

    ((recipients, mail),) = smtp.mails
    assert (recipients, mail["To"], mail["Cc"], mail["Bcc"]) == (
        ["ada+ml@example.org"],
        "ada+ml@example.org",
        None,
        None,
    )
    assert (mail.get_content_type(), mail["Subject"][:29]) == ("text/plain", "fleetkeep will delete 1 Job o")
    assert (marked(api, ns), reasons(result["errors"])) == (["a"], {"b": "owner_not_told"})
    assert list(reasons(result["attention"]).values()) == ["no_route"] * len(others)


def test_the_first_command_of_a_message_gives_14_more_days(api, cluster, keeper, ns):
    job = due(api, ns, "report.daily", "ada")
    with MailServer() as smtp:
        keeper.run("job_reaper", notice="1h", notice_routes=[{"url": f"{smtp.route}&to=team@example.org"}])

    ((recipients, mail),) = smtp.mails
    later, for_ever = (shlex.split(one) for one in re.findall(r"kubectl .*", mail.get_content()))
    key, _, day = later[-1].partition("=")
    assert (recipients, later[-2], for_ever[-1]) == (
        ["team@example.org"],
        "jobs.batch/report.daily",
        "fleetkeep/keep=true",
    )
    promised = objects.own_annotations(api.get(job))["fleetkeep/delete-after"]
    assert date.fromisoformat(day) - date.fromisoformat(promised[:10]) == timedelta(14)
    api.patch(job, {"metadata": {"annotations": {key: day}}})
    assert reasons(keeper.run("job_reaper", notice="1h")["changes"]) == {"report.daily": "notice_withdrawn"}


@pytest.mark.parametrize(
    ("scheme", "attribute", "url"),
    [
        ("slack", "webhook_url", "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"),
        ("discord", "notify_url", f"discord://{'1' * 24}/{'t' * 64}"),
        ("gchat", "notify_url", "gchat://space/key/token"),
        ("mmost", None, "mmost://127.0.0.1:{port}/3ccdd113474722377935511fc85d3dd4"),
    ],
)
def test_in_no_service_does_a_tenants_text_become_a_mention_or_a_link(
    api, keeper, ns, monkeypatch, scheme, attribute, url
):
    due(api, ns, "www.evil.example", HOSTILE)

    with Webhook(answer="ok") as chat:
        if attribute:
            monkeypatch.setattr(N_MGR[scheme], attribute, chat.url)
        result = keeper.run("job_reaper", notice="1h", notice_routes=[{"url": url.format(port=chat.server_port)}])

    ((_path, body),) = chat.posts
    (text,) = (one for one in _texts(body) if "kubectl" in one)
    assert (result.get("failed"), marked(api, ns), text.count("```")) == (None, ["www.evil.example"], 2)
    assert [armed for armed in ("<", "@", "://", "](", "evil.example", "&lt;") if armed in text] == []


def _texts(value):
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(inner)


def test_a_long_message_is_cut_to_the_services_limit_and_counts_the_rest(api, keeper, ns):
    for number in range(30):
        due(api, ns, f"j{number}")

    with Webhook() as chat:
        keeper.run("job_reaper", notice="1h", notice_routes=[{"url": f"mmost://127.0.0.1:{chat.server_port}/token"}])

    ((_path, body),) = chat.posts
    rest = int(re.search(r"and (\d+) more \(", body["text"])[1])
    assert (len(body["text"]) <= 4000, len(named_in(chat.posts)[0]) + rest, len(marked(api, ns))) == (True, 30, 30)


@pytest.mark.parametrize("status", [429, 500, 302])
def test_a_failure_holds_back_that_owner_alone_and_the_next_run_goes_on(api, keeper, ns, status):
    owners = ("ada", "bo", "cy", "di", "ed", "flo")
    for owner in owners:
        due(api, ns, owner, owner)

    with Webhook(lambda text: 200 if "of flo" in text else status) as chat:
        result = keeper.run("job_reaper", notice="1h", notice_routes=[{"url": chat.route}])
    assert (result["failed"], marked(api, ns), len(chat.posts)) == (True, ["flo"], len(owners))
    with Webhook() as chat:
        keeper.converge("job_reaper", notice="1h", notice_routes=[{"url": chat.route}])

    assert named_in(chat.posts) == [[owner] for owner in owners[:-1]]


@pytest.mark.parametrize(
    ("status", "answer"), [(202, ""), (200, '{"ok": false}'), (200, '{"errcode": 93000}'), (200, "Delivery failed")]
)
def test_a_webhook_that_does_not_confirm_has_not_told_anyone(api, keeper, ns, status, answer):
    due(api, ns, "a")

    with Webhook(status, answer) as chat:
        result = keeper.run("job_reaper", notice="1h", notice_webhook_url=chat.url)

    assert (marked(api, ns), "in `notice_routes`" in result["errors"][0]["detail"]) == ([], True)


def test_an_account_that_cannot_mark_sends_nothing(api, cluster, keeper, ns):
    due(api, ns, "a")
    user = limited_user(
        cluster, [rule("get list delete", "jobs.batch"), SEES_DEPENDENTS, rule("get list", "namespaces")]
    )

    with Webhook() as chat:
        result = keeper.run("job_reaper", notice="1h", notice_routes=[{"url": chat.route}], kubeconfig=user)

    assert (chat.posts, result["failed"], reasons(result["errors"])) == ([], True, {"a": "forbidden"})


def test_helms_label_names_no_owner_and_jupyterhubs_annotation_does(api, keeper, ns):
    api.create(objects.job(ns, "a", ttl="1h", labels={"owner": "helm"}))
    api.create(objects.job(ns, "b", ttl="1h", annotations={"hub.jupyter.org/username": "ada"}))

    notices = keeper.run("job_reaper", notice="1h")["notices"]

    assert {owner: [one["name"] for one in objs] for owner, objs in notices.items()} == {"": ["a"], "ada": ["b"]}


@pytest.mark.parametrize("approved", [False, True])
def test_in_cleanup_an_owner_gets_one_message_whatever_the_modules(api, cluster, fleet, ns, approved):
    for owner in ("ada", "bo"):
        due(api, ns, f"{owner}job", owner)
        api.create(objects.config_map(ns, f"{owner}map", annotations={"fleetkeep/owner": owner}))
    rules = [{"name": "maps", "kinds": ["configmaps"], "names": ["*map"], "ttl": "0"}]

    with Webhook(lambda text: 500 if "of bo" in text else 200) as chat:
        policy = {"notice": "1h", "notice_routes": [{"url": chat.route}], "kubeconfig": cluster.kubeconfig}
        policy.update(resource_reaper_rules=rules, resource_reaper_min_age="0")
        if approved:
            assert (fleet.run("--check", **policy).returncode, chat.posts) == (0, [])
            policy["approved_dir"] = fleet.latest()
            due(api, ns, "since", "ada")
        done = fleet.run(**policy)

    assert named_in(chat.posts) == [["adajob", "adamap"], ["bojob", "bomap"]], done.stdout
    assert (done.returncode, marked(api, ns), marked(api, ns, ("v1", "ConfigMap"))) == (2, ["adajob"], ["adamap"])


@both_ways
def test_no_url_reaches_a_result_a_file_or_a_log(ansible, api, cluster, ns, keywords):
    for owner in ("ada", "bo", "cy@example.org"):
        due(api, ns, owner[:2], owner)
    dead = f"mailto://me:SECRET@127.0.0.1:{free_port()}?from=platform@example.org&smtp=127.0.0.1"

    with Webhook(lambda text: 200 if "of ada" in text else 500, "SECRET") as chat:
        routes = [{"owners": "*@example.org", "to_owner": True, "url": dead}, {"url": chat.route}]
        policy = {"kubeconfig": str(cluster.kubeconfig), "namespaces": [ns], "notice": "1h", "report_dir": "out"}
        policy = {f"fleetkeep_{name}": value for name, value in {**policy, "notice_routes": routes}.items()}
        secrets = ansible.write("secrets.yml", {**policy, "fleetkeep_notify_url": chat.route})
        role = {"ansible.builtin.import_role": {"name": "fleetkeep.k8s.job_reaper"}, "ignore_errors": True, **keywords}
        env = {"ANSIBLE_LOG_PATH": ansible.folder / "log"}
        done = ansible.play([role, {"fleetkeep.k8s.report": {}}], "-vvv", f"-e@{secrets}", env=env)

    files = [path for path in ansible.folder.rglob("*") if path.is_file() and path != secrets]
    assert (marked(api, ns), len(chat.posts), "route 1 of `notice_routes`" in done.stdout) == (["ad"], 3, True), (
        done.stdout
    )
    assert ("SECRET" in done.stdout, [path.name for path in files if b"SECRET" in path.read_bytes()]) == (False, [])


def test_the_summary_goes_to_an_apprise_url(api, cluster, fleet, ns):
    due(api, ns, "a")

    with MailServer() as smtp:
        fleet.run(kubeconfig=cluster.kubeconfig, notify_url=f"{smtp.route}&to=team@example.org")

    ((_recipients, mail),) = smtp.mails
    assert ("1 change" in mail.get_content(), fleet.latest().resolve().name in mail.get_content()) == (True, True)


def test_routes_that_cannot_work_fail_in_validate(ansible):
    mail = "mailtos://smtp.example.org?from=platform@example.org&pass=SECRET"
    wrong = {
        "is no URL that Apprise can use": [{"url": "slak://SECRET/b/c"}],
        "no URL that Apprise": [{"url": "slack://SECRET"}],
        "must be one of Apprise's": [{"url": "hooks.example.org/SECRET"}],
        "fix the domain": [{"owners": "*", "to_owner": True, "url": mail}],
        "starts with mailtos://": [{"owners": "*@example.org", "to_owner": True, "url": "json://127.0.0.1/SECRET"}],
        "must be the last": [{"url": mail}, {"owners": "ada", "url": mail}],
        "Did you mean `owners`?": [{"owner": "ada", "url": "{{ vault_absent }}"}],
        "`url`": [{"owners": "ada"}],
        "entry 1: it must be a mapping": ["slack://SECRET/b/c?format=text"],
        "must be a mapping": "slack://SECRET/b/c?format=text",
        "there is no key `slack`": [{"slack://SECRET/b/c": "ada"}],
    }
    right = [{"owners": "*@example.org", "to_owner": "yes", "url": mail}, {"url": "{{ vault_absent }}"}]
    tasks = [
        {"fleetkeep.k8s.validate": {}, "vars": {"fleetkeep_notice": "1h", "fleetkeep_notice_routes": routes}}
        for routes in (*wrong.values(), right)
    ]
    tasks.append({"fleetkeep.k8s.validate": {}, "vars": {"fleetkeep_notify_url": "slak://SECRET"}})

    (*failed, passed, summary), _output = ansible.results(tasks)

    assert [cause for cause, one in zip(wrong, failed, strict=True) if cause not in str(one.get("mistakes"))] == [], (
        failed[-1]
    )
    assert (passed["failed"], summary["failed"], "secret" in json.dumps([failed, summary]).lower()) == (
        False,
        True,
        False,
    )


def test_without_routes_apprise_is_not_imported(api, cluster, ns):
    due(api, ns, "a")
    with Webhook() as chat:
        options = {"kubeconfig": str(cluster.kubeconfig), "namespaces": [ns], "notice": "1h"}
        script = f"""
import sys
sys.modules["apprise"] = None
import plugins.action.report, plugins.action.role
from tests.support.engine import run_engine
print(run_engine("job_reaper", dict({options}, notice_routes=[{{"url": "{chat.route}"}}]))["msg"])
run_engine("job_reaper", dict({options}, notice_webhook_url="{chat.url}"))
"""
        done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)

    assert ("pip install apprise" in done.stdout, marked(api, ns), len(chat.posts)) == (True, ["a"], 1)
