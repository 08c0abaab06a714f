"""With each kubeconfig and environment, we get where kubectl does, by its route and as its user, or both refuse.

The two run with a hosts file of their own, in which the cluster's made-up name is loopback.
"""

import base64
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from string import Template

import pytest
import yaml

from tests.support.issuer import Issuer, id_token
from tests.support.tunnel import Tunnel
from tools.collection import ROOT
from tools.lab import binaries

NAME = "api.cluster.test"
# What the engine does to connect, and then the request of `kubectl auth whoami`.
WHOAMI = """
import json, os, sys
from plugins.module_utils._common.errors import Failure
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.endpoint import locate
from plugins.module_utils._kube.errors import ApiCall
try:
    client = Client(locate({}, os.environ, 10, print), timeout=10, concurrency=1)
    print(json.dumps(client.request(ApiCall("create", "/apis/authentication.k8s.io/v1/selfsubjectreviews"), {})))
except Failure as failure:
    sys.exit(f"refused: {failure}")
"""
CONFIG = """
apiVersion: v1
kind: Config
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
preferences: {}
extensions:
  - {name: base, extension: &base {server: "$server", certificate-authority: "$ca", tls-server-name: localhost}}
  - {name: login, extension: &login {token: "$token"}}
  - {name: other, extension: &other {as: merged}}
clusters: [{name: c, cluster: $cluster}]
users: [{name: u, user: $user}]
"""
USUAL = '{server: "$server", certificate-authority: "$ca", tls-server-name: localhost}'
PLUGIN = "{apiVersion: client.authentication.k8s.io/v1, "
PLUGIN += 'interactiveMode: Never, command: "$plugin", provideClusterInfo: true}'
EXTENSION = "{port: 8080, ratio: 0.5, debug: true, quoted: '1', none: null, more: [1, yes, text]}"


def case(user='{token: "$token"}', cluster=USUAL, *, end="", **env):
    return CONFIG.replace("$cluster", cluster).replace("$user", user) + end, env


def with_keys(keys):
    return f"{USUAL[:-1]}, {keys}}}"


REACHED = {
    "plain": case(),
    "merged cluster and user": case("{<<: *login, as: a}", "{<<: *base}"),
    "several merges": case("{<<: [*other, {as: later}, *login]}"),
    "a key after a merge": case("{<<: [*login, *other], as: after}"),
    "a key before a merge": case("{as: before, <<: [*login, *other]}"),
    "a trailing ---": case(end="---\n"),
    "a second document": case(end="---\ncurrent-context: other\n"),
    "nulls": case('{token: "$token", as: null, exec: ~, as-groups: }'),
    "as-uid and as-user-extra": case(
        '{token: "$token", as: a, as-uid: "7", as-groups: [g, h], as-user-extra: {example.org/scopes: [x, z], é: [w]}}'
    ),
    "tokenFile over token": case('{token: stale, tokenFile: "$token_file"}'),
    "the types in an exec extension": case(
        f"{{exec: {PLUGIN}}}",
        with_keys(f"extensions: [{{name: client.authentication.k8s.io/exec, extension: {EXTENSION}}}]"),
    ),
    "HTTPS_PROXY": case(HTTPS_PROXY="http://me:p%40ss@$tunnel"),
    "https_proxy with no scheme": case(https_proxy="$tunnel"),
    "capitals win": case(HTTPS_PROXY="http://upper:x@$tunnel", https_proxy="http://lower:x@$tunnel"),
    "HTTP_PROXY and ALL_PROXY": case(HTTP_PROXY="http://$tunnel", ALL_PROXY="http://$tunnel"),
    "loopback is never proxied": case(
        cluster=USUAL.replace("$server", "https://127.0.0.1:$port"), HTTPS_PROXY="$tunnel"
    ),
    **{
        f"NO_PROXY={listed}": case(HTTPS_PROXY="$tunnel", NO_PROXY=listed)
        for listed in (
            "*",
            "x, Cluster.test",
            ".api.cluster.test",
            "*.cluster.test",
            "luster.test",
            f"{NAME}:$port",
            f"{NAME}:1",
        )
    },
    "proxy-url despite NO_PROXY": case(cluster=with_keys('proxy-url: "http://$tunnel"'), NO_PROXY="*"),
    "socks5": case(cluster=with_keys('proxy-url: "socks5://$tunnel"')),
    "socks5 from the environment": case(HTTPS_PROXY="socks5://$tunnel"),
}
REFUSED = {
    "as-uid alone": case('{token: "$token", as-uid: "7"}'),
    "a list for a token": case("{token: [a]}"),
    "a merge of text": case("{<<: text}"),
    "an unknown authority": case(cluster='{server: "$server", tls-server-name: localhost}'),
    "an unknown kind of proxy": case(cluster=with_keys('proxy-url: "ftp://$tunnel"')),
}


