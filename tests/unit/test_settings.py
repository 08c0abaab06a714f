"""The resolver: which source wins, and what becomes of each restraint that is empty, misspelt or overridden."""

import json

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.options import RESTRAINTS
from plugins.plugin_utils._task import variable_names
from plugins.plugin_utils._task.catalog import all_cleanups, cleanup_named
from plugins.plugin_utils._task.settings import Resolver
from plugins.plugin_utils._task.sources import Called
from tests.support.plain_task import plain_task
from tools.release import role_specs

OURS, GROUP = "fleetkeep.k8s.job_reaper", "group/fleetkeep.k8s.all"
EVERY_RESTRAINT = [(name, option) for name, one in all_cleanups().items() for option in (*RESTRAINTS, *one.restraints)]
NEVER_EMPTY = (
    "approved_plan",
    "cluster_uid",
    "protected_namespaces",
    "pod_config",
    "rules",
    "notice",
    "notice_webhook_url",
    "honor",
    "exclude_kinds",
    "janitor_rules_file",
)
SAMPLES = {"max_changes": 7, "max_qps": 7.0, "deadline": 7.0, "keep_last": 7, "enabled": False, "sync": False}
SAMPLES.update(
    {
        "children": ["Service"],
        "min_age": "7 days",
        "approved_plan": "/seven",
        "rules": [{"name": "7"}],
        "honor": ["kyverno"],
    }
)


def prefixed(variables):
    return {f"fleetkeep_{name}": value for name, value in variables.items()}


def of_role(module="job_reaper", module_defaults=None, **variables):
    variables = {"undo_journal": "/journal", **variables}
    resolver = Resolver(plain_task({}, prefixed(variables), module_defaults=module_defaults), Called.AS_ROLE)
    resolver.check_variables(module)
    return resolver.settings(cleanup_named(module))


def of_task(options, module_defaults=None, **variables):
    task = plain_task(options, prefixed(variables), module_defaults=module_defaults)
    return Resolver(task, Called.AS_TASK).settings(cleanup_named("job_reaper"))


def is_never_empty(module, option):
    return option in NEVER_EMPTY or (option in ("kinds", "names") and module.endswith(("_reaper", "restore")))


def sample(module, option):
    is_list = cleanup_named(module).argument_spec()[option].get("type") == "list"
    return SAMPLES.get(option, ["seven"] if is_list else "seven")


def test_in_a_role_each_source_wins_over_those_after_it():
    variables = {
        "job_reaper_concurrency": "1",
        "job_reaper": {"concurrency": 2},
        "concurrency": 3,
        "defaults": "concurrency: 4",
    }
    defaults = {OURS: {"concurrency": 5}, GROUP: {"concurrency": 6}}
    seen = []
    for sources in (variables, defaults):
        for name in list(sources):
            seen.append(tuple(of_role(module_defaults=defaults, **variables).caller.settings["concurrency"].values()))
            del sources[name]

    assert seen == [
        (1, "fleetkeep_job_reaper_concurrency"),
        (2, "fleetkeep_job_reaper"),
        (3, "fleetkeep_concurrency"),
        (4, "fleetkeep_defaults"),
        (5, f"module_defaults for {OURS}"),
        (6, f"module_defaults for {GROUP}"),
    ]


def test_a_task_reads_the_shared_variables_and_not_those_of_roles():
    variables = {"explain": True, "events": True, "job_reaper_keep_last": 1, "defaults": {"deadline": 1}}

    assert of_task({"events": False, "concurrency": 16}, **variables).caller.settings == {
        "explain": {"value": True, "source": "fleetkeep_explain"}
    }


@pytest.mark.parametrize(
    ("variables", "cap"),
    [
        ({"max_changes": 2, "job_reaper": {"max_changes": 500}}, 2),
        ({"max_changes": "500", "job_reaper_max_changes": " 20"}, 20),
        ({"max_changes": 2, "job_reaper_max_changes": -1}, 2),
        ({"max_changes": -1, "job_reaper_max_changes": -1}, -1),
        ({"max_changes": 9, "module_defaults": {OURS: {"max_changes": 3}}}, 3),
        ({"max_changes": 5000}, 5000),
    ],
)
def test_fleetkeep_max_changes_is_a_ceiling(variables, cap):
    assert of_role(**variables).options["max_changes"] == cap


def test_protections_add_up_from_every_source():
    settings = of_role(
        job_reaper_protected_namespaces=["a"],
        job_reaper={"protected_namespaces": []},
        protected_namespaces="b, c",
        protected_namespaces_finance=["d-*"],
        defaults={"protected_namespaces": ["e"]},
        module_defaults={GROUP: {"protected_namespaces": ["f"]}},
    )

    assert sorted(settings.options["protected_namespaces"]) == ["a", "b", "c", "d-*", "e", "f"]


def test_settings_hold_no_credential():
    secrets = dict.fromkeys(("api_key", "username", "password"), "SECRET")
    secrets.update(
        host="https://me:SECRET@a.invalid", proxy="me:SECRET@b.invalid", proxy_headers={"basic_auth": "SECRET"}
    )

    for options in (secrets, {"kubeconfig": {"users": ["SECRET"]}}):
        shown = of_task(options).caller.settings
        assert len(shown) == len(options)
        assert "SECRET" not in json.dumps(shown)


