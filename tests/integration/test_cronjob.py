"""deploy/cronjob on a real server, and each pod's command in a stand-in for its container."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest
import yaml

from tests.support.audit import audited
from tools.collection import BIN, ROOT
from tools.lab import binaries, crds, objects, situations, stoppable
from tools.lab.api import wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import ago, job
from tools.lab.s3 import BUCKET

ACCOUNT = "run/secrets/kubernetes.io/serviceaccount"


def apply(plane, folder):
    kubectl = [binaries.find("kubectl")["kubectl"], f"--kubeconfig={plane.kubeconfig}", f"--cache-dir={plane.folder}"]
    flags = ["--kustomize", ROOT / "deploy" / folder, "--validate=strict", "--warnings-as-errors"]
    done = subprocess.run([*kubectl, "apply", *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def deployed():
    with ControlPlane("deployed", controllers="") as plane:
        apply(plane, "cronjob")
        crds.install(plane.api, "Notebook", "VirtualService", "AuthorizationPolicy", "SparkApplication")
        yield plane


def cron_job(cluster, name):
    return cluster.api.get(objects.manifest("batch/v1", "CronJob", "fleetkeep", name))["spec"]


def pod_of(cluster, name):
    return cron_job(cluster, name)["jobTemplate"]["spec"]["template"]["spec"]


@pytest.fixture
def run_pod(deployed, installed, tmp_path):
    """Runs a CronJob's container as user 1000, in a read-only root of its own where only its volumes are writable."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this machine does not allow private mount namespaces")
    api, root = deployed.api, tmp_path / "root"

    def put(path, text):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)

    def run(name, edit=lambda settings: None, secret=None):
        pod = pod_of(deployed, name)
        (container,) = pod["containers"]
        account = f"/api/v1/namespaces/fleetkeep/serviceaccounts/{pod['serviceAccountName']}"
        put(f"{ACCOUNT}/token", api.request("POST", f"{account}/token", {})["status"]["token"])
        put(f"{ACCOUNT}/ca.crt", deployed.ca_cert.read_text())
        put("etc/passwd", "fleetkeep:x:1000:0::/runner:/bin/bash\n")
        put("entrypoint", (resources.files("ansible_builder._target_scripts") / "entrypoint").read_text())
        (root / "var").mkdir()
        (root / "var/run").symlink_to("../run")

        mounts = [["--bind", root, root], ["-o", "remount,bind,ro", root]]
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        for mount in container["volumeMounts"]:
            volume, inside = volumes[mount["name"]], mount["mountPath"].lstrip("/")
            (root / inside).mkdir()
            if "configMap" not in volume:
                (tmp_path / mount["name"]).mkdir()
                mounts.append(["--bind", tmp_path / mount["name"], root / inside])
                continue
            for key, text in api.get(objects.config_map("fleetkeep", volume["configMap"]["name"]))["data"].items():
                edit(settings := yaml.safe_load(text))
                put(f"{inside}/{key}", yaml.safe_dump(settings))
        image = {
            path: path for path in ("/usr", "/bin", "/lib", "/lib64", "/dev", "/proc", sys.prefix, sys.base_prefix)
        }
        image["/collections"] = installed["ANSIBLE_COLLECTIONS_PATH"]
        # A checkout under /tmp lies within the pod's volume, where its mount point must be made again.
        for inside, source in image.items():
            if os.path.exists(source):
                (root / inside.lstrip("/")).mkdir(parents=True, exist_ok=True)
                mounts.append(["--rbind", "-o", "X-mount.mkdir", source, root / inside.lstrip("/")])

        enter = ["unshare", "--map-user=1000", "--map-group=0", f"--root={root}", f"--wd={container['workingDir']}"]
        script = [*(["mount", *mount] for mount in mounts), [*enter, "bash", "/entrypoint", *container["args"]]]
        env = {
            "PATH": f"{BIN}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "LD_LIBRARY_PATH": f"{sys.base_prefix}/lib",
            "ANSIBLE_COLLECTIONS_PATH": "/collections",
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": deployed.server.rpartition(":")[2],
            **{variable["name"]: variable["value"] for variable in container["env"]},
            **(secret if container.get("envFrom") == [{"secretRef": {"name": "fleetkeep-s3"}}] else {}),
        }
        _wait_for_rbac(api, pod["serviceAccountName"])
        with audited(deployed) as requests:
            done = subprocess.run(
                ["unshare", "-rm", "sh", "-c", " && ".join(shlex.join(map(str, line)) for line in script)],
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        assert {request.user for request in requests} == {
            f"system:serviceaccount:fleetkeep:{pod['serviceAccountName']}"
        }
        if secret:
            return done.stdout
        refused = [(request.verb, request.resource) for request in requests if request.code == 403]
        results = [json.loads(path.read_text()) for path in Path(tmp_path, "reports").glob("[!l]*/results/*/*.json")]
        unseen = [("list", kind.partition(".")[0]) for result in results for kind in result.get("unseen_kinds", ())]
        assert sorted(refused) == sorted(unseen)
        assert len(list(Path(tmp_path, "reports").glob("[!l]*/report.html"))) == 1
        return done.stdout

    return run


def _wait_for_rbac(api, account):
    asked = {"verb": "list", "resource": "namespaces"}
    review = {"spec": {"user": f"system:serviceaccount:fleetkeep:{account}", "resourceAttributes": asked}}
    path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    wait_until(lambda: api.request("POST", path, review)["status"]["allowed"], "RBAC to take effect")


@pytest.mark.parametrize(
    ("name", "schedule"),
    [
        ("fleetkeep-hourly", "17 * * * *"),
        ("fleetkeep-driver-pdb", "* * * * *"),
        ("fleetkeep-workload-stopper", "*/10 * * * *"),
    ],
)
def test_runs_never_overlap_and_their_pods_meet_the_restricted_standard(deployed, name, schedule):
    spec = cron_job(deployed, name)
    assert (spec["schedule"], spec["concurrencyPolicy"]) == (schedule, "Forbid")
    labels = deployed.api.get(objects.namespace("fleetkeep"))["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "restricted"
    pod = deployed.api.create(objects.manifest("v1", "Pod", "fleetkeep", name, {"spec": pod_of(deployed, name)}))
    (container,) = pod["spec"]["containers"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert container["image"] == "registry.example.org/fleetkeep-ee:2.0.0"


def test_the_hourly_pod_reaps_the_oldest_jobs_and_repairs_notebooks(deployed, run_pod):
    api = deployed.api
    api.create(objects.namespace("team", labels=objects.PROFILE))
    for days in (2, 3):
        api.create(job("team", f"days-{days}", ttl="1 day", finished=ago(days=days)))
    api.create(job("team", "no-ttl", finished=ago(days=90)))
    _notebook, children = situations.restored_notebook(api, "team", "lab")

    log = run_pod("fleetkeep-hourly", lambda settings: settings.update(fleetkeep_max_changes=1))

    assert [obj["metadata"]["name"] for obj in api.items("batch/v1", "Job", "team")] == ["days-2", "no-ttl"]
    assert [api.get(child)["metadata"]["ownerReferences"][0]["name"] for child in children] == ["lab"] * 4
    assert "days-3" in log


def test_the_driver_pdb_pod_protects_a_new_driver(deployed, run_pod):
    deployed.api.create(objects.spark_application("default", "etl"))
    run_pod("fleetkeep-driver-pdb")
    assert deployed.api.get(objects.pdb("default", "etl-driver", None))["spec"]["minAvailable"] == 1


def test_the_stopper_pod_stops_what_is_outside_its_hours_but_not_in_its_own_namespace(deployed, run_pod):
    made = [deployed.api.create(objects.deployment(namespace, "web")) for namespace in ("default", "fleetkeep")]
    rule = {"name": "nights", "kinds": ["deployments.apps"], "names": ["web"], "awake": stoppable.hours(awake=False)}
    policy = {"fleetkeep_workload_stopper_rules": [rule], "fleetkeep_workload_stopper_min_age": "0"}

    run_pod("fleetkeep-workload-stopper", lambda settings: settings.update(policy))

    assert [deployed.api.get(one)["spec"]["replicas"] for one in made] == [0, 1]


def test_each_cron_job_keeps_its_journals_on_a_claim_of_its_own_for_30_days(deployed):
    pods = [pod_of(deployed, one["metadata"]["name"]) for one in deployed.api.items("batch/v1", "CronJob", "fleetkeep")]
    volumes = [{volume["name"]: volume for volume in pod["volumes"]} for pod in pods]
    settings = deployed.api.get(objects.config_map("fleetkeep", volumes[0]["settings"]["configMap"]["name"]))

    assert [one["reports"]["persistentVolumeClaim"]["claimName"] for one in volumes] == [
        claim["metadata"]["name"] for claim in deployed.api.items("v1", "PersistentVolumeClaim", "fleetkeep")
    ]
    assert yaml.safe_load(settings["data"]["store.yml"]) == {
        "fleetkeep_report_root": "/reports",
        "fleetkeep_report_retention": "30 days",
    }


@pytest.mark.parametrize("name", ["fleetkeep-hourly", "fleetkeep-driver-pdb"])
def test_the_overlay_keeps_them_in_a_bucket(deployed, run_pod, s3, name, request):
    request.addfinalizer(lambda: apply(deployed, "cronjob"))
    assert "persistentvolumeclaim" not in apply(deployed, "cronjob-s3")
    deployed.api.create(job("default", name, ttl="1h"))
    deployed.api.create(objects.spark_application("default", name))

    def edit(settings):
        settings.update(
            {"fleetkeep_report_root": f"s3://{BUCKET}/{name}"} if "fleetkeep_report_root" in settings else {}
        )

    run_pod(name, edit, s3.environment())

    assert any(name.encode() in s3.read(key) for key in s3.keys(f"{name}/") if "/journals/" in key)
    assert [volume for volume in pod_of(deployed, name)["volumes"] if "persistentVolumeClaim" in volume] == []
