"""Every way of logging in, against the real server."""

import base64
import json
import sys

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.ansible import both_ways
from tests.support.audit import audited
from tests.support.hooks import before_first_write
from tests.support.scenarios import SCENARIOS
from tests.support.tunnel import Tunnel
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.controlplane import free_port

_RBAC = "rbac.authorization.k8s.io"


@pytest.fixture
def users(cluster, keeper, ns):
    """Who the server takes a preview's requests to be from."""

    def seen(**options):
        with audited(cluster) as requests:
            result = keeper.run("job_reaper", check=True, **options)
        assert not result.get("failed"), result["msg"]
        return {request.user for request in requests}

    return seen


def make_admin(api, kind, name):
    link = {
        "subjects": [{"kind": kind, "name": name}],
        "roleRef": {"apiGroup": _RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
    }
    api.create(objects.manifest(f"{_RBAC}/v1", "ClusterRoleBinding", None, name, link))
    asked = {"user": name, "groups": [name], "resourceAttributes": {"verb": "list", "resource": "namespaces"}}
    wait_until(
        lambda: api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": asked})["status"][
            "allowed"
        ],
        "RBAC",
    )


def plugin(tmp_path, status):
    """A credential plugin, by a path relative to the kubeconfig. `status` is a Python expression."""
    script = tmp_path / "login"
    script.write_text(
        f"#!{sys.executable}\nimport json, os\n"
        "request = json.loads(os.environ['KUBERNETES_EXEC_INFO'])\n"
        f"open({str(tmp_path / 'calls')!r}, 'a').write('x')\n"
        f"print(json.dumps({{**request, 'status': {status}}}))\n"
    )
    script.chmod(0o700)
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": "./login",
            "env": [{"name": "WHO", "value": "me"}],
        }
    }


def saved(tmp_path, config):
    (tmp_path / "config").write_text(json.dumps(config))
    return tmp_path / "config"


def test_a_token_from_options_variables_and_a_mapping(cluster, users):
    direct = {"host": cluster.server, "api_key": cluster.token}
    variables = {"K8S_AUTH_HOST": cluster.server, "K8S_AUTH_API_KEY": cluster.token}

    assert users(kubeconfig=None, **direct, ca_cert=cluster.ca_cert) == {"fleetkeep"}
    assert users(kubeconfig=None, **direct, validate_certs="no") == {"fleetkeep"}
    assert users(kubeconfig=None, env={**variables, "K8S_AUTH_SSL_CA_CERT": str(cluster.ca_cert)}) == {"fleetkeep"}
    assert users(kubeconfig=None, env={**variables, "K8S_AUTH_VERIFY_SSL": "False"}) == {"fleetkeep"}
    assert users(kubeconfig=cluster.config()) == {"fleetkeep"}


def test_a_client_certificate_from_options_a_kubeconfig_and_a_plugin(api, cluster, users, prefix, tmp_path):
    name = f"{prefix}certified"
    certificate, key = cluster.authority.issue(name)
    make_admin(api, "User", name)
    inline = {"client-certificate-data": certificate, "client-key-data": key}
    printed = {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()}

    assert users(
        kubeconfig=None, host=cluster.server, ca_cert=cluster.ca_cert, client_cert=certificate, client_key=key
    ) == {name}
    assert users(
        kubeconfig=cluster.config(
            {field: base64.b64encode(path.read_bytes()).decode() for field, path in inline.items()}
        )
    ) == {name}
    assert users(kubeconfig=saved(tmp_path, cluster.config(plugin(tmp_path, repr(printed))))) == {name}


def test_a_kubeconfig_in_several_files(cluster, users, tmp_path):
    config = cluster.config()
    (tmp_path / "users").write_text(json.dumps({"users": config.pop("users")}))

    assert users(kubeconfig=None, env={"KUBECONFIG": f"{saved(tmp_path, config)}:{tmp_path / 'users'}"}) == {
        "fleetkeep"
    }


def test_an_oidc_auth_provider(api, cluster, users, tmp_path):
    token = json.loads(limited_user(cluster, [rule("list get", "namespaces"), rule("list", "jobs.batch")]).read_text())[
        "users"
    ][0]["user"]["token"]
    config = cluster.config({"auth-provider": {"name": "oidc", "config": {"id-token": token}}})

    assert all(user.startswith("system:serviceaccount:") for user in users(kubeconfig=saved(tmp_path, config)))


