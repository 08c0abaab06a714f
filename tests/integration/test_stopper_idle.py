"""`idle`, against a real Prometheus."""

import base64
import contextlib
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

from tests.support.accounts import limited_user, rule
from tests.support.ansible import both_ways
from tests.support.engine import outcomes, reasons
from tests.support.hooks import Later
from tests.support.reports import Webhook
from tools.lab import objects, stoppable
from tools.lab.api import wait_until
from tools.lab.controlplane import free_port
from tools.lab.objects import ago
from tools.lab.prometheus import Prometheus, cpu, gpu
from tools.lab.stoppable import hours

MODULE, TOKEN = "workload_stopper", "s3cret-t0ken"
IDLE = {"name": "idle", "kinds": ["notebooks.kubeflow.org", "workspaces.kubeflow.org"], "idle": "1 hour", "notice": "0"}
ONE_GPU, TWO_GPUS = {"nvidia.com/gpu": "1"}, {"nvidia.com/gpu": "2"}
UTIL = {"metric": "DCGM_FI_DEV_GPU_UTIL"}


def during(first, last, level, otherwise=0):
    """Between that many minutes ago and that many."""
    return lambda ago: level if first >= ago >= last else otherwise


@pytest.fixture
def prometheus():
    with contextlib.ExitStack() as stack:
        yield lambda *series, **how: stack.enter_context(Prometheus(series, **how))


@pytest.fixture
def notebook(api, ns):
    """Makes one, and returns its Pod."""
    return lambda name, requests=None, **how: stoppable.notebook(api, ns, name, requests, **how)[1]


def options(server, **more):
    return {"rules": [IDLE], "min_age": "0", "prometheus_url": getattr(server, "url", server), **more}


def verdicts(result):
    return reasons([*result["changes"], *result["kept"], *result["attention"]])


# By name: what the Pod asks for, its series, and the reason.
CASES = {
    "quiet": (None, lambda pod: [cpu(pod)], "idle"),
    "computing": (None, lambda pod: [cpu(pod, 0.06)], "busy"),
    "one-burst": (None, lambda pod: [cpu(pod, during(31, 30, 0.5))], "busy"),
    "just-back": (None, lambda pod: [cpu(pod, during(0, -9, 2))], "busy"),
    "busy-before": (None, lambda pod: [cpu(pod, during(99, 61, 2))], "idle"),
    "two-halves": (None, lambda pod: [cpu(pod, 0.03), cpu(pod, 0.03, container="other")], "busy"),
    "per-core": (None, lambda pod: [cpu(pod, 0.03, cpu=core) for core in ("cpu00", "cpu01")], "busy"),
    "with-total": (None, lambda pod: [cpu(pod, 0.03), cpu(pod, 0.03, container="")], "idle"),
    "scraped-twice": (None, lambda pod: [cpu(pod, 0.03, job=job) for job in "ab"], "idle"),
    "with-istio": (None, lambda pod: [cpu(pod), cpu(pod, 0.2, container="istio-proxy")], "idle"),
    "only-istio": (None, lambda pod: [cpu(pod, container="istio-proxy")], "no_data"),
    "no-series": (None, lambda pod: [], "no_data"),
    "short-gap": (None, lambda pod: [cpu(pod, during(34, 28, None, 0.004))], "idle"),
    "long-gap": (None, lambda pod: [cpu(pod, during(40, 25, None, 0.004))], "no_data"),
    "short-history": (None, lambda pod: [cpu(pod, minutes=40)], "no_data"),
    "not-now": (None, lambda pod: [cpu(pod, during(5, -9, None, 0.004))], "no_data"),
    "unasked-gpu": (None, lambda pod: [cpu(pod), gpu(pod, 1)], "idle"),
    "gpu-quiet": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, 0.019)], "idle"),
    "gpu-busy": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, during(30, 30, 0.03))], "busy"),
    "gpu-cpu-busy": (ONE_GPU, lambda pod: [cpu(pod, 1), gpu(pod)], "busy"),
    "gpu-no-cpu": (ONE_GPU, lambda pod: [gpu(pod)], "no_data"),
    "gpu-honored": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, honor_labels=True)], "idle"),
    "gpu-honored-busy": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, 0.5, honor_labels=True)], "busy"),
    "util-quiet": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, 1, **UTIL)], "idle"),
    "util-busy": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, 3, **UTIL)], "busy"),
    "engine-first": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod), gpu(pod, 9, **UTIL)], "idle"),
    "engine-gap": (
        ONE_GPU,
        lambda pod: [cpu(pod), gpu(pod, during(40, 20, None)), gpu(pod, during(30, 30, 9), **UTIL)],
        "busy",
    ),
    "new-exporter": (
        ONE_GPU,
        lambda pod: [cpu(pod), gpu(pod, during(99, 30, 0, None)), gpu(pod, during(29, -9, 0, None), instance="b")],
        "idle",
    ),
    "both-quiet": (TWO_GPUS, lambda pod: [cpu(pod), gpu(pod), gpu(pod, number=1)], "idle"),
    "second-busy": (TWO_GPUS, lambda pod: [cpu(pod), gpu(pod), gpu(pod, 0.9, number=1)], "busy"),
    "mig": ({"nvidia.com/mig-1g.10gb": "2"}, lambda pod: [cpu(pod), *(gpu(pod, GPU_I_ID=n) for n in "12")], "idle"),
    "blind-second": (TWO_GPUS, lambda pod: [cpu(pod), gpu(pod)], "no_data"),
    "blind-none": (ONE_GPU, lambda pod: [cpu(pod)], "no_data"),
    "blind-nan": (ONE_GPU, lambda pod: [cpu(pod), gpu(pod, float("nan"))], "no_data"),
    "blind-amd": ({"amd.com/gpu": "1"}, lambda pod: [cpu(pod)], "no_data"),
}


