"""A task ends for a signal that any of its threads takes."""

import signal
import subprocess
import sys

import pytest

from tools.collection import ROOT

ASLEEP = """
import signal, sys, threading, time
from plugins.module_utils._engine.watchdog import tied_to

def take_signal():
    time.sleep(0.2)
    signal.pthread_kill(threading.get_ident(), int(sys.argv[1]))

with tied_to(lambda: True):
    threading.Thread(target=take_signal).start()
    threading.Event().wait()
"""


@pytest.mark.parametrize(
    ("number", "raised"),
    [(signal.SIGINT, "KeyboardInterrupt"), (signal.SIGTERM, "Abandoned"), (signal.SIGHUP, "Abandoned")],
)
def test_a_signal_that_another_thread_takes_wakes_the_main_one(number, raised):
    command = [sys.executable, "-c", ASLEEP, str(int(number))]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=30)
    assert raised in done.stderr.splitlines()[-1]
