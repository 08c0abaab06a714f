"""The resolver: which source wins, and what becomes of each restraint that is empty, misspelt or overridden."""

import json

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._options.table import CLUSTER_MODULES, SHARED
from plugins.plugin_utils._task import variable_names
from plugins.plugin_utils._task.catalog import cleanup_named
from plugins.plugin_utils._task.settings import Resolver
from plugins.plugin_utils._task.sources import Called
from tests.support.plain_task import plain_task
from tools.release.specs import specs

OURS, GROUP = "fleetkeep.k8s.job_reaper", "group/fleetkeep.k8s.all"
EVERY_RESTRAINT = [(module, name) for module, rows in CLUSTER_MODULES.items() for name in rows if rows[name].restraint]


def prefixed(variables):
    return {f"fleetkeep_{name}": value for name, value in variables.items()}


def of_role(module="job_reaper", module_defaults=None, **variables):
    variables = {"undo_journal": "/journal", **variables}
    resolver = Resolver(plain_task({}, prefixed(variables), module_defaults=module_defaults), Called.AS_ROLE)
    resolver.check_variables(module)
    return resolver.settings(cleanup_named(module))


def of_task(options, module_defaults=None, module="job_reaper", **variables):
    resolver = Resolver(plain_task(options, prefixed(variables), module_defaults=module_defaults), Called.AS_TASK)
    resolver.check_variables(module)
    return resolver.settings(cleanup_named(module))


def test_in_a_role_each_source_wins_over_those_after_it():
    variables = {"job_reaper_concurrency": "1", "concurrency": 2}
    defaults = {OURS: {"concurrency": 3}, GROUP: {"concurrency": 4}}
    seen = []
    for sources in (variables, defaults):
        for name in list(sources):
            seen.append(tuple(of_role(module_defaults=defaults, **variables).caller.settings["concurrency"].values()))
            del sources[name]
    assert seen == [
        (1, "fleetkeep_job_reaper_concurrency"),
        (2, "fleetkeep_concurrency"),
        (3, f"module_defaults for {OURS}"),
        (4, f"module_defaults for {GROUP}"),
    ]


@pytest.mark.parametrize(
    ("options", "variables", "expected"),
    [
        ({"events": False}, {"explain": True, "events": True}, {"explain": True, "events": False}),
        (
            {},
            {"job_reaper_default_ttl": "1h", "job_reaper_include_owned": True},
            {"default_ttl": None, "include_owned": False},
        ),
        ({}, {"job_reaper_notice": "3 days"}, {"notice": "3 days"}),
        ({"notice": "1 day"}, {"job_reaper_notice": "3 days"}, {"notice": "3 days"}),
        ({"notice": "1 month"}, {"job_reaper_notice": "3 days"}, {"notice": "1 month"}),
        ({}, {"notice": "1 week", "job_reaper_notice": "0"}, {"notice": "1 week"}),
        (
            {"protected_namespaces": ["a"]},
            {"job_reaper_protected_namespaces": "b"},
            {"protected_namespaces": ["a", "b"]},
        ),
        ({}, {"job_reaper_exclude_namespaces": ["a"]}, {"exclude_namespaces": ["a"]}),
        ({}, {"job_reaper_keep_last": 3, "job_reaper_min_age": "0"}, {"keep_last": 3, "min_age": "5 minutes"}),
        ({}, {"job_reaper_max_changes": 5}, {"max_changes": 5}),
        ({}, {"job_reaper_max_changes": -1}, {"max_changes": None}),
        ({}, {"job_reaper_namespaces": ["a"]}, {"namespaces": ["a"]}),
        ({"namespaces": ["b"]}, {"job_reaper_namespaces": ["a"]}, {"namespaces": ["b"]}),
    ],
)
def test_a_task_reads_shared_variables_and_is_only_held_back_by_its_modules(options, variables, expected):
    resolved = of_task(options, **variables).options
    assert {name: resolved[name] for name in expected} == expected


@pytest.mark.parametrize(
    "variables", [{"namespaces": ["a", "b"], "job_reaper_namespaces": ["a"]}, {"job_reaper_context": "a"}]
)
def test_a_modules_variable_that_a_task_can_neither_follow_nor_ignore_fails(variables):
    with pytest.raises(Failure, match="is for roles and playbooks, and differs from what this task would use"):
        of_task({}, **variables)