@pytest.fixture
def whoami(cluster, tmp_path):
    """`whoami(tool, kubeconfig, env)` gives the user that the server sees, or None if the tool refuses."""
    if cluster.release < (1, 28):
        pytest.skip("the server lacks SelfSubjectReview")
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost {NAME}\n")
    bwrap = binaries.from_conda_forge("bubblewrap", "bubblewrap") / "bwrap"
    commands = {
        "kubectl": [binaries.find("kubectl")["kubectl"], "auth", "whoami", "--output=json"],
        "fleetkeep": [sys.executable, "-c", WHOAMI],
    }

    def ask(tool, kubeconfig, env=None):
        done = subprocess.run(
            [bwrap, "--dev-bind", "/", "/", "--ro-bind", tmp_path / "hosts", "/etc/hosts", *commands[tool]],
            env={"HOME": tmp_path, "KUBECONFIG": kubeconfig, **(env or {})},
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return None if done.returncode else json.loads(done.stdout)["status"]["userInfo"]

    return ask


@pytest.mark.parametrize("name", [*REACHED, *REFUSED])
def test_we_go_where_kubectl_goes_as_who_it_is(cluster, whoami, tmp_path, name):
    text, env = {**REACHED, **REFUSED}[name]
    port, plugin, told = cluster.server.rpartition(":")[2], tmp_path / "plugin", tmp_path / "told"
    printed = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential",
        "status": {"token": cluster.token},
    }
    plugin.write_text(f"#!/bin/sh\nprintf %s \"$KUBERNETES_EXEC_INFO\" > {told}\necho '{json.dumps(printed)}'\n")
    plugin.chmod(0o700)
    (tmp_path / "token").write_text(cluster.token)
    seen = {}

    for tool in ("kubectl", "fleetkeep"):
        told.write_text("{}")
        with Tunnel() as tunnel:
            values = {"server": f"https://{NAME}:{port}", "port": port, "ca": cluster.ca_cert, "plugin": plugin}
            values.update(token=cluster.token, token_file=tmp_path / "token", tunnel=f"127.0.0.1:{tunnel.port}")
            (tmp_path / "config").write_text(Template(text).substitute(values))
            user = whoami(tool, tmp_path / "config", {key: Template(env[key]).substitute(values) for key in env})
        extension = json.loads(told.read_text()).get("spec", {}).get("cluster", {}).get("config")
        seen[tool] = user, set(tunnel.asked), json.dumps(extension, sort_keys=True)

    assert seen["fleetkeep"] == seen["kubectl"]
    assert (seen["kubectl"][0] is not None) == (name in REACHED)


@pytest.fixture
def issuer(cluster):
    with Issuer(cluster) as server:
        yield server


@pytest.fixture
def oidc_config(cluster, issuer, proxy, tmp_path):
    """Writes a kubeconfig whose ID token has expired."""

    def write(client="public", *, dump=yaml.safe_dump, trusted=True):
        config = {"idp-issuer-url": issuer.url, "client-id": client, "refresh-token": issuer.refresh_token}
        config.update({"id-token": id_token(-60), **({} if client == "public" else {"client-secret": "secret"})})
        if trusted:
            config["idp-certificate-authority-data"] = base64.b64encode(cluster.ca_cert.read_bytes()).decode()
        user = {"auth-provider": {"name": "oidc", "config": config}}
        (tmp_path / "config").write_text(dump(cluster.config(user, proxy(issuer.admit).url)))
        (tmp_path / "config").chmod(0o600)
        return tmp_path / "config"

    return write


@pytest.mark.parametrize(
    ("client", "dump"), [("public", yaml.safe_dump), ("header", json.dumps), ("form", yaml.safe_dump)]
)
@pytest.mark.parametrize("tools", [("fleetkeep", "kubectl"), ("kubectl", "fleetkeep")], ids="-then-".join)
def test_an_oidc_token_that_one_refreshes_serves_the_other(whoami, issuer, oidc_config, client, dump, tools):
    config = oidc_config(client, dump=dump)

    assert [whoami(tool, config)["username"] for tool in tools] == ["fleetkeep"] * 2

    assert len(issuer.issued) == 1
    assert issuer.refresh_token in config.read_text()
    assert config.stat().st_mode & 0o777 == 0o600


def test_neither_trusts_an_unknown_issuer(whoami, issuer, oidc_config):
    config = oidc_config(trusted=False)

    assert ([whoami(tool, config) for tool in ("kubectl", "fleetkeep")], issuer.issued) == ([None, None], [])


def test_tasks_that_share_an_oidc_user_refresh_it_once(keeper, issuer, oidc_config, ns):
    config = oidc_config()

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _task: keeper.run("job_reaper", check=True, kubeconfig=config), range(6)))

    assert ([result.get("failed") for result in results], len(issuer.issued)) == ([None] * 6, 1)


def test_with_persist_config_false_the_file_stays_and_the_loss_is_told(keeper, oidc_config, ns, capsys):
    config = oidc_config()
    before = config.read_text()

    keeper.preview("job_reaper", kubeconfig=config, persist_config=False)

    assert (config.read_text(), "the new one was not saved" in capsys.readouterr().out) == (before, True)
    assert "did not refresh the token (invalid_grant)" in keeper.refusal("job_reaper", kubeconfig=config)