def test_what_is_idle(keeper, notebook, prometheus):
    server = prometheus(*(one for name, (asks, series, _) in CASES.items() for one in series(notebook(name, asks))))

    preview = keeper.preview(MODULE, **options(server))
    assert server.queries_served() == 3
    keeper.converge(MODULE, **options(server))

    assert verdicts(preview) == {name: reason for name, (_asks, _series, reason) in CASES.items()}
    assert sorted(reasons(preview["attention"])) == sorted(name for name in CASES if name.startswith("blind-"))
    (detail,) = (one["detail"] for one in preview["changes"] if one["name"] == "gpu-quiet")
    assert detail == "it used at most 1.9% of a GPU and 0.004 cores in the last 1 hour"


def test_every_running_pod_at_any_depth_counts_and_must_have_run_for_the_whole_window(
    api, keeper, ns, notebook, prometheus
):
    def under(owner, name, **how):
        return api.create(objects.running_pod(ns, name, ownerReferences=objects.owned_by(owner), **how))

    def workspace(name, unit):
        made = api.create(objects.workspace(ns, name, "lab"))
        api.set_status(made, {"activity": {"lastActivity": int(time.time() - 600) * unit}})
        return under(made, f"{name}-0")

    quiet = [notebook(name) for name in ("driver", "pending", "joined")]
    quiet += [notebook("new", started=ago(minutes=59)), workspace("in-seconds", 1), workspace("in-milliseconds", 1000)]
    quiet += [
        notebook(name, annotations={"notebooks.kubeflow.org/last-activity": ago(minutes=minutes)})
        for name, minutes in (("typing", 10), ("left", 70))
    ]
    quiet.append(under(quiet[2], "late", started=ago(minutes=5)))
    api.create(objects.pod(ns, "waits", phase="Pending", ownerReferences=objects.owned_by(quiet[1])))
    api.create(objects.notebook(ns, "no-pod"))
    vs_code = notebook("vs-code", annotations={"notebooks.kubeflow.org/last-activity": ago(days=3)})
    server = prometheus(*map(cpu, quiet), cpu(under(quiet[0], "executor"), 1), cpu(vs_code, 1))

    assert verdicts(keeper.preview(MODULE, **options(server))) == {
        **dict.fromkeys(("pending", "left"), "idle"),
        **dict.fromkeys(("driver", "typing", "in-seconds", "in-milliseconds", "vs-code"), "busy"),
        **dict.fromkeys(("new", "joined"), "too_young"),
        "no-pod": "not_running",
    }


