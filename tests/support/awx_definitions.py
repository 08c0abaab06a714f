"""What deploy/awx/configure.yml asks of AWX, and whether the awx.awx modules document that."""

import ast
import json
import shutil
import sysconfig
from pathlib import Path

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from tools.collection import ROOT

MODULES = Path(sysconfig.get_path("purelib"), "ansible_collections/awx/awx/plugins/modules")
REQUIRED = {"fleetkeep_awx_scm_url": "https://git.invalid/fleetkeep.git", "fleetkeep_awx_image": "registry.invalid/ee"}


def configure(ansible, **settings):
    """Run the playbook with the modules replaced by a recorder. Returns the run, and each call's module and options."""
    actions = ansible.folder / "recorder/ansible_collections/awx/awx/plugins/action"
    actions.mkdir(parents=True, exist_ok=True)
    for module in MODULES.glob("[a-z]*.py"):
        shutil.copy(Path(__file__).with_name("awx_recorder.py"), actions / module.name)
    calls = ansible.write("calls.jsonl", "")
    done = ansible.run(
        "ansible-playbook",
        ROOT / "deploy/awx/configure.yml",
        f"--extra-vars=@{ansible.write('settings.yml', {**REQUIRED, **settings})}",
        env={"ANSIBLE_COLLECTIONS_PATH": ansible.folder / "recorder", "AWX_CALLS": calls},
    )
    return done, [json.loads(line) for line in calls.read_text().splitlines()]


def undocumented(module, options):
    """What is wrong with the options, by the module's DOCUMENTATION."""
    (text,) = (
        node.value.value
        for node in ast.parse((MODULES / f"{module}.py").read_text()).body
        if isinstance(node, ast.Assign) and node.targets[0].id == "DOCUMENTATION"
    )
    return ArgumentSpecValidator(_spec(yaml.safe_load(text)["options"])).validate(options).error_messages


def _spec(documented):
    return {
        name: {
            **{key: option[key] for key in ("type", "elements", "choices", "required") if key in option},
            **({"options": _spec(option["suboptions"])} if "suboptions" in option else {}),
        }
        for name, option in documented.items()
    }
