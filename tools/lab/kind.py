"""A cluster from kind, for machines that cannot run the local control plane. It needs Docker."""

from __future__ import annotations

import base64
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from .api import Api, Json


def available() -> bool:
    if not (shutil.which("kind") and shutil.which("docker")):
        return False
    return subprocess.run(["docker", "info"], stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


class KindCluster:
    """A context manager with the `name`, `api`, `kubeconfig` and `config()` of a ControlPlane."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._kind_name = f"fleetkeep-{name}-{secrets.token_hex(3)}"

    def __enter__(self) -> KindCluster:
        self.folder = Path(tempfile.mkdtemp(prefix="fleetkeep-cluster-"))
        self.kubeconfig = self.folder / "kubeconfig"
        try:
            self._kind("create", "--wait=180s")
            self.api = api_of(self.kubeconfig)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        try:
            self._kind("delete")
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def config(self) -> Json:
        config: Json = yaml.safe_load(self.kubeconfig.read_text())
        config["contexts"][0]["name"] = config["current-context"] = self.name
        return config

    def _kind(self, verb: str, *flags: str) -> None:
        command = ["kind", verb, "cluster", f"--name={self._kind_name}", f"--kubeconfig={self.kubeconfig}", *flags]
        subprocess.run(command, env={**os.environ, "KUBECONFIG": str(self.kubeconfig)}, check=True)


def api_of(kubeconfig: Path) -> Api:
    """A client for a kubeconfig with one cluster and one user, as kind and ControlPlane write them."""
    config = yaml.safe_load(kubeconfig.read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]

    def unpacked(entry: Json, name: str) -> str:
        path = kubeconfig.with_name(f"{kubeconfig.name}.{name}")
        path.write_bytes(base64.b64decode(entry[f"{name}-data"]))
        return str(path)

    pair = None if "token" in user else (unpacked(user, "client-certificate"), unpacked(user, "client-key"))
    return Api(cluster["server"], unpacked(cluster, "certificate-authority"), user.get("token", ""), pair)
