"""`make demo`: two throw-away clusters, a preview, the clean-up that it approved, a warning, a restore, a stop."""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from . import collection
from .lab import binaries, kind, mess, objects
from .lab.api import in_parallel
from .lab.controlplane import ControlPlane, exit_on_sigterm
from .lab.prometheus import Prometheus

Cluster = ControlPlane | kind.KindCluster

CLUSTERS = ("prod-eu", "prod-us")
CLEANUP = "cleanup -e @cleanup.yml"
NOTICE_SECONDS = 2
IDLE = """\
fleetkeep_workload_stopper_prometheus_url: {url}
fleetkeep_workload_stopper_min_age: 0
fleetkeep_workload_stopper_rules:
  - {{name: idle, kinds: [notebooks.kubeflow.org], idle: 8 hours, notice: 0}}
"""


def say(title: str, text: str = "") -> None:
    bold, plain = ("\033[1m", "\033[0m") if sys.stdout.isatty() else ("", "")
    print(f"\n{bold}== {title}{plain}\n{text}".rstrip("\n"), flush=True)


def cluster_type() -> Callable[[str], AbstractContextManager[Cluster]]:
    try:
        binaries.find(*binaries.CONTROL_PLANE)
    except binaries.Unavailable:
        if kind.available():
            return kind.KindCluster
        raise
    return ControlPlane


def demo(reports: Path, stack: ExitStack) -> None:
    say(
        f"Starting the clusters {' and '.join(CLUSTERS)}, and making a mess in them",
        "Your own clusters are not touched.",
    )
    start = cluster_type()
    clusters: list[Cluster] = [stack.enter_context(start(name)) for name in CLUSTERS]
    in_parallel(lambda seed: mess.make(clusters[seed].api, seed), range(len(clusters)))

    home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fleetkeep-demo-")))
    env = {**collection.install(home), "ANSIBLE_DISPLAY_OK_HOSTS": "false", "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false"}
    for cluster in clusters:
        (home / f"{cluster.name}.kubeconfig").write_text(json.dumps(cluster.config()))
    (home / "fleet.kubeconfig.yml").write_text('plugin: fleetkeep.k8s.kubeconfig\nkubeconfigs: ["*.kubeconfig"]\n')
    variables = "".join(
        f"fleetkeep_{role}_{option}: {json.dumps(value)}\n"
        for role, options in mess.POLICY.items()
        for option, value in options.items()
    )
    (home / "cleanup.yml").write_text(variables)
    say("The settings, in cleanup.yml", variables)

    def run(title: str, arguments: str, folder: str) -> None:
        line = f"ansible-playbook -i fleet.kubeconfig.yml fleetkeep.k8s.{arguments}"
        say(title, f"$ {line}")
        (home / folder).symlink_to(reports / folder)
        command = [*shlex.split(line), "-e", json.dumps({"fleetkeep_report_dir": str(reports / folder)})]
        subprocess.run(command, cwd=home, env=env, stdin=subprocess.DEVNULL, check=True)

    run(
        "1. Preview. Nothing is written. The Job etl/fine-tune stays, because it owns a kept claim",
        f"{CLEANUP} --check --diff",
        "preview",
    )
    run("2. Apply what the preview showed, and nothing else", f"{CLEANUP} -e fleetkeep_approved_dir=preview", "applied")
    for cluster in clusters:
        cluster.api.wait_gone(objects.namespace(mess.STUCK))
    run("3. Run again. There is nothing left to do", CLEANUP, "again")

    clusters[0].api.create(objects.job("billing", "invoice-backfill", ttl="1 day"))
    on_one = f"--limit {CLUSTERS[0]} --diff"
    with_notice = f"job_reaper {on_one} -e fleetkeep_notice={NOTICE_SECONDS}s"
    run("4. Another Job expires. With a notice, it is only marked", with_notice, "warned")
    time.sleep(NOTICE_SECONDS + 2)  # the server's times are in whole seconds
    run("5. The notice has passed, so it is deleted", with_notice, "deleted")
    restore = f"restore {on_one} -e fleetkeep_restore_dir=deleted -e fleetkeep_restore_names=billing/invoice-backfill"
    run("6. Its owner wants it after all", restore, "restored")
    metrics = stack.enter_context(Prometheus(mess.hoard(clusters[0].api)))
    (home / "idle.yml").write_text(idle := IDLE.format(url=metrics.url))
    say("Two Notebooks hold GPUs. More settings, in idle.yml", idle)
    run(
        "7. Prometheus knows which of them is idle, and that one is stopped",
        f"workload_stopper {on_one} -e @idle.yml",
        "stopped",
    )
    say("Done. The clusters are being removed", f"Open {reports / 'preview' / 'report.html'}")


def main() -> None:
    exit_on_sigterm()
    reports = Path(sys.argv[1]).resolve() if sys.argv[1:] else collection.ROOT / "fleetkeep-reports" / "demo"
    try:
        with ExitStack() as stack:
            demo(reports, stack)
    except (binaries.Unavailable, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The clusters have been removed.")


if __name__ == "__main__":
    main()