def test_impersonation_of_a_user_and_several_groups(api, cluster, keeper, users, prefix):
    make_admin(api, "Group", f"{prefix}operators")

    assert users(impersonate_user="zoë", impersonate_groups=["nobody", f"{prefix}operators"]) == {"zoë"}
    assert 'User "zoë" cannot list' in keeper.refusal("job_reaper", impersonate_user="zoë")
    assert 'User "as-written" cannot list' in keeper.refusal(
        "job_reaper", kubeconfig=cluster.config({"token": cluster.token, "as": "as-written"})
    )


def test_an_http_proxy_with_a_password_and_no_proxy(cluster, users):
    with Tunnel() as tunnel:
        assert users(proxy=f"http://me:p%40ss@127.0.0.1:{tunnel.port}") == {"fleetkeep"}

    assert set(tunnel.asked) == {(cluster.server.removeprefix("https://"), "me:p@ss")}
    assert users(proxy=f"http://127.0.0.1:{free_port()}", no_proxy="example.org,127.0.0.0/8") == {"fleetkeep"}


@both_ways
def test_what_a_credential_plugin_says_is_shown_and_never_stored(ansible, cluster, ns, keywords):
    """In the worker, the plugin goes on only once its device code has been read from the terminal."""
    printed = json.dumps({"status": {"token": cluster.token}})
    wait = "" if keywords else "until [ -e typed ]; do sleep 0.1; done; "
    script = f"printf 'Enter the code WXYZ-%s\\033[2J' 1234 >&2; {wait}echo '{printed}'"
    config = ansible.write("config", cluster.config({"exec": {"command": "sh", "args": ["-c", script]}}))
    task = {"fleetkeep.k8s.role": {"module": "job_reaper"}, **keywords}
    variables = {"fleetkeep_kubeconfig": config, "fleetkeep_namespaces": [ns], "fleetkeep_report_dir": "out"}
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": variables,
        "tasks": [task, {"fleetkeep.k8s.report": {}}],
    }

    with ansible.start("ansible-playbook", "-v", ansible.write("play.yml", [play])) as playbook:
        line = next(line for line in playbook.stdout if "WXYZ-1234" in line)
        ansible.write("typed", "")
        rest = playbook.stdout.read()

    assert (playbook.returncode, line) == (0, "[localhost] job_reaper: Enter the code WXYZ-1234\\x1b[2J\n")
    stored = [path.read_text() for path in (ansible.folder / "out").rglob("*") if path.is_file()]
    assert not any("WXYZ" in text for text in (rest, *stored))


@pytest.mark.parametrize("module", SCENARIOS)
def test_an_exec_credential_that_expires_mid_run_is_renewed_once(api, cluster, keeper, proxy, ns, module, tmp_path):
    scenario, token = SCENARIOS[module](api, ns, 12), tmp_path / "token"
    token.write_text("first")

    expire = before_first_write(lambda: token.write_text(cluster.token))

    def hook(request):
        """Until the first write, the proxy swaps the plugin's token for a valid one. After, the server refuses it."""
        expire(request)
        if token.read_text() == "first":
            request.headers.replace_header("Authorization", f"Bearer {cluster.token}")

    config = cluster.config(
        plugin(tmp_path, f"{{'token': os.environ['WHO'] and open({str(token)!r}).read()}}"), proxy(hook).url
    )
    result = keeper.run(module, kubeconfig=saved(tmp_path, config), **scenario.options)

    assert result["summary"]["changes"] == scenario.changes, result["msg"]
    assert (tmp_path / "calls").read_text() == "xx"
    scenario.check_cleaned()


def test_wrong_credentials_and_an_untrusted_server_are_explained(cluster, bare_cluster, keeper):
    assert "does not accept the credentials" in keeper.refusal("job_reaper", api_key="wrong")
    assert "certificate is not trusted" in keeper.refusal("job_reaper", ca_cert=bare_cluster.ca_cert)


def test_the_servers_name_is_checked(cluster, keeper, users):
    def expecting(name):
        config = cluster.config()
        config["clusters"][0]["cluster"]["tls-server-name"] = name
        return config

    assert users(kubeconfig=expecting("localhost")) == {"fleetkeep"}
    assert "certificate is for another name" in keeper.refusal("job_reaper", kubeconfig=expecting("other.invalid"))