@pytest.mark.parametrize(
    ("variables", "cap"),
    [
        ({"max_changes": 2, "job_reaper_max_changes": 500}, 2),
        ({"max_changes": "500", "job_reaper_max_changes": " 20"}, 20),
        ({"max_changes": 2, "job_reaper_max_changes": -1}, 2),
        ({"max_changes": -1, "job_reaper_max_changes": -1}, -1),
        ({"max_changes": 9, "module_defaults": {OURS: {"max_changes": 3}}}, 3),
        ({"max_changes": 5000}, 5000),
    ],
)
def test_fleetkeep_max_changes_is_a_ceiling(variables, cap):
    assert of_role(**variables).options["max_changes"] == cap


def test_protections_and_exclusions_add_up_from_every_source():
    for name in ("protected_namespaces", "exclude_namespaces"):
        variables = {f"job_reaper_{name}": ["a"], name: "b, c", "protected_namespaces_finance": []}
        settings = of_role(**variables, module_defaults={OURS: {name: []}, GROUP: {name: ["d-*"]}})
        assert sorted(settings.options[name]) == ["a", "b", "c", "d-*"]
    assert of_role(protected_namespaces_finance=["e"]).options["protected_namespaces"] == ["e"]


def test_settings_hold_no_credential():
    secrets = dict.fromkeys(("api_key", "username", "password"), "SECRET")
    secrets.update(
        host="https://me:SECRET@a.invalid", proxy="me:SECRET@b.invalid", proxy_headers={"basic_auth": "SECRET"}
    )

    for options in (secrets, {"kubeconfig": {"users": ["SECRET"]}}):
        shown = of_task(options).caller.settings
        assert len(shown) == len(options)
        assert "SECRET" not in json.dumps(shown)


@pytest.mark.parametrize("empty", ["", " ", ",", None, [None], [""]], ids=repr)
def test_no_restraint_may_be_empty_anywhere(empty):
    assert len(EVERY_RESTRAINT) > 120
    for module, option in EVERY_RESTRAINT:
        if (module, option, empty) == ("notebook_ownerref", "namespace_selector", ""):
            continue  # that is how to ask for every namespace
        for name in (f"{module}_{option}", *([option] if CLUSTER_MODULES[module][option].shared else [])):
            with pytest.raises(Failure, match=f"fleetkeep_{name}` is set, but empty"):
                of_role(module, **{name: empty})
        with pytest.raises(Failure, match=f"`{option}` in the task is set, but empty.*`omit`"):
            of_task({option: empty}, module=module)
        with pytest.raises(Failure, match=f"`{option}` in module_defaults for {GROUP} is set, but empty"):
            of_role(module, {GROUP: {option: empty}})


def test_a_list_may_hold_nothing_but_no_lost_item():
    with pytest.raises(Failure, match=r"has an empty item.*`\[\]`"):
        of_task({"exclude_namespaces": ["a", None]})
    assert of_task({"namespaces": []}).options["namespaces"] == []
    assert of_task({"namespace_selector": ""}, module="notebook_ownerref").options["namespace_selector"] == ""


@pytest.mark.parametrize(
    ("variables", "lost"),
    [
        ({"kubeconfig": "/k", "context": ""}, "fleetkeep_context"),
        ({"kubeconfig": "/k", "job_reaper_context": None}, "fleetkeep_job_reaper_context"),
        ({"kubeconfig": " "}, "fleetkeep_kubeconfig"),
        ({"host": ""}, "fleetkeep_host"),
    ],
)
def test_an_empty_name_of_a_cluster_does_not_mean_the_current_one(variables, lost):
    with pytest.raises(Failure, match=f"`{lost}` is set, but empty"):
        of_role(**variables)
    assert of_role(**{**variables, "host": "https://a.invalid"}).options["context"] is None


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        (
            "job_reaper",
            {"default_ttl": "1 day", "keep_last": 3},
            'fleetkeep_job_reaper_default_ttl: "1 day"; fleetkeep_job_reaper_keep_last: 3',
        ),
        ("job_reaper", "{keep_last: 3}", "fleetkeep_job_reaper_keep_last: 3"),
        (
            "defaults",
            {"in_cluster": True, "verify_ssl": False},
            "fleetkeep_in_cluster: true; fleetkeep_validate_certs: false",
        ),
        ("defaults", {"keep_last": 1}, "fleetkeep_job_reaper_keep_last: 1; fleetkeep_workload_reaper_keep_last: 1"),
        ("defaults", {"api_key": "SECRET", "kubeconfig": {"a": "SECRET"}}, "fleetkeep_api_key: (its value)"),
        ("report", {"webhook_url": "SECRET"}, "fleetkeep_report_webhook_url: (its value)"),
        ("workspacekind_sts_metadata", {"name": "a"}, "fleetkeep_workspacekind_sts_metadata_sync: true"),
        ("driver_pdb", None, "Remove it, and write fleetkeep_driver_pdb_<option>"),
    ],
)
def test_a_removed_mapping_fails_and_says_what_to_write(name, value, advice):
    for resolved in (of_role, lambda **variables: of_task({}, **variables)):
        with pytest.raises(Failure, match=f"The mapping `fleetkeep_{name}` was removed") as failure:
            resolved(**{name: value})
        assert advice in str(failure.value)
        assert "SECRET" not in str(failure.value)


