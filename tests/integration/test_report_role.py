import json
import re

from tests.support.reports import MARKUP, Webhook, change, leave, result

ROLE = {"ansible.builtin.include_role": {"name": "fleetkeep.k8s.report"}}
FILES = ["report.html", "report.json", "report.md", "metrics.prom"]
# ansible-core 2.16.20 says this about the task that it adds to every role with argument specs.
CORES_OWN_WARNING = "[DEPRECATION WARNING]: Using a mapping for `action` is deprecated."


def test_the_role_reports_once_in_someone_elses_play(ansible):
    folder = ansible.folder / "night run"
    leave(folder, "live", result(changes=[change("a"), change("b")]))
    leave(folder, "dead", result(failure=f"Refused \x1b[2J{MARKUP}"))
    names = "{{ query('ansible.builtin.varnames', '.') }}"
    tasks = [
        {"ansible.builtin.set_fact": {"before": names}},
        ROLE,
        {"ansible.builtin.set_fact": {"after": names}},
        {
            "ansible.builtin.assert": {
                "that": [
                    "after | difference(before) | sort == ['_fleetkeep_report', 'before']",
                    "_fleetkeep_report.failed_clusters == ['dead']",
                    "_fleetkeep_report.not_reached == ['later']",
                    "'7 * 191' in _fleetkeep_report.table",
                    "_fleetkeep_report is not changed",
                ],
            }
        },
    ]
    with Webhook() as webhook:
        secret = ansible.write("secret.yml", {"fleetkeep_webhook_url": webhook.url})
        done = ansible.play(
            tasks,
            *("-i", "live,dead,", "--check", "-vvv", "-e", f"@{secret}"),
            env={"ANSIBLE_SHOW_CUSTOM_STATS": "true", "ANSIBLE_DISPLAY_ARGS_TO_STDOUT": "true"},
            hosts="all",
            connection="local",
            vars={
                "fleetkeep_report_dir": "{{ playbook_dir }}/night run",
                "fleetkeep_report_clusters": "{{ ansible_play_hosts_all }}",
                "fleetkeep_report_not_reached": ["later"],
            },
        )
    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout.replace(CORES_OWN_WARNING, "")
    assert len(re.findall(r"^live +ok +2 +2 +0 +0 +https://k8s.example.com +-$", done.stdout, re.MULTILINE)) == 1
    assert f"\nReport: {folder}/report.html\n" in done.stdout
    assert f"Refused [2J{MARKUP}\n" in done.stdout

    stats = json.loads(done.stdout.partition("RUN:")[2])
    assert stats["fleetkeep_last_report_dir"] == str(folder)
    assert {host: (each["status"], each["changes"]) for host, each in stats["fleetkeep"].items()} == {
        "dead": ("failed", 0),
        "later": ("not_reached", 0),
        "live": ("ok", 2),
    }

    ((path, message),) = webhook.posts
    assert path == f"/services/{Webhook.SECRET}"
    assert "Would make 2 changes on 1 of 3 clusters; 1 cluster failed" in message["text"]
    assert "s3cr3t" not in done.stdout + "".join((folder / name).read_text() for name in FILES)


def test_a_failing_webhook_warns_and_keeps_its_secret_and_the_files(ansible):
    leave(ansible.folder / "out", "a", result())
    with Webhook(500) as webhook:
        options = {"report_dir": "out", "webhook_url": "{{ lookup('ansible.builtin.env', 'HOOK') }}"}
        outcome = ansible.task("report", options, "-vvv", env={"HOOK": webhook.url})
    assert (outcome["failed"], outcome["webhook"]) == (False, "failed")
    assert outcome["files"] == [str(ansible.folder / "out" / name) for name in FILES]
    assert all((ansible.folder / "out" / name).stat().st_size for name in FILES)
    assert "not posted to the webhook: it answered 500" in " ".join(outcome["output"].split())
    assert "s3cr3t" not in json.dumps(outcome)


def test_a_vaulted_webhook_and_a_registered_failure_arrive_as_they_are(ansible):
    ansible.write("password", "made-up")
    ansible.write("message", MARKUP)
    vault = ("--vault-password-file", "password")
    with Webhook() as webhook:
        ansible.run("ansible-vault", "encrypt_string", *vault, "-n", "hook", "--output", "vault.yml", webhook.url)
        done = ansible.play(
            [{"ansible.builtin.command": "cat message", "register": "said"}, ROLE],
            *(*vault, "-e", "@vault.yml", "-vvv"),
            vars={
                "fleetkeep_report_webhook_url": "{{ hook }}",
                "fleetkeep_report_failures": {"a": "{{ said.stdout }}"},
            },
        )
    assert done.returncode == 0, done.stdout
    assert len(webhook.posts) == 1
    assert "s3cr3t" not in done.stdout
    (report,) = ansible.folder.glob("fleetkeep-reports/2*/report.json")
    assert json.loads(report.read_text())["clusters"][0]["failure"] == MARKUP


def test_a_report_that_cannot_be_merged_fails_the_task_and_writes_nothing(ansible):
    ansible.write("slice/report.json", '{"format": "fleetkeep.report", "version": 9}')
    outcome = ansible.task("report", {"report_dir": "out", "merge": ["slice"]})
    assert outcome["failed"]
    assert "format version 9" in outcome["msg"]
    assert not (ansible.folder / "out").exists()
