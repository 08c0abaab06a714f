"""The playbook `validate`, and the same checks in the other playbooks."""

import re

from tests.support.ansible import one_line
from tests.support.audit import audited

POLICY = {
    "fleetkeep_job_reaper_default_ttl": "7 dais",
    "fleetkeep_job_reaper_keep_last": "some",
    "fleetkeep_job_reaper_rules": [{"name": "ci", "nmes": ["a"]}, {"name": "b", "ttl": "3600"}],
    "fleetkeep_resource_reaper_rules": [{"name": "c", "kinds": ["pods"], "ttl": "1h", "where": "a == 'x' || 'y'"}],
    "fleetkeep_driver_pdb_max_protection": "{{ no_such_variable }}",
    "fleetkeep_notise": "1 day",
    "fleetkeep_namespaces": None,
    "fleetkeep_defaults": {"deadline": 5},
}
MISTAKES = [
    "fleetkeep_job_reaper_default_ttl: `default_ttl` '7 dais' has the unknown unit",
    "`fleetkeep_job_reaper_keep_last` must be a whole number",
    "fleetkeep_job_reaper_rules: In `rules`, 'ci': there is no key `nmes`. Did you mean `names`?",
    "fleetkeep_job_reaper_rules: In `rules`, 'b': `ttl` '3600' has no unit",
    "fleetkeep_resource_reaper_rules: In `rules`, 'c': `where` has 'y' alone beside ||",
    "`fleetkeep_driver_pdb_max_protection` cannot be templated",
    "`fleetkeep_notise` is not a variable of fleetkeep. Did you mean `fleetkeep_notice`?",
    "`fleetkeep_namespaces` is set, but empty",
    "Write in its place: fleetkeep_deadline: 5",
]


def validate(ansible, policy, *flags, env=None):
    return ansible.run(
        "ansible-playbook", "fleetkeep.k8s.validate", f"-e@{ansible.write('policy.yml', policy)}", *flags, env=env
    )


def test_every_mistake_is_listed_once_with_its_variable(ansible):
    others = {
        "fleetkeep_workload_reaper_min_age": "soon",
        "fleetkeep_report_retention": "2 hours",
        "fleetkeep_max_fail_percentage": 150,
        "fleetkeep_preview": "perhaps",
        "fleetkeep_restore_keep_for": "7",
    }
    done = validate(ansible, {**POLICY, **others})

    lines = re.findall(r"^\[localhost\] (.*)", done.stdout, re.MULTILINE)
    assert (done.returncode, len(lines)) == (2, len(MISTAKES) + len(others)), done.stdout
    assert [wanted for wanted in (*MISTAKES, *others) if sum(wanted in line for line in lines) != 1] == []


def test_each_host_is_checked_with_no_request_no_credential_and_no_file(ansible, cluster):
    hosts = {
        "eu": {"fleetkeep_kubeconfig": "nowhere", "fleetkeep_notice_webhook_url": "{{ vault_absent }}"},
        "us": {"fleetkeep_kubeconfig": cluster.kubeconfig, "fleetkeep_notice": "0"},
        "unnamed": {"fleetkeep_context": "{{ lookup('ansible.builtin.env', 'ABSENT') }}"},
    }
    inventory = ansible.write("hosts.yml", {"all": {"hosts": hosts, "vars": {"fleetkeep_notice": "3 days"}}})
    policy = {"fleetkeep_resource_reaper_rules": [{"name": "a", "kinds": "configmaps", "unused": True, "ttl": "9d"}]}

    with audited(cluster) as requests:
        done, as_a_preview = (
            validate(ansible, policy, "-i", inventory),
            validate(ansible, policy, "-i", inventory, "--check"),
        )

    assert (done.returncode, as_a_preview.returncode, requests) == (2, 0, []), done.stdout
    assert "[us] fleetkeep_resource_reaper_rules: In `rules`, 'a': `unused` needs a `notice`" in done.stdout
    assert sorted(
        re.findall(r"settings of (\w+) are valid. `cleanup` runs: job_reaper, resource_reaper,", done.stdout)
    ) == ["eu", "unnamed"]
    assert sorted(path.name for path in ansible.folder.iterdir()) == ["hosts.yml", "policy.yml"]


def test_cleanup_makes_the_same_checks_before_it_connects(fleet, cluster):
    policy = {name.removeprefix("fleetkeep_"): value for name, value in POLICY.items()}
    with audited(cluster) as requests:
        done = fleet.run(env={"KUBECONFIG": cluster.kubeconfig}, **policy)

    assert (done.returncode, requests) == (2, [])
    assert [mistake for mistake in MISTAKES if mistake not in one_line(fleet.report()["localhost"]["failure"])] == []
