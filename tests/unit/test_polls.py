"""How old the poll behind a write can be, by a clock that the test moves."""

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.write.polls import Polls
from plugins.module_utils._model.objects import PODS, Obj


class Cluster:
    def __init__(self, seconds_for_all, seconds_for_one=0.01):
        self.now, self.reads, self._seconds = 0.0, [], {True: seconds_for_all, False: seconds_for_one}
        self.polls = Polls(None, lambda: self.now)

    def poll(self, _view, namespace):
        self.reads.append((self.now, namespace))
        self.now += self._seconds[namespace is None]
        return lambda obj: obj.name == "affected"

    def allows(self, namespace, name="it"):
        return self.polls.still_holds(self.poll, Obj(PODS, namespace, name))


@pytest.mark.parametrize(
    ("seconds_for_all", "namespaces_read"), [(0.1, {None}), (3, {None, "a", "b"}), (60, {None, "a", "b"})]
)
def test_no_write_rests_on_a_read_that_began_five_seconds_before_and_few_reads_serve_all(
    seconds_for_all, namespaces_read
):
    cluster = Cluster(seconds_for_all)

    for namespace in ["a"] * 500 + ["b"] * 500:
        assert cluster.allows(namespace)
        assert cluster.now - max(start for start, place in cluster.reads if place in (None, namespace)) < 5
        cluster.now += 0.02

    assert ({place for _start, place in cluster.reads}, len(cluster.reads) < 15) == (namespaces_read, True)
    assert not cluster.allows("b", "affected")


def test_where_no_read_is_quick_enough_nothing_is_written():
    with pytest.raises(Failure, match="could miss a new claim"):
        Cluster(6, 6).allows("a")
