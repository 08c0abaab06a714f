"""The manual agrees with the code."""

import ast
import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from plugins.module_utils._options.every_module import CONNECTION
from plugins.module_utils._options.table import CLUSTER_MODULES
from plugins.module_utils._policy.gitops import TOOLS
from plugins.module_utils._policy.kinds.stoppable import STOPPABLE
from plugins.module_utils._policy.kinds.workloads import KINDS
from tools.collection import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md"), ROOT / "tests/README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page, *link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    targets = [(page.name, page.parent / path if path else page, anchor) for page, path, anchor in links]

    assert len(targets) > 30
    assert [
        found for found in targets if not found[1].exists() or (found[2] and found[2] not in anchors(found[1]))
    ] == []


def test_every_test_that_the_index_names_exists():
    named = re.findall(r"`(test_\w+\.py)::(test_\w+)`", (ROOT / "tests/README.md").read_text())
    defined = {
        (path.name, name)
        for path in ROOT.glob("tests/*/test_*.py")
        for name in re.findall(r"def (test_\w+)", path.read_text())
    }

    assert len(named) > 20
    assert set(named) - defined == set()


def test_the_table_of_reasons_has_exactly_those_of_the_code():
    documented = set(re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/reasons.md").read_text(), re.MULTILINE))
    nodes = [
        node for path in ROOT.glob("plugins/module_utils/**/*.py") for node in ast.walk(ast.parse(path.read_text()))
    ]
    strings = {node.value for node in nodes if isinstance(node, ast.Constant)}
    decisions = (
        "Kept",
        "Attention",
        "Delete",
        "CascadedDelete",
        "Patch",
        "Create",
        "Notice",
        "Withdrawal",
        "Restoration",
    )
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") in decisions]
    given = {call.args[1].value for call in calls if len(call.args) > 1 and isinstance(call.args[1], ast.Constant)}

    assert len(given) > 40
    assert given - documented == set()
    assert documented - strings == set()


def test_the_manual_lists_every_shared_variable_and_deployment_tool():
    settings, deletions = ((ROOT / f"docs/{name}.md").read_text() for name in ("settings", "deletions"))
    listed = next(line for line in settings.splitlines() if line.startswith("The shared options are"))
    shared = {name for options in CLUSTER_MODULES.values() for name, option in options.items() if option.shared}
    assert set(re.findall(r"`(\w+)`", listed)) == shared - {option.name for option in CONNECTION}
    for tool in TOOLS:
        row = next(line for line in deletions.splitlines() if line.startswith(f"| {tool.name} |"))
        assert re.findall(r"`(.*?)`", row) == [*tool.keys, *tool.managers]


@pytest.mark.parametrize(("name", "kinds"), [("workload_reaper", KINDS), ("workload_stopper", STOPPABLE)])
def test_the_manual_and_the_module_name_every_kind_of_workload(name, kinds):
    page, module = ((ROOT / path).read_text() for path in (f"docs/{name}.md", f"plugins/modules/{name}.yml"))

    assert [kind.name for kind in kinds if f"`{kind.name}`" not in page or f"V({kind.name})" not in module] == []


SCHEMA = jsonschema.Draft7Validator(json.loads((ROOT / "docs/policy.schema.json").read_text()))


def test_every_policy_in_the_manual_and_the_fixtures_fits_the_schema():
    texts = [text for page in PAGES for text in re.findall(r"^ *```yaml\n(.*?)^ *```", page.read_text(), re.M | re.S)]
    files = (ROOT / "deploy/cronjob/settings.yml", *ROOT.glob("tests/fixtures/playbooks/**/*_vars/*.yml"))
    documents = [one for text in (*texts, *map(Path.read_text, files)) for one in yaml.safe_load_all(text)]
    policies = [one for one in documents if isinstance(one, dict) and any(key.startswith("fleetkeep_") for key in one)]
    policies = json.loads(json.dumps(policies, default=str))  # an editor takes a date for text
    SCHEMA.check_schema(SCHEMA.schema)
    assert len(policies) > 20
    assert [error.message for policy in policies for error in SCHEMA.iter_errors(policy)] == []


@pytest.mark.parametrize(
    "policy",
    [
        {"fleetkeep_notise": "1 day"},
        {"fleetkeep_namespaces": None},
        {"fleetkeep_max_changes": "many"},
        {"fleetkeep_over_limit": "ignore"},
        {"fleetkeep_job_reaper_rules": [{"name": "a", "nmes": ["b"]}]},
        {"fleetkeep_resource_reaper_rules": [{"name": "a", "ttl": "1h"}]},
    ],
)
def test_the_schema_refuses_a_slip(policy):
    assert not SCHEMA.is_valid(policy)