def test_no_option_that_widens_a_run_is_shared():
    widening = ("default_ttl", "include_", "delete_", "rules", "kinds", "force", "release_", "min_age", "unfinished")
    assert [name for name in SHARED if name.startswith(widening)] == []


def slips_of(word):
    middle = len(word) // 2
    return {word[:middle] + word[middle + 1 :], word[:middle] + word[middle] + word[middle:], word.upper()}


def test_every_misspelt_restraint_fails_with_the_name_that_was_meant():
    cases = [(module, f"{module}_", option) for module, option in EVERY_RESTRAINT if len(option) > 4]
    cases += [("job_reaper", "", name) for name in SHARED if len(name) > 4]
    for module, start, word in cases:
        for slip in slips_of(word):
            with pytest.raises(Failure, match=f"Did you mean `fleetkeep_{start}{word}`"):
                of_role(module, **{start + slip: "1"})
    for slip in ("preveiw", "notise", "protected_namespace"):
        with pytest.raises(Failure, match="Did you mean"):
            of_task({}, **{slip: "1"})


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("fleetkep_preview", "fleetkeep_preview"),
        ("fleet_keep_preview", "fleetkeep_preview"),
        ("FLEETKEEP_PREVIEW", "fleetkeep_preview"),
        ("fleetkeep_job_repaer_keep_last", "fleetkeep_job_reaper_keep_last"),
        ("fleetkeep_jobreaper_keep_last", "fleetkeep_job_reaper_keep_last"),
        ("fleetkeep_protected_namespace_finance", "fleetkeep_protected_namespaces_finance"),
        ("fleetkeep_namespace_selector", "fleetkeep_job_reaper_namespace_selector"),
        ("fleetkeep_keep_last", "fleetkeep_job_reaper_keep_last"),
    ],
)
def test_other_near_misses(name, meant):
    variables = {name: True, "fleetkeep_explain": True, "fleetkeep_protected_namespaces": ["a"]}

    with pytest.raises(Failure, match=f"Did you mean `{meant}`"):
        Resolver(plain_task({}, variables), Called.AS_ROLE).check_variables("job_reaper")


@pytest.mark.parametrize(
    ("variables", "warned"),
    [
        ({"namespace": "etl", "driver_pdb_namespaces": "etl"}, []),
        ({"namespace": "etl", "namespaces": ["{{ fleetkeep_namespace }}-prod"]}, []),
        (
            {"workspacekind_sts_metadata_enabled": True, "version": "1.0.0"},
            ["workspacekind_sts_metadata_enabled", "version"],
        ),
        ({"awx_image": "a", "last_report_dir": "b", "my_result": {}, "dry_run": "false"}, ["dry_run"]),
    ],
)
def test_peoples_own_variables_keep_working(variables, warned):
    task = plain_task({}, prefixed(variables))

    warnings = variable_names.check(task, task.variables, ["job_reaper"], preview=False)

    assert [warning.split("`")[1] for warning in warnings] == [f"fleetkeep_{name}" for name in warned]


def test_what_is_written_from_the_table_is_current():
    assert [path for path, text in specs().items() if path.read_text() != text] == [], "Run: make specs"


@pytest.mark.parametrize(
    ("module", "variables", "runs"),
    [
        ("workload_reaper", {"workload_reaper_min_age": "1h"}, False),
        ("workload_reaper", {"workload_reaper_default_ttl": "1h"}, True),
        ("resource_reaper", {"resource_reaper_max_changes": 5, "notice": "1d"}, False),
        ("resource_reaper", {"resource_reaper_kinds": ["configmaps"]}, True),
        ("workspacekind_sts_metadata", {"workspacekind_sts_metadata_sync": False}, True),
    ],
)
def test_a_restraint_alone_does_not_switch_a_reaper_on(module, variables, runs):
    resolver = Resolver(plain_task({}, prefixed(variables)), Called.BY_PLAYBOOK)

    assert resolver.is_configured(cleanup_named(module)) is runs
