"""A real S3 server on loopback: SeaweedFS, from conda-forge."""

from __future__ import annotations

import json
import secrets
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from . import binaries
from .controlplane import free_port
from .server import Server

BUCKET = "records"
_ACCOUNTS = {
    "admin": ["Admin", "Read", "Write", "List"],
    "fleetkeep": ["Read", "Write", "List"],
    "reader": ["Read", "List"],
}


class S3Server(Server):
    """It has one bucket."""

    def _command(self, folder: Path) -> list[str]:
        program = binaries.from_conda_forge("seaweedfs", "seaweedfs>=4") / "weed"
        self.secret = secrets.token_hex(16)
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": self.secret}], "actions": actions}
            for name, actions in _ACCOUNTS.items()
        ]
        (config := folder / "s3.json").write_text(json.dumps({"identities": identities}))
        ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        }
        self.port = ports["s3.port"]
        self.url = f"http://127.0.0.1:{self.port}"
        flags = [f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", f"-s3.config={config}"]
        flags += [*(f"-{name}={port}" for name, port in ports.items()), "-s3.port.iceberg=0", "-master.telemetry=false"]
        flags += ["-master.volumeSizeLimitMB=256", "-volume.max=100", "-volume.minFreeSpace=0", "-master.raftHashicorp"]
        flags += [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
        once = Config(retries={"total_max_attempts": 1})
        self.client: Any = boto3.Session("admin", self.secret, region_name="us-east-1").client(
            "s3", endpoint_url=self.url, config=once
        )
        return [str(program), "server", *flags]

    def environment(self, account: str = "fleetkeep", url: str = "") -> dict[str, str]:
        """With these, boto3 asks nothing but this server."""
        return {
            "AWS_ACCESS_KEY_ID": account,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_ENDPOINT_URL": url or self.url,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def keys(self, prefix: str) -> list[str]:
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return sorted(one["Key"] for page in pages for one in page.get("Contents", ()))

    def read(self, key: str) -> bytes:
        return bytes(self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read())

    def _answers(self) -> bool:
        try:
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes")
        except (BotoCoreError, ClientError):
            return False
        return True
