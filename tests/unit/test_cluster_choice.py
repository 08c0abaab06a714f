"""Which cluster and credentials a task gets. No request is sent."""

import codecs
import json
import os

import pytest
import yaml

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._kube import endpoint, kubeconfig, target

AWX = {"K8S_AUTH_HOST": "https://awx.invalid", "K8S_AUTH_API_KEY": "awx-token"}


def config(*names, user=None, cluster=None):
    return {
        "current-context": names[0],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}} for name in names],
        "clusters": [
            {"name": name, "cluster": {"server": f"https://{name}.invalid", **(cluster or {})}} for name in names
        ],
        "users": [{"name": name, "user": user or {"token": f"{name}-token"}} for name in names],
    }


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else yaml.safe_dump(content).encode())
        return str(path)

    return save


def located(options, env=None):
    found = endpoint.locate(options, {"HOME": "/nonexistent", **(env or {})}, 5, print)
    return found.server, found.login().authorization


def test_as_in_kubectl_the_first_file_chooses_the_context(saved, tmp_path):
    files = f"{tmp_path}/missing:{saved('empty', b'')}:{saved('a', config('one'))}:{saved('b', config('two'))}"

    assert located({}, {"KUBECONFIG": files}) == ("https://one.invalid", "Bearer one-token")
    assert located({"context": "two"}, {"KUBECONFIG": files}) == ("https://two.invalid", "Bearer two-token")


def test_a_pods_service_account_is_used_only_on_request(saved):
    pod = {"KUBERNETES_SERVICE_HOST": "pod.invalid", "KUBERNETES_SERVICE_PORT": "443"}

    assert located({}, {**pod, "KUBECONFIG": saved("a", config("one"))})[0] == "https://one.invalid"
    with pytest.raises(Failure, match=r"No cluster is named.*in_cluster: true"):
        located({}, pod)
    with pytest.raises(Failure, match="this is not a pod"):
        located({"in_cluster": True})


def test_k8s_auth_variables_outrank_kubeconfig_and_options_outrank_them(saved):
    env = {**AWX, "KUBECONFIG": saved("a", config("one"))}

    assert located({}, env) == ("https://awx.invalid", "Bearer awx-token")
    assert located({"host": "mine.invalid/", "api_key": "Bearer mine\n"}, env) == (
        "https://mine.invalid",
        "Bearer mine",
    )


def test_one_clusters_token_is_never_sent_to_another(saved):
    assert located({"host": "https://mine.invalid"}, {**AWX, "KUBECONFIG": saved("a", config("one"))})[1] is None


@pytest.mark.parametrize(
    ("options", "env", "names"),
    [
        ({"kubeconfig": "k"}, AWX, "K8S_AUTH_HOST.*`kubeconfig`"),
        ({"context": "c"}, AWX, "K8S_AUTH_HOST.*`context`"),
        ({}, {**AWX, "K8S_AUTH_CONTEXT": "c"}, "K8S_AUTH_HOST.*K8S_AUTH_CONTEXT"),
        ({"host": "h", "api_key": "k", "context": "c"}, {}, "`host`.*`context`"),
        ({"in_cluster": True, "kubeconfig": "k"}, {}, "`in_cluster`.*`kubeconfig`"),
    ],
)
def test_two_ways_of_naming_a_cluster_are_refused(options, env, names):
    with pytest.raises(Failure, match=names):
        located(options, env)


@pytest.mark.parametrize(
    ("stronger", "weaker", "expected"),
    [
        ({"context": "c"}, {"kubeconfig": "k", "context": "d"}, {"kubeconfig": "k", "context": "c"}),
        (
            {"context": "c"},
            {"host": "h", "api_key": "t", "validate_certs": False, "proxy": "p"},
            {"context": "c", "proxy": "p"},
        ),
        ({"host": "h"}, {"api_key": "t"}, {"host": "h", "api_key": "t"}),
        ({"host": "h"}, {"host": "other", "api_key": "t"}, {"host": "h"}),
        ({"context": "c"}, {"in_cluster": "true"}, {"context": "c"}),
        ({"context": None, "kubeconfig": None}, {"context": "d"}, {"context": "d"}),
    ],
)
def test_layers_merge_only_what_is_about_the_same_cluster(stronger, weaker, expected):
    assert target.merge(stronger, weaker) == expected


