"""Runs modules against one cluster."""

from dataclasses import dataclass, field

from tests.support.audit import audited
from tests.support.engine import run_engine
from tools.lab.controlplane import ControlPlane


@dataclass
class Keeper:
    cluster: ControlPlane
    defaults: dict = field(default_factory=dict)

    def run(self, module, *, check=False, env=None, **options):
        """The result, failed or not. An option given as None is unset."""
        options = {"kubeconfig": self.cluster.kubeconfig, "explain": True, **self.defaults, **options}
        return run_engine(module, options, check=check, env=env)

    def preview(self, module, **options):
        """Check mode, which must succeed and send no write."""
        with audited(self.cluster) as requests:
            result = self.run(module, check=True, **options)
        assert not result.get("failed"), result["msg"]
        assert requests.writes == []
        return result

    def converge(self, module, **options):
        """Preview, apply, and run again. The run must do exactly what the preview showed, and the second nothing."""
        preview = self.preview(module, **options)
        with audited(self.cluster) as requests:
            result = self.run(module, **options)
        assert not result.get("failed"), result["msg"]
        assert [_shown(entry) for entry in result["changes"]] == [_shown(entry) for entry in preview["changes"]]
        assert all(entry["outcome"] == "done" for entry in result["changes"]), result["changes"]
        assert result["changed"] == preview["changed"] == bool(result["changes"])
        events = sum(entry["reason"] in ("notice_given", "idle", "max_runtime") for entry in result["changes"])
        assert len(requests.effective_writes) == result["summary"]["changes"] + events
        with audited(self.cluster) as requests:
            again = self.run(module, **options)
        assert (again["changed"], again.get("failed"), requests.writes) == (False, None, [])
        return result

    def refusal(self, module, **options):
        """The message with which the task fails, in check mode and in a real run alike, having written nothing."""
        with audited(self.cluster) as requests:
            preview, result = self.run(module, check=True, **options), self.run(module, **options)
        assert (preview.get("failed"), result.get("failed"), result["changed"]) == (True, True, False), result["msg"]
        assert preview["msg"] == result["msg"]
        assert requests.writes == []
        return result["msg"]


def _shown(entry):
    return [entry[key] for key in ("action", "kind", "namespace", "name", "reason")]