def test_the_limits_of_the_task_and_of_a_rule(keeper, notebook, prometheus):
    pod = notebook("it", ONE_GPU)
    server = prometheus(cpu(pod, 0.1), gpu(pod, 0.04))

    def reason(of_rule, **of_task):
        return verdicts(keeper.preview(MODULE, **options(server, rules=[{**IDLE, **of_rule}], **of_task)))["it"]

    assert [reason({}, gpu_below=5), reason({}, cpu_below=0.2), reason({}, gpu_below=5, cpu_below=0.2)] == [
        "busy",
        "busy",
        "idle",
    ]
    assert [reason({"gpu_below": "5%"}, cpu_below=0.2), reason({"cpu_below": 0.05}, gpu_below=5, cpu_below=1)] == [
        "idle",
        "busy",
    ]
    assert reason({}, gpu_below=5, cpu_below=0.2, as_of="2 days") == "idle"


def test_idle_warn_stop_and_a_notice_that_is_withdrawn(api, keeper, proxy, ns, notebook, prometheus):
    pods = {name: notebook(name, annotations={"fleetkeep/owner": "ada"}) for name in ("gone", "back")}
    server, clock = prometheus(cpu(pods["gone"]), cpu(pods["back"], during(-1, -9, 2))), Later()
    given = options(server, rules=[{**IDLE, "notice": None}], kubeconfig=proxy(clock).kubeconfig)
    del given["rules"][0]["notice"]
    assert "`idle` needs a `notice`" in keeper.run(MODULE, **given)["msg"]

    with Webhook() as chat:
        warned = keeper.converge(MODULE, **given, notice="2 minutes", notice_webhook_url=chat.url)
    assert [set(one) - {"kind", "namespace", "name", "detail"} for one in warned["notices"]["ada"]] == [
        {"stop_after"}
    ] * 2
    assert ("will stop 2 Notebooks on " in str(chat.posts), "of ada:" in str(chat.posts)) == (True, True)
    assert f"kubectl annotate notebooks.kubeflow.org/gone -n {ns} kubeflow-resource-stopped-" in str(chat.posts)
    assert all("To start it again: kubectl annotate" in event["message"] for event in api.items("v1", "Event", ns))
    clock.seconds = 180
    dead = keeper.run(MODULE, **{**given, "prometheus_url": f"http://127.0.0.1:{free_port()}"}, notice="2 minutes")
    result = keeper.converge(MODULE, **given, notice="2 minutes")

    assert (dead["changes"], reasons(result["changes"])) == ([], {"gone": "idle", "back": "notice_withdrawn"})
    assert [sorted(api.get(objects.notebook(ns, name))["metadata"]["annotations"]) for name in pods] == [
        ["fleetkeep/owner", "fleetkeep/stopped", "kubeflow-resource-stopped"],
        ["fleetkeep/owner"],
    ]


def test_a_central_store_needs_labels_which_stay_text(keeper, notebook, prometheus):
    pod, odd = notebook("it"), 'eu"} or vector(0) # \\ \N{SNOWMAN}\nx'
    server = prometheus(cpu(pod, cluster=odd), cpu(pod, 1, cluster="us"))

    assert "series of several clusters" in keeper.refusal(MODULE, **options(server))
    nowhere = keeper.preview(MODULE, **options(server, prometheus_labels={"cluster": "ap"}))
    assert (verdicts(nowhere), "has no series of container_cpu" in nowhere["warnings"][0]) == ({"it": "no_data"}, True)
    for name, reason in ((odd, "idle"), ("us", "busy")):
        assert verdicts(keeper.preview(MODULE, **options(server, prometheus_labels={"cluster": name}))) == {
            "it": reason
        }