@pytest.mark.parametrize("empty", ["", " ", None, [None], [""]], ids=repr)
def test_no_restraint_may_be_empty_in_a_flat_variable(empty):
    for module, option in EVERY_RESTRAINT:
        if (module, option, empty) == ("notebook_ownerref", "namespace_selector", ""):
            continue  # that is how to ask for every namespace
        for name in (f"{module}_{option}", *([option] if option in variable_names.SHARED else [])):
            with pytest.raises(Failure, match=f"fleetkeep_{name}` is set, but empty|takes text"):
                of_role(module, **{name: empty})


@pytest.mark.parametrize("empty", ["", None], ids=repr)
def test_in_a_mapping_an_empty_restraint_fails_or_leaves_the_weaker_one_or_selects_nothing(empty):
    for module, option in EVERY_RESTRAINT:
        variables = {module: {option: empty}, "defaults": {option: sample(module, option)}}
        if is_never_empty(module, option):
            with pytest.raises(Failure, match="is set, but empty"):
                of_role(module, **variables)
        elif empty == "" and option == "namespace_selector":
            assert {"option": option, "value": "seven", "source": "fleetkeep_defaults"} in of_role(
                module, **variables
            ).caller.replaced
        elif empty == "" and option in ("namespaces", "kinds", "name"):
            assert of_role(module, **variables).options[option] in ([], [""])
        else:
            assert of_role(module, **variables).options[option] == sample(module, option), (module, option)


def test_in_a_mapping_a_null_restraint_that_nothing_replaces_warns():
    for module, option in EVERY_RESTRAINT:
        if not is_never_empty(module, option):
            (warning,) = of_role(module, **{module: {option: None}}).caller.warnings
            assert warning.startswith(f"`{option}` in fleetkeep_{module} is set, but empty")


def test_a_lost_item_of_an_exclusion_does_not_pass_unnoticed():
    with pytest.raises(Failure, match="has an empty item"):
        of_role(exclude_namespaces=["a", ""])
    assert "has an empty item" in of_task({"exclude_namespaces": ["a", None]}).caller.warnings[0]
    assert of_task({"exclude_namespaces": [""]}).options["exclude_namespaces"] == ["kube-system"]


def slips_of(word):
    middle = len(word) // 2
    return {word[:middle] + word[middle + 1 :], word[:middle] + word[middle] + word[middle:], word.upper()}


def test_every_misspelt_restraint_fails_with_the_name_that_was_meant():
    cases = [(module, f"{module}_", option) for module, option in EVERY_RESTRAINT if len(option) > 4]
    of_the_run = ("preview", "approved_dir", "target", "serial", "max_fail_percentage", "protected_namespaces")
    cases += [("job_reaper", "", name) for name in (*variable_names.SHARED, *of_the_run, "defaults") if len(name) > 4]
    for module, start, word in cases:
        for slip in slips_of(word):
            with pytest.raises(Failure, match=f"Did you mean `fleetkeep_{start}{word}`"):
                of_role(module, **{start + slip: "1"})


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
        ({"namespace": "etl", "job_reaper": {"namespaces": ["etl"]}}, []),
        ({"namespace": "etl", "driver_pdb_namespaces": "etl"}, []),
        ({"namespace": "etl", "defaults": {"namespaces": ["{{ fleetkeep_namespace }}-prod"]}}, []),
        ({"namespace": "etl", "namespaces": ["other"]}, ["namespace"]),
        (
            {"workspacekind_sts_metadata_enabled": True, "version": "1.0.0"},
            ["workspacekind_sts_metadata_enabled", "version"],
        ),
        ({"driver_pdb_protec": "all"}, ["driver_pdb_protec"]),
        ({"awx_image": "a", "last_report_dir": "b", "my_result": {}, "dry_run": "false"}, ["dry_run"]),
    ],
)
def test_peoples_own_variables_keep_working(variables, warned):
    known = plain_task({}, prefixed(variables)).variables

    warnings = variable_names.check(known, {}, strict_for=["job_reaper"], preview=False)

    assert [warning.split("`")[1] for warning in warnings] == [f"fleetkeep_{name}" for name in warned]


def test_the_roles_argument_specs_are_current():
    assert [path for path, text in role_specs.specs().items() if path.read_text() != text] == [], "Run: make specs"


@pytest.mark.parametrize(
    ("module", "variables", "runs"),
    [
        ("workload_reaper", {"workload_reaper": {"min_age": "1h"}}, False),
        ("workload_reaper", {"workload_reaper": {"default_ttl": "1h"}}, True),
        ("resource_reaper", {"resource_reaper": {"max_changes": 5}, "notice": "1d"}, False),
        ("resource_reaper", {"resource_reaper_kinds": ["configmaps"]}, True),
        ("workspacekind_sts_metadata", {"workspacekind_sts_metadata": {"sync": False}}, True),
    ],
)
def test_a_restraint_alone_does_not_switch_a_reaper_on(module, variables, runs):
    resolver = Resolver(plain_task({}, prefixed(variables)), Called.BY_PLAYBOOK)

    assert resolver.is_configured(cleanup_named(module)) is runs
