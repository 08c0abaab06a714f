"""Work on a bounded number of threads."""

import threading

import pytest

from plugins.module_utils._kube import parallel as module
from plugins.module_utils._kube.parallel import parallel


def test_sparingly_quick_work_gets_one_thread(monkeypatch):
    monkeypatch.setattr(module, "_SHORT_ENOUGH_SECONDS", 3600)
    assert len(set(parallel(lambda _item: threading.current_thread(), range(50), 16, sparingly=True))) == 1


def test_sparingly_work_that_waits_gets_every_thread_and_no_more():
    together = threading.Barrier(3, timeout=60)

    def work(item):
        together.wait()
        return item, threading.current_thread()

    items, threads = zip(*parallel(work, range(60), 3, sparingly=True), strict=True)

    assert (items, len(set(threads))) == (tuple(range(60)), 3)


def test_sparingly_nothing_starts_after_a_failure():
    begun = []

    with pytest.raises(ZeroDivisionError):
        parallel(lambda item: begun.append(item) or 1 / (item - 2), range(50), 4, sparingly=True)

    assert begun == [0, 1, 2]
