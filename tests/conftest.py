import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.ansible import Ansible
from tools import collection

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Under `nohup` or `&` these are ignored, and the processes that tests send them to would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

gc.set_threshold(100_000)  # a little more memory, and less time


@pytest.fixture(scope="session", autouse=True)
def _no_cluster_of_the_user(tmp_path_factory):
    clean = collection.environment(tmp_path_factory.mktemp("home"))
    os.environ.clear()
    os.environ.update(clean)
    os.environ.update(collection.quick_starts(tmp_path_factory.mktemp("startup")))


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The environment in which the built collection is installed."""
    env = collection.install(tmp_path_factory.mktemp("ansible"))
    # By default Ansible looks for its workers' results a thousand times a second.
    Path(env["ANSIBLE_CONFIG"]).write_text("[defaults]\ninternal_poll_interval = 0.01\n")
    return env


@pytest.fixture
def ansible(installed, tmp_path):
    return Ansible(installed, tmp_path)
