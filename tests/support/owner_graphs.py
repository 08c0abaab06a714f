"""Random graphs of owners with random marks, and what must become of them. It shares no code with the collection."""

from dataclasses import dataclass, field

from tests.support.resources import deployment, secret
from tools.lab import objects, workloads
from tools.lab.objects import manifest, owned_by

POLICIES = {
    "job_reaper": ("Job", {"default_ttl": "1 day"}),
    "workload_reaper": ("Workflow", {"default_ttl": "1 day", "kinds": ["workflows.argoproj.io"]}),
    "resource_reaper": ("Deployment", {"rules": [{"name": "old", "kinds": ["deployments.apps"], "ttl": "0"}]}),
}
"""For each reaper, a kind and the options under which all of that kind are due."""


def snapshot(ns, name, **meta):
    return manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", ns, name, **meta)


_MAKERS = {
    "Job": objects.job,
    "Workflow": workloads.workflow,
    "Deployment": deployment,
    "Pod": workloads.finished_pod,
    "running Pod": lambda ns, name, **meta: objects.pod(ns, name, phase="Running", **meta),
    "StatefulSet": lambda ns, name, **meta: objects.stateful_set(ns, name, {}, **meta),
    "ConfigMap": objects.config_map,
    "Secret": secret,
    "claim": objects.claim,
    "snapshot": snapshot,
}
_MARKS = [
    {"annotations": {"fleetkeep/keep": "true"}},
    {"labels": {"fleetkeep/keep-until": "2999-01-01"}},
    {"annotations": {"fleetkeep/expires": "2999-01-01"}},
    {"annotations": {"fleetkeep/delete-after": "2999-01-01"}},
    {"annotations": {"fleetkeep/max-age": "100 years"}},
    *({"annotations": {key: "forever"}} for key in ("fleetkeep/max-age", "fleetkeep/ttl", "janitor/ttl", "ttl")),
    {"annotations": {"fleetkeep/kepe": "true"}},
]


@dataclass
class World:
    objects: list = field(default_factory=list)
    marked: set = field(default_factory=set)

    @classmethod
    def make(cls, dice, ns, create, root):
        """`create` gives a manifest its UID. Each object may be owned by up to two earlier ones."""
        world = cls()
        for number in range(dice.randint(3, 12)):
            is_root = number == 0 or dice.random() < 0.2
            owners = [] if is_root else dice.sample(world.objects[-4:], 2 if number > 1 and dice.random() < 0.15 else 1)
            references = [
                {**owned_by(one)[0], "controller": not n and dice.random() < 0.7} for n, one in enumerate(owners)
            ]
            marks = dice.choice(_MARKS) if dice.random() < 0.15 else {}
            make = _MAKERS[root if is_root else dice.choice(list(_MAKERS))]
            world.objects.append(made := create(make(ns, f"n{number}", ownerReferences=references, **marks)))
            world.marked.update([_uid(made)] if marks else [])
        return world

    def must_stay(self, *, delete_data):
        data = {_uid(raw) for raw in self.objects if raw["kind"] in ("PersistentVolumeClaim", "VolumeSnapshot")}
        return self.marked | (set() if delete_data else data)

    def collected(self, deleted, *, lost=all):
        """As the garbage collector would: what has lost all its owners goes, until nothing more does."""
        gone = set(deleted)
        for raw in self.objects:
            references = raw["metadata"].get("ownerReferences")
            if references and lost(reference["uid"] in gone for reference in references):
                gone.add(_uid(raw))
        return gone

    def must_go(self, *, delete_data):
        """The objects without an owner that nothing below them holds back."""
        roots = (_uid(raw) for raw in self.objects if not raw["metadata"].get("ownerReferences"))
        return {uid for uid in roots if not self.collected([uid], lost=any) & self.must_stay(delete_data=delete_data)}


def _uid(raw):
    return raw["metadata"]["uid"]
