import json
import re
import socket
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "fixtures/kubeconfigs"
EKS = "eks_111122223333_eu-west-1_prod"


def inventory(ansible, name="fleet", **options):
    return ansible.write(f"{name}.kubeconfig.yml", {"plugin": "fleetkeep.k8s.kubeconfig", **options})


def kubeconfig(context, server="https://k8s.example.com", **user):
    return {
        "clusters": [{"name": "c", "cluster": {"server": server}}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": context, "context": {"cluster": "c", "user": "u"}}],
    }


@pytest.mark.private_parts
def test_hosts_are_grouped_with_no_contact_and_no_credential(ansible):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        login = {"command": "touch", "args": [ansible.folder / "logged-in"]}
        ansible.write("local", kubeconfig("local", f"https://127.0.0.1:{listener.getsockname()[1]}", exec=login))
        path = inventory(
            ansible,
            kubeconfigs=[SAMPLES / "*.yaml", "local"],
            compose={"tier": "'gold' if 'prod' in fleetkeep_context else 'tin'"},
            groups={"precious": "tier == 'gold'"},
            keyed_groups=[{"key": "kubeconfig_provider", "prefix": "provider"}],
            strict=True,
        )
        done = ansible.run("ansible-inventory", "-i", path, "--list", "--output", "list.json", "-vvv")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    text = (ansible.folder / "list.json").read_text()
    listed = json.loads(text)
    assert listed["precious"]["hosts"] == listed["provider_eks"]["hosts"] == [EKS]
    assert len(listed["_meta"]["hostvars"]) == 6
    assert not (ansible.folder / "logged-in").exists()
    assert not re.search("SECRET|U0VDUkVU|WARNING", text + done.stdout)


@pytest.mark.private_parts
def test_a_play_can_be_limited_to_a_host_and_gets_its_text_untemplated(ansible):
    ansible.write("{{ 7 * 191 }}.yaml", kubeconfig("x{{ 7 * 191 }}"))
    path = inventory(ansible, kubeconfigs=["*.yaml", SAMPLES / "*.yaml"], compose={"copy": "fleetkeep_context"})
    seen = "{{ [fleetkeep_context, copy, fleetkeep_kubeconfig, ansible_python_interpreter] | to_json }}"
    save = {"ansible.builtin.copy": {"content": seen, "dest": "seen-{{ inventory_hostname }}", "mode": "0600"}}
    done = ansible.play([save], "-i", path, "--limit", f"{EKS},x_7_191", hosts="all")
    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout
    assert sorted(file.name for file in ansible.folder.glob("seen-*")) == [f"seen-{EKS}", "seen-x_7_191"]
    *texts, python = json.loads((ansible.folder / "seen-x_7_191").read_text())
    assert texts == ["x{{ 7 * 191 }}", "x{{ 7 * 191 }}", str(ansible.folder / "{{ 7 * 191 }}.yaml")]
    assert Path(python).parent.samefile(Path(sys.executable).parent)


def test_a_source_that_fails_says_why_and_adds_no_host(ansible):
    ansible.write("other", kubeconfig("shop"))
    sources = [
        inventory(ansible, "good", kubeconfigs=SAMPLES / "aks.yaml"),
        inventory(ansible, "clash", kubeconfigs=["other", SAMPLES / "kind.yaml"]),
        inventory(ansible, "typo", kubeconfigs=[SAMPLES / "eks.yaml", "nope*"]),
        inventory(ansible, "strict", kubeconfigs=SAMPLES / "gke.yaml", compose={"a": "unheard_of"}, strict=True),
    ]
    done = ansible.run("ansible-inventory", "--list", "--output", "list.json", *(f"-i{path}" for path in sources))
    said = " ".join(done.stdout.split())
    assert "Another inventory source has a host shop" in said
    assert "'nope*', but no file matches" in said
    assert "unheard_of" in said
    hosts = json.loads((ansible.folder / "list.json").read_text())["_meta"]["hostvars"]
    assert list(hosts) == ["shop"]
    assert "aks.yaml" in str(hosts["shop"]["fleetkeep_kubeconfig"])
