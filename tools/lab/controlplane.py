"""A real Kubernetes control plane on loopback: etcd, kube-apiserver and kube-controller-manager, with no nodes.

`python -m tools.lab.controlplane` runs one until Ctrl-C.
"""

from __future__ import annotations

import base64
import contextlib
import ctypes
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import urllib3

from . import binaries
from .api import Api, ApiError, Json, wait_until
from .pki import Authority

# Not the job controller: with no kubelet it could finish no Job, and before 1.32 it ignores `managedBy`.
CONTROLLERS = "garbagecollector,namespace,serviceaccount,root-ca-cert-publisher,disruption,statefulset"
_PR_SET_PDEATHSIG = 1
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived", "ResponseStarted"],
    "rules": [{"level": "None", "users": ["admin", "system:apiserver"]}, {"level": "Metadata"}],
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def spawn(command: Sequence[str], log_path: Path) -> subprocess.Popen[bytes]:
    """Start a server, which Linux ends when the starting thread does."""
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
    with open(log_path, "wb") as log:
        return subprocess.Popen(
            command,
            env={name: os.environ[name] for name in ("GOGC", "GOMAXPROCS") if name in os.environ},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=prctl and (lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)),
        )


class ControlPlane:
    """A context manager. Enter it on the main thread: Linux ends its processes when the starting thread ends.

    `api` acts as `admin`, whom the audit log leaves out. `kubeconfig` and `token` are those of `fleetkeep`, who may
    do everything too, and is audited.
    """

    def __init__(self, name: str = "local", *, controllers: str = CONTROLLERS, flags: Sequence[str] = ()) -> None:
        self.name = name
        self.token = secrets.token_hex(16)
        self._admin_token = secrets.token_hex(16)
        self._controllers = controllers
        self._flags = flags
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> ControlPlane:
        self._programs = binaries.find(*binaries.CONTROL_PLANE)
        self.folder = Path(tempfile.mkdtemp(prefix="fleetkeep-cluster-"))
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        for process in self._processes.values():
            process.kill()
        for process in self._processes.values():
            process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def config(self, user: Json | None = None, server: str | None = None) -> Json:
        """A kubeconfig with one context, named as the cluster."""
        authority = base64.b64encode(self.ca_cert.read_bytes()).decode()
        cluster = {"server": server or self.server, "certificate-authority-data": authority}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": self.name,
            "clusters": [{"name": self.name, "cluster": cluster}],
            "users": [{"name": self.name, "user": {"token": self.token} if user is None else user}],
            "contexts": [{"name": self.name, "context": {"cluster": self.name, "user": self.name}}],
        }

    def _write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    def _start(self) -> None:
        self.authority = Authority(self.folder)
        self.ca_cert = self.authority.certificate
        self.serving_cert = self.authority.issue("apiserver")
        self.audit_log = self.folder / "audit.log"
        for attempts_left in (2, 1, 0):
            try:
                self._start_api_server()
                break
            except ChildProcessError as error:
                # Another process can take a port between our choosing and using it.
                if not attempts_left or "address already in use" not in str(error):
                    raise
        self.kubeconfig = self._write("kubeconfig", json.dumps(self.config()))
        self.version: str = self.api.request("GET", "/version")["gitVersion"]
        self.release = tuple(int(number) for number in self.version[1:].split(".")[:2])
        if self._controllers:
            self.start_controllers()

    def _start_api_server(self) -> None:
        port, etcd, peer = free_port(), f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        self.server, self.etcd = f"https://127.0.0.1:{port}", etcd
        self.api = Api(self.server, str(self.ca_cert), self._admin_token)
        self._spawn(
            "etcd",
            f"--data-dir={tempfile.mkdtemp(dir=self.folder)}",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )
        tokens = f"{self._admin_token},admin,admin,system:masters\n{self.token},fleetkeep,fleetkeep,system:masters\n"
        signing_cert, signing_key = self.authority.issue("service-accounts")
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            f"--tls-cert-file={self.serving_cert[0]}",
            f"--tls-private-key-file={self.serving_cert[1]}",
            f"--client-ca-file={self.ca_cert}",
            f"--token-auth-file={self._write('tokens.csv', tokens)}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={signing_cert}",
            f"--service-account-signing-key-file={signing_key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--disable-admission-plugins=ServiceAccount",
            f"--audit-policy-file={self._write('audit-policy.json', json.dumps(_AUDIT_POLICY))}",
            f"--audit-log-path={self.audit_log}",
            "--audit-log-maxsize=10000",
            *self._flags,
        )
        wait_until(lambda: self._answers("/readyz") and self._answers("/api/v1/namespaces/default"), "kube-apiserver")

    def start_controllers(self, controllers: str = "") -> None:
        """Start or restart kube-controller-manager. Its garbage collector then knows new CRDs at once, not in 30 s."""
        self._controllers = controllers or self._controllers
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self._write('admin', json.dumps(self.config({'token': self._admin_token})))}",
            f"--controllers={self._controllers}",
            f"--root-ca-file={self.ca_cert}",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=500",
            "--kube-api-burst=1000",
        )
        if "serviceaccount" in self._controllers:
            wait_until(lambda: self._answers("/api/v1/namespaces/default/serviceaccounts/default"), "the controllers")

    def start_scheduler(self) -> None:
        self._programs.update(binaries.find("kube-scheduler"))
        admin = self._write("admin", json.dumps(self.config({"token": self._admin_token})))
        self._spawn("kube-scheduler", f"--kubeconfig={admin}", "--leader-elect=false", "--secure-port=0")

    def _spawn(self, program: str, *flags: str) -> None:
        if earlier := self._processes.get(program):
            earlier.kill()
            earlier.wait()
        self._processes[program] = spawn([self._programs[program], *flags], self.folder / f"{program}.log")

    def _answers(self, path: str) -> bool:
        for program, process in self._processes.items():
            if process.poll() is not None:
                raise ChildProcessError(f"{program} exited:\n{(self.folder / f'{program}.log').read_text()[-2000:]}")
        try:
            self.api.request("GET", path)
        except (ApiError, urllib3.exceptions.HTTPError):
            return False
        return True


def exit_on_sigterm() -> None:
    """Let `with` blocks clean up when the process is asked to end."""
    signal.signal(signal.SIGTERM, lambda *_signal: sys.exit(128 + signal.SIGTERM))


def main() -> None:
    exit_on_sigterm()
    try:
        with contextlib.suppress(KeyboardInterrupt), ControlPlane() as cluster:
            print(
                f"export KUBECONFIG={cluster.kubeconfig}  # Kubernetes {cluster.version}; Ctrl-C stops it", flush=True
            )
            while True:
                time.sleep(1)  # signal.pause() would miss a signal that comes just before it
    except binaries.Unavailable as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