@pytest.mark.parametrize(
    "save_as",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    ],
    ids=["CRLF", "BOM", "UTF-16", "JSON with tabs"],
)
def test_kubeconfigs_as_people_save_them(saved, save_as, tmp_path, monkeypatch):
    saved("jeton d'accès", b"from-a-file\r\n")
    text = yaml.safe_dump(config("zürich", user={"tokenFile": "jeton d'accès"}), allow_unicode=True)
    saved("my config", save_as(text))
    monkeypatch.setenv("HOME", str(tmp_path))

    assert located({"kubeconfig": "~/my config"}) == ("https://zürich.invalid", "Bearer from-a-file")


def test_names_that_yaml_would_convert_stay_text(saved):
    text = b"current-context: no\ncontexts: [{name: no, context: {cluster: 010}}]\nclusters: [{name: 010, cluster: {server: 'https://a.invalid'}}]\nusers: null"  # noqa: E501

    assert located({"kubeconfig": saved("a", text)}) == ("https://a.invalid", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"users: [{token: SECRET\n  x: ]", "not valid YAML at line"),
        (b"just words", "not a kubeconfig"),
        (b"contexts: 3", "must be a list"),
        (b"contexts: [SECRET]", "entry 1 of `contexts`"),
        (b"\xff\x00\x01", "not valid YAML"),
        (b"#" * (kubeconfig.MAX_BYTES + 1), "limit of 16 MiB"),
        (b"- " * 100_000, "nested too deeply"),
        (
            b"a: &a [x, x]\n" + b"".join(b"%c: &%c {x: *%c, y: *%c}\n" % (n + 1, n + 1, n, n) for n in range(97, 122)),
            "with its aliases written out",
        ),
        ({**config("one"), "users": []}, "the user 'one', which is not defined"),
        ({**config("one"), "clusters": []}, "the cluster 'one'"),
        (config("one", user={"token": "SECRET with space"}), "The token holds a space"),
        (config("one", user={"client-certificate-data": "U0VDUkVU"}), "needs its key"),
        (config("one", cluster={"certificate-authority": "nowhere.crt"}), "Cannot read the certificate authority"),
        (config("one", cluster={"certificate-authority-data": "DATA+OMITTED"}), "not PEM text in base64"),
        (config("one", cluster={"server": "https://me:SECRET@a.invalid:port"}), "is not a URL"),
        (
            config("one", user={"exec": {"command": "no-such-plugin", "installHint": "Get it."}}),
            "cannot be run.*Get it",
        ),
        (
            config("one", user={"exec": {"command": "sh", "args": ["-c", "echo SECRET >&2; exit 3"]}}),
            "exited with 3",
        ),
        (config("one", user={"exec": {"command": "echo", "args": ["SECRET"]}}), "did not print an ExecCredential"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_kubeconfig_is_explained_without_quoting_it(saved, content, cause):
    with pytest.raises(Failure, match=cause) as refusal:
        located({"kubeconfig": saved("a", content)}, {"PATH": "/usr/bin:/bin"})
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "no_proxy", "direct"),
    [
        ("192.0.2.7", "192.0.2.0/24", True),
        ("192.0.2.7", "192.0.3.0/24,2.7", False),
        ("192.0.2.7", "192.0.2.7:443", True),
        ("192.0.2.7:6443", "192.0.2.7:443", False),
        ("[2001:db8::1]", "[2001:db8::1]:443", True),
        ("[2001:db8::1]", "2001:db8::/32", True),
        ("localhost", "", True),
    ],
)
def test_no_proxy_takes_addresses_as_go_does(host, no_proxy, direct):
    env = {"HTTPS_PROXY": "proxy.invalid", "NO_PROXY": no_proxy}

    assert (endpoint.locate({"host": host}, env, 5, print).proxy is None) == direct


def test_as_in_kubectl_a_kubeconfigs_token_is_not_sent_without_tls(saved):
    plain = config("one", cluster={"server": "http://one.invalid"})

    assert located({"kubeconfig": saved("a", plain)}) == ("http://one.invalid", None)


def test_a_kubeconfig_is_parsed_once_until_its_text_changes(tmp_path):
    path = tmp_path / "config"
    path.write_text("current-context: aa")
    written = path.stat()
    first = kubeconfig.from_files([str(path)])
    assert kubeconfig.from_files([str(path)]) is first
    path.write_text("current-context: bb")
    os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert kubeconfig.from_files([str(path)]).current_context == "bb"
