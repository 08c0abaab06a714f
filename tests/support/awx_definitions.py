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
_ENDPOINTS = {
    "inventory": "inventories",
    **{name: f"{name}s" for name in ("inventory_source", "host", "group", "schedule")},
    **{name: f"{name}s" for name in ("job_template", "workflow_job_template")},
}


def configure(ansible, existing=None, **settings):
    """Run the playbook with the modules replaced by a recorder. Returns the run, and each call's module and options.

    `existing` is what AWX's API lists, by endpoint.
    """
    plugins = ansible.folder / "recorder/ansible_collections/awx/awx/plugins"
    for name in ("lookup/controller_api.py", *(f"action/{module.name}" for module in MODULES.glob("[a-z]*.py"))):
        (plugins / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("awx_recorder.py"), plugins / name)
    calls, lists = ansible.write("calls.jsonl", ""), ansible.write("lists.json", json.dumps(existing or {}))
    done = ansible.run(
        "ansible-playbook",
        ROOT / "deploy/awx/configure.yml",
        f"--extra-vars=@{ansible.write('settings.yml', {**REQUIRED, **settings})}",
        env={"ANSIBLE_COLLECTIONS_PATH": ansible.folder / "recorder", "AWX_CALLS": calls, "AWX_LISTS": lists},
    )
    return done, Calls(json.loads(line) for line in calls.read_text().splitlines())


class Calls(list):
    def all(self, module):
        """The objects that the calls leave. A later call changes only the options that it gives."""
        objects = {}
        for options in (options for name, options in self if name == module):
            key = options.get("name") or options.get("identifier") or options["role"]
            objects[key] = {**objects.get(key, {}), **options}
        return [obj for obj in objects.values() if obj.get("state") != "absent"]

    def one(self, module, name):
        (found,) = (options for options in self.all(module) if options["name"] == name)
        return found

    def removed(self):
        return [(module, options["name"]) for module, options in self if options.get("state") == "absent"]

    def as_listed(self, hosts_of_source=()):
        """What AWX's API lists after these calls. It gives variables as text."""
        lists = {"source/hosts": [{"name": name} for name in hosts_of_source]}
        for module, endpoint in _ENDPOINTS.items():
            lists[endpoint] = [dict(obj, related={"hosts": "source/hosts"}) for obj in self.all(module)]
            for obj in lists[endpoint]:
                obj.update({key: json.dumps(obj[key]) for key in ("variables", "extra_vars") if key in obj})
                obj.update({key: int(obj[key]) for key in ("forks", "timeout", "job_slice_count") if key in obj})
                obj["has_inventory_sources"] = False
                obj["summary_fields"] = {"credentials": [{"name": n, "kind": None} for n in obj.get("credentials", ())]}
                for link in (key for key in obj if key.startswith("notification_templates")):
                    obj["related"][link] = f"{obj['name']}/{link}"
                    lists[obj["related"][link]] = [{"name": name} for name in obj[link]]
        return lists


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
