"""The step "cascade". The garbage collector knows nothing of `fleetkeep/keep`, so the plan must."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from .._common.durations import BadTtl
from .._common.errors import Malformed, Unreadable
from .._common.times import NEVER, format_time
from .._model.decisions import NO_DEPENDENTS, Attention, Decision, Dependents, Kept, Output, Verdict
from .._model.marks import DELETE_AFTER, KEEP, KEEP_UNTIL, promised_until
from .._model.objections import beyond_scope, postponement, spared, unknown_mark
from .._model.objects import CLAIMS, DATA, NAMESPACES, NOT_RESTORABLE, PODS, Obj, Resource
from .._model.view import Query, View
from .actions.action import Due
from .end_marks import EndMarks
from .forever import ForeverRules
from .frees import count_frees
from .kinds import effects
from .kinds.dependents import is_made_by_a_controller, scratch_claims, users_of_ray_clusters
from .kinds.patterns import kind_patterns
from .kinds.system import BuiltIns
from .kinds.work import Work
from .match import Matches
from .new_data import NewData
from .owner_graph import Forbidden, OwnerGraph, owners_above
from .preset import Preset
from .rules import Rule
from .unseen import Unseen

_MOST_NAMES = 1000


class Cascade:
    """Holds back each deletion that would take too much with it."""

    def __init__(self, preset: Preset, options: Mapping[str, Any], marks: EndMarks, keys: frozenset[str]) -> None:
        self.preset, self.marks, self.keys, self.callers = preset, marks, keys, effects.Callers()
        self.ignored = kind_patterns(options.get("ignore_referrers") or ())
        self._delete_data = options["delete_data"]
        self._forbidden: Forbidden = {}

    def deletes_data(self, rule: Rule | None) -> bool:
        return self._delete_data if rule is None or rule.delete_data is None else rule.delete_data

    def settle(
        self,
        view: View,
        due: Sequence[Due],
        matches: Matches,
        at_hand: dict[Resource, list[Obj[Any]]],
        forever: ForeverRules,
        horizon: Callable[[Rule | None], datetime],
    ) -> Iterator[Decision]:
        """What becomes of each. `at_hand` are the kinds that have been listed whole."""

        def query_for(resource: Resource) -> Query[Any]:
            return forever.reading(Query(resource, keys=self.keys))

        # Where a refusal holds deletions back, each judgement asks again.
        forbidden = {} if self.preset.must_list_every_kind else self._forbidden
        graph = OwnerGraph(view, [one.obj for one in due], query_for, at_hand, forbidden)
        if not self.preset.must_list_every_kind:
            self._require_pods_and_claims(graph.unseen)
        dependents = {one: [] if effects.orphans(one.obj) else graph.dependents(one.obj) for one in due}
        judge = _Judge(self, view, graph, matches, forever, dependents)
        taken_by: dict[str | None, Obj[Any]] = {}
        verdicts: dict[Due, Verdict] = {}
        # An owner has more dependents than any of them has, unless they own each other.
        for one in sorted((one for one in due if dependents[one]), key=lambda o: (-len(dependents[o]), o.obj.address)):
            if one.obj.uid not in taken_by:
                verdicts[one] = judge.verdict(one, dependents[one], horizon(one.rule))
                if verdicts[one] is one:
                    taken_by.update((obj.uid, one.obj) for obj in dependents[one])
        going: dict[Due, Sequence[Obj[Any]]] = {}
        for one in due:
            if one not in verdicts and (deleted_with := taken_by.get(one.obj.uid)):
                yield Kept(one.obj, "goes_along", f"it goes with {deleted_with}")
            elif (verdict := verdicts.get(one) or judge.verdict(one, (), horizon(one.rule))) is not one:
                yield verdict
            else:
                going[one] = dependents[one]
        yield from count_frees(view, going)
        yield from going
        names = sorted(graph.unseen.causes)
        yield Output("unseen_kinds", lambda _takes_effect: names)

    def _require_pods_and_claims(self, unseen: Unseen) -> None:
        """A list that fails in any other way than by a refusal is never taken for an empty one."""
        for error in unseen.errors.values():
            if error.code != 403:
                raise error
        if refusals := [str(unseen.errors[kind]) for kind in (PODS, CLAIMS) if kind in unseen.errors]:
            module = self.preset.book.module
            failure = Unreadable(
                f"{' '.join(refusals)} Without that, {module} cannot see what a deletion would destroy.",
                reason="forbidden",
            )
            failure.code, failure.attempt = 403, "list Pods and claims"
            raise failure


class _Judge:
    """Of the deletions of one plan."""

    def __init__(
        self,
        cascade: Cascade,
        view: View,
        graph: OwnerGraph,
        matches: Matches,
        forever: ForeverRules,
        dependents: Mapping[Due, Sequence[Obj[Any]]],
    ) -> None:
        going = [obj for objects in dependents.values() for obj in objects]
        doomed = [*(one.obj for one in dependents), *going]
        self._teardowns = effects.teardowns(view, doomed)
        self._callers = cascade.callers.of(view, doomed) if cascade.preset.must_list_every_kind else {}
        self._cascade, self._view, self._graph, self._forever = cascade, view, graph, forever
        self._by_use = {obj.uid: match for obj, match in matches.items() if match.users or match.use_is_unknown}
        self._built_ins = BuiltIns(graph.kinds)
        self._scratch = scratch_claims(view, [obj for obj in going if obj.resource == CLAIMS])
        self._ray_users = users_of_ray_clusters(
            view, [obj for obj in going if obj.resource.name == "rayclusters.ray.io"]
        )
        self._untraced = self._untraced_data()
        self._poll = NewData(view, graph, self._is_marked)
        # What is in a namespace owns nothing that is cluster-scoped.
        cluster_scoped = [kind.name for kind in graph.unseen.errors if not kind.namespaced]
        self._blind_spots = {
            namespaced: graph.unseen.described((*cascade.ignored, *(cluster_scoped if namespaced else ())))
            for namespaced in ((True, False) if cascade.preset.must_list_every_kind else ())
        }

    def verdict(self, due: Due, going: Sequence[Obj[Any]], horizon: datetime) -> Verdict:
        """`due` itself if it may go."""
        namespaces = [obj.name for obj in (due.obj, *going) if obj.resource == NAMESPACES]
        obstacle = self._obstacle(due, going) if going else None
        if obstacle := obstacle or self._side_effect(due, going) or self._blind(due.obj, namespaces):
            return obstacle
        for obj in going:  # nothing goes before the time that it was promised, not even with something else
            if (promised := promised_until(obj.annotations)) and promised > due.at:
                if promised > horizon:
                    promise = f"its {DELETE_AFTER} annotation says {format_time(promised)}"
                    return Kept(due.obj, "postponed", f"{obj} would go with it, and {promise}", promised)
                due.at = promised
        due.dependents = self._summed_up(going)
        if self._teardowns and (lost := [obj for obj in (due.obj, *going) if obj.uid in self._teardowns]):
            due.dependents = due.dependents._replace(not_restorable=(*due.dependents.not_restorable, *lost))
        due.poll = self._poll
        # Running the rules again can double a run's time, which the Pods of finished work are not worth.
        only_its_pods = isinstance(due.obj.facts, Work) and all(obj.resource == PODS for obj in going)
        due.recheck = bool(due.dependents.journaled or (going and not only_its_pods))
        due.last_check = partial(self._still_holds_no_more, due, namespaces) if namespaces else None
        return due

    def _obstacle(self, due: Due, going: Sequence[Obj[Any]]) -> Verdict | None:
        doomed = due.obj
        if due.rests_on_use:
            return Kept(doomed, "in_use", f"it owns {going[0]}")
        uids = {doomed.uid, *(obj.uid for obj in going)}
        for obj in going:
            if why := self._is_marked(obj, due) or self._is_used(obj, uids):
                inside = obj.namespace == doomed.name and doomed.resource == NAMESPACES
                reason = "holds_what_stays" if inside else "owns_what_stays"
                return Attention(doomed, reason, f"{obj} would go with it, and must stay: {why}.{_unmark(obj, going)}")
        data = [obj for obj in going if obj.resource.name in DATA and obj.uid not in self._scratch]
        if data and not self._cascade.deletes_data(due.rule):
            detail = f"{data[0]} would go with it, and holds data. `delete_data: true` allows that."
            return Attention(doomed, "holds_data", detail, data)
        return None

    def _side_effect(self, due: Due, going: Sequence[Obj[Any]]) -> Attention | None:
        for obj in (due.obj, *going) if self._callers or self._teardowns else ():
            it = "it" if obj is due.obj else f"{obj} would go with it, and it"
            staying = [one for one in self._callers.get(obj.uid, ()) if all(one.uid != o.uid for o in going)]
            if staying:
                detail = f"{it} serves {staying[0]}, which would then fail. Remove that first."
                return Attention(due.obj, "serves_the_cluster", detail)
            if obj.uid in self._teardowns and not self._cascade.deletes_data(due.rule):
                detail = f"{it} takes along {self._teardowns[obj.uid]}, which cannot be seen from here."
                return Attention(due.obj, "holds_data", f"{detail} `delete_data: true` allows that.")
        return None

    def _is_marked(self, obj: Obj[Any], due: Due | None = None) -> str | None:
        """Why its marks, its place or a rule keep a dependent, if they do."""
        view = self._view
        if verdict := spared(view, obj) or beyond_scope(view, obj) or unknown_mark(view, obj):
            return verdict.detail.rstrip(".")
        if obj not in self._built_ins and (limit := self._cascade.preset.off_limits(view, obj)):
            return limit.detail
        try:
            promised_until(obj.annotations)
            mark = self._cascade.marks.latest(obj, self._graph.controllers(obj, due.obj if due else obj))
        except (Malformed, BadTtl) as error:
            return f"a mark of its own cannot be read. {error}"
        if mark and mark.end > view.now:
            return f"its {mark} keeps it {'for ever' if mark.end == NEVER else f'until {format_time(mark.end)}'}"
        # A rule can give what failed an end, and keep the rest for ever. Its own parts do not undo that.
        return self._forever.why(obj, but_for=due.rule if due else None)

    def _is_used(self, obj: Obj[Any], going: Container[str | None]) -> str | None:
        """From outside. A program that finds it by a label, such as Helm, keeps its records with their subject."""
        match = self._by_use.get(obj.uid)
        if match and (user := next((u for u in match.users if u.uid is not None and u.uid not in going), None)):
            return f"{user.name} uses it"
        if match and match.use_is_unknown:
            return "it may be in use"
        return next((why for uid, why in self._ray_users.get(obj, ()) if uid not in going), None)

    def _untraced_data(self) -> dict[str | None, str]:
        """By namespace: data that must stay, and that anything there may own through a kind that was not seen."""
        graph, found = self._graph, {}
        for obj in graph.by_uid.values() if graph.unseen.causes else ():
            if obj.resource.name in DATA and not obj.deleted and (why := self._is_marked(obj)):
                for owner in owners_above(obj, lambda owner: graph.by_uid.get(owner.uid)):
                    if owner.uid not in graph.by_uid and graph.unseen.has(owner.group_kind):
                        kind = ".".join(filter(None, (owner.kind, owner.group)))
                        found[obj.namespace] = (
                            f"{obj} must stay ({why}), and would go with {owner}. Who owns that is not known, because "
                            f"{kind} cannot be listed. Grant `list` on that kind, or repair its API."
                        )
        return found

    def _blind(self, doomed: Obj[Any], namespaces: Sequence[str]) -> Attention | None:
        if namespaces and (unseen := self._graph.unseen.described()):
            return Attention(doomed, "scan_incomplete", f"what would go with it is not known: {unseen}")
        if unseen := self._blind_spots.get(doomed.resource.namespaced):
            advice = "If nothing of those kinds matters, name them in `ignore_referrers`."
            return Attention(doomed, "scan_incomplete", f"what would go with it is not known: {unseen} {advice}")
        untraced = (
            self._untraced.get(doomed.namespace) if doomed.namespace else next(iter(self._untraced.values()), None)
        )
        return Attention(doomed, "scan_incomplete", untraced) if untraced else None

    def _summed_up(self, going: Sequence[Obj[Any]]) -> Dependents:
        if not going:
            return NO_DEPENDENTS
        journaled = tuple(obj for obj in going if self._is_journaled(obj))
        return Dependents(
            dict(sorted(Counter(obj.resource.name for obj in going).items())),
            journaled,
            tuple(obj for obj in going if obj.resource.name in NOT_RESTORABLE and obj.uid not in self._scratch),
            tuple(map(str, islice(dict.fromkeys((*journaled, *going)), _MOST_NAMES))),
        )

    def _is_journaled(self, obj: Obj[Any]) -> bool:
        """A controller would make a claim anew, but not what was in it."""
        if obj.resource.name in DATA:
            return obj.uid not in self._scratch
        return not is_made_by_a_controller(obj) and obj not in self._built_ins

    def _still_holds_no_more(self, due: Due, namespaces: Iterable[str], view: View) -> bool:
        """The rules' own second look takes as long as the cluster is large. This one is quick, and comes after it."""
        unseen, graph = Unseen(), self._graph
        queries = [replace(graph.query(kind), namespace=name) for name in namespaces for kind in graph.kinds]
        contents = [obj for obj in unseen.read(view, queries) if not obj.deleted]
        if unseen.errors or not self._summed_up(contents).within(due.dependents):
            return False
        return not any(self._is_marked(obj, due) or postponement(obj, view.now) for obj in contents)


def _unmark(marked: Obj[Any], going: Sequence[Obj[Any]]) -> str:
    """A Deployment copies its annotations to its ReplicaSets, and never takes one off."""
    keys = [key for key in (KEEP, KEEP_UNTIL) if key in marked.annotations]
    if not (keys and marked.resource.name == "replicasets.apps" and marked.controller):
        return ""
    names = [one.name for one in going if one.owners == marked.owners and keys[0] in one.annotations]
    command = f"kubectl -n {marked.namespace} annotate replicasets {' '.join(names)} {keys[0]}-"
    return f" If {marked.controller} no longer has that mark, this is a copy. To remove it: {command}"