class Front(ThreadingHTTPServer):
    """Stands before a Prometheus, as a proxy that asks for a token does. `answer` may take a request over."""

    def __init__(self, server, answer=lambda _request: None, tls=None):
        self.logins, self.over = [], threading.Event()
        front = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                front.logins.append(self.headers.get("Authorization"))
                status, body = answer(self) or (200, urllib3.PoolManager().request("GET", server.url + self.path).data)
                with contextlib.suppress(OSError):
                    self.send_response_only(status)
                    self.send_header("Location", server.url + self.path)
                    self.end_headers()
                    self.wfile.write(body)

        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*tls)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_error):
        self.over.set()
        self.shutdown()
        self.server_close()


FAULTS = {
    "dead": "cannot connect",
    "slow": "no answer within 1.5 s",
    "partial": "its answer is partial",
    "overloaded": "would load too many samples",
    "login page": "not as Prometheus' API does",
    "redirect": "it answered 302",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_prometheus_stops_nothing_fails_clearly_and_holds_up_no_wake(
    api, keeper, ns, notebook, prometheus, fault
):
    nights = {"name": "nights", "kinds": ["deployments.apps"], "namespaces": [ns]}
    web = api.create(objects.deployment(ns, "web"))
    keeper.run(MODULE, rules=[{**nights, "awake": hours(awake=False)}], min_age="0")
    missing_store = {"remote_read": [{"url": f"http://127.0.0.1:{free_port()}/read", "read_recent": True}]}
    how = {"partial": {"config": missing_store}, "overloaded": {"flags": ["--query.max-samples=5"]}}.get(fault, {})
    server = prometheus(cpu(notebook("quiet")), **how)
    answers = {"slow": lambda request: request.server.over.wait(20) and None, "login page": lambda _: (200, b"<html>")}
    answers["redirect"] = lambda _request: (302, b"")

    with Front(server, answers.get(fault, lambda _request: None)) as front:
        url = {"dead": f"http://127.0.0.1:{free_port()}", "overloaded": server.url}.get(fault, front.url)
        given = options(url, rules=[IDLE, {**nights, "awake": hours(awake=True)}], request_timeout=1.5)
        preview, result = keeper.run(MODULE, **given, check=True), keeper.run(MODULE, **given)

    assert (outcomes(preview), outcomes(result), api.get(web)["spec"]["replicas"]) == (
        {"web": "planned"},
        {"web": "done"},
        1,
    )
    assert [(one["failed"], one["failure_reason"]) for one in (preview, result)] == [(True, "no_metrics")] * 2
    assert result["msg"].startswith(f"Cannot query Prometheus at {url}: ")
    assert FAULTS[fault] in result["msg"]


def test_it_gets_its_own_token_and_never_the_clusters(cluster, keeper, notebook, prometheus):
    with Front(prometheus(cpu(notebook("it"))), tls=cluster.serving_cert) as front:
        trusting = options(front, prometheus_ca_cert=cluster.ca_cert)
        assert "certificate is not trusted" in keeper.refusal(MODULE, **options(front, prometheus_token=TOKEN))
        keeper.preview(MODULE, **trusting)
        keeper.preview(MODULE, **trusting, prometheus_token=f" {TOKEN}\n")
        keeper.preview(MODULE, **{**trusting, "prometheus_url": front.url.replace("//", "//ada:p%40ss@") + "/"})

    assert front.logins == [None, f"Bearer {TOKEN}", f"Basic {base64.b64encode(b'ada:p@ss').decode()}"]


@both_ways
def test_no_secret_reaches_a_file_or_the_output(ansible, cluster, ns, notebook, prometheus, keywords):
    def echo(request):
        return 401, f"<pre>{request.headers}</pre>".encode()

    with Front(prometheus(cpu(notebook("it"))), echo) as front:
        variables = {"kubeconfig": cluster.kubeconfig, "namespaces": [ns], "report_dir": "out"}
        variables |= {f"{MODULE}_{name}": value for name, value in options(front).items()}
        role = {"ansible.builtin.import_role": {"name": f"fleetkeep.k8s.{MODULE}"}, "ignore_errors": True}
        prefix = f"fleetkeep_{MODULE}_prometheus"
        tasks = [
            {**role, "vars": {f"{prefix}_token": TOKEN}},
            {**role, "vars": {f"{prefix}_url": front.url.replace("//", f"//ada:{TOKEN}@")}},
            {"fleetkeep.k8s.report": {}},
        ]
        done = ansible.play(
            tasks, "-vvv", vars={f"fleetkeep_{name}": one for name, one in variables.items()}, **keywords
        )

    assert (len(set(front.logins)), "it answered 401" in done.stdout) == (2, True), done.stdout
    written = "".join(path.read_text() for path in (ansible.folder / "out").rglob("*") if path.is_file())
    for secret in (TOKEN, base64.b64encode(f"ada:{TOKEN}".encode()).decode()):
        assert secret not in written + done.stdout


def test_through_the_api_servers_service_proxy(api, cluster, keeper, ns, notebook, prometheus):
    with Front(prometheus(cpu(notebook("it")))) as front:
        serve_from_loopback(cluster, ns, front.server_port)
        reads = [rule("get list", "*"), *(rule("list", f"*.{group}") for group in ("apps", "kubeflow.org"))]
        given = options(None, prometheus_service=f"{ns}/prometheus:web")
        wait_until(lambda: not keeper.run(MODULE, **given, check=True).get("failed"), "the Service's endpoints", 20)

        assert reasons(keeper.converge(MODULE, **given)["changes"]) == {"it": "idle"}
        notebook("other")
        reads[0] = rule("list", "namespaces", "pods", "persistentvolumeclaims")
        assert '"services/proxy"' in keeper.refusal(MODULE, **given, kubeconfig=limited_user(cluster, reads))

    assert set(front.logins) == {None}


def serve_from_loopback(cluster, ns, port):
    """The API refuses an endpoint on loopback, so the address is put right in etcd."""
    api, key = cluster.api, base64.b64encode(f"/registry/services/endpoints/{ns}/prometheus".encode()).decode()
    pod = api.create({**objects.pod(ns, "prometheus"), "status": {"podIP": "127.0.0.1"}})
    spec = {"clusterIP": "None", "ports": [{"name": "web", "port": 9090}]}
    api.create(objects.manifest("v1", "Service", ns, "prometheus", {"spec": spec}))
    address = {"ip": "192.0.2.1", "targetRef": {"kind": "Pod", "namespace": ns, "name": pod["metadata"]["name"]}}
    subsets = [{"addresses": [address], "ports": [{"name": "web", "port": port}]}]

    def etcd(operation, **body):
        return json.loads(
            urllib3.PoolManager().request("POST", f"{cluster.etcd}/v3/kv/{operation}", body=json.dumps(body)).data
        )

    api.request("POST", f"/api/v1/namespaces/{ns}/endpoints", {"metadata": {"name": "prometheus"}, "subsets": subsets})
    stored = base64.b64decode(etcd("range", key=key)["kvs"][0]["value"])
    etcd("put", key=key, value=base64.b64encode(stored.replace(b"192.0.2.1", b"127.0.0.1")).decode())


def test_the_playbooks_stop_explain_look_up_and_wake(api, cluster, fleet, ns, notebook, prometheus):
    server, lab = prometheus(cpu(notebook("lab"))), objects.notebook(ns, "lab")
    policy = {f"{MODULE}_{name}": value for name, value in options(server).items()}

    def run(playbook, *flags, **variables):
        done = fleet.run(*flags, playbook=playbook, env={"KUBECONFIG": cluster.kubeconfig}, **policy, **variables)
        assert done.returncode == 0, done.stdout
        return done.stdout

    assert "The next run of workload_stopper stops it: it used at most" in run(
        "why", why_name=f"{ns}/lab", why_kinds="Notebook"
    )
    assert "1 stopped" in run("cleanup", "--tags", MODULE)
    assert f"Notebook {ns}/lab was stopped" in run("history", history_name=f"{ns}/lab")
    assert "1 woken" in run("wake", wake_names=f"{ns}/*")
    assert "kubeflow-resource-stopped" not in api.get(lab)["metadata"]["annotations"]
