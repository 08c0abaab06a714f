"""The preset for objects of any kind, whose end an annotation or a rule gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from .._common.durations import Duration, Ttl
from .._common.errors import Failure
from .._common.text import first_of
from .._common.times import NEVER, format_time, parse_time
from .._model.decisions import Attention, Doubt, Kept, Note, Verdict
from .._model.objects import DATA, NAMESPACES, Obj, Resource
from .._model.scope import is_glob, matches_any
from .._model.view import Query, View
from .._options.reapers import RESOURCE_RULE
from .._policy import conventions, janitor
from .._policy.actions.delete import delete
from .._policy.end_marks import EndMarks
from .._policy.kinds.patterns import EVENTS, kind_patterns, meant_by, names_of
from .._policy.kinds.system import BOOTSTRAPPED, BuiltIns, system_object
from .._policy.match import Match
from .._policy.preset import End, Preset
from .._policy.rules import Rule, Rulebook, read_rules

_ONLY_BY_NAME = ("secrets", "leases.coordination.k8s.io", *EVENTS, *DATA)


class ResourceReaper(Preset):
    keys = (*conventions.KEYS, BOOTSTRAPPED)
    must_list_every_kind = True

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self.action = delete(options["propagation_policy"])
        self._built_ins = BuiltIns(())
        self._marks = EndMarks.that_expire(self.book)
        self._kinds, self._excluded = (kind_patterns(options[name] or ()) for name in ("kinds", "exclude_kinds"))
        if not (self._kinds or self.book.rules):
            raise Failure("resource_reaper has nothing to look at. Give it `kinds`, `rules` or `janitor_rules_file`.")
        asks_about_use = any(rule.unused or rule.reads_context for rule in self.book.rules)
        if asks_about_use and matches_any("pods", kind_patterns(options["ignore_referrers"] or ())):
            raise Failure(
                "`ignore_referrers` may not match pods beside a rule about use: nearly everything would be unused.",
                option="ignore_referrers",
            )

    @staticmethod
    def rulebook(options: Mapping[str, Any]) -> Rulebook:
        """`janitor_rules` is what `janitor_rules_file` holds."""
        rules = read_rules(options.get("rules"), RESOURCE_RULE)
        honor = list(options.get("honor") or ())
        if path := options.get("janitor_rules_file"):
            rules += janitor.read_rules(options["janitor_rules"], path)
            honor.append("kube-janitor")
        return Rulebook(
            "resource_reaper", rules, honor=honor, deployment_time=options.get("deployment_time_annotation")
        )

    def queries(self, view: View) -> Iterator[Query[Any] | Note]:
        catalog, scope = view.catalog(), view.scope
        self._built_ins = BuiltIns(catalog.resources)
        yield from self._check_kinds([*catalog.resources, *catalog.cluster_scoped])
        of_cluster = [NAMESPACES] if scope.selection.chooses_namespaces else catalog.cluster_scoped
        kinds = sorted(filter(self._examines, (*catalog.resources, *of_cluster)))
        for kind in kinds:
            yield Query(
                kind, only=(lambda raw: raw["metadata"]["name"] in scope.selected) if kind == NAMESPACES else None
            )
        if not kinds:
            yield Note("none of the task's kinds is served and in scope")

    def settled(self, view: View, obj: Obj[Any], match: Match) -> Kept | None:
        if match.rule or self._marks.are_on(obj):
            return None
        return _in_use(obj, match) or Kept(obj, "no_ttl", "no annotation or rule gives it an end")

    def lacks_notice(self, rule: Rule, notice: Duration | None) -> str | None:
        if rule.unused and not rule.only_holds_back and (notice is None or notice.is_zero):
            return "`unused` needs a `notice`, such as 7 days, outside check mode."
        return None

    def off_limits(self, view: View, obj: Obj[Any]) -> Kept | None:
        if obj in self._built_ins:
            return Kept(obj, "never_deleted", "the control plane puts it into every namespace")
        return system_object(obj, view.scope.selection)

    def end(self, view: View, obj: Obj[Any], match: Match) -> End | Verdict:
        mark, rule, created = self._marks.latest(obj), cast(Rule, match.rule), parse_time(obj.created)
        if match.instead and (not mark or any(one.outranks_annotations for one in match.instead)):
            if match.error:
                return Attention(obj, "expression_failed", f"in the rule {rule.name}, {match.error}. It stays.")
            return Attention(
                obj, "use_unknown", "not every kind that may refer to it could be listed. See the task's msg."
            )
        if tool := conventions.keeper_of_record(obj):
            return Kept(obj, "release_record", f"{tool} records in it what it has deployed. It goes with its Namespace")
        start = match.passed.since or created
        if mark.key == janitor.TTL if mark else isinstance(rule, janitor.JanitorRule):
            start = janitor.deployment_time(obj, self.book.deployment_time or janitor.USUAL_DEPLOYMENT_TIME)
            if start > created and not self.book.deployment_time:
                return Attention(
                    obj,
                    "redeployed",
                    f"its {janitor.USUAL_DEPLOYMENT_TIME} annotation says {format_time(start)}, from which "
                    "kube-janitor may count. Set `deployment_time_annotation`.",
                )
        if mark:
            return End(mark.end, max(start, created), f"created {obj.created}, {mark}")
        if _needs_its_exact_name(obj.resource) and not (rule.names_exactly(obj.resource) or rule.says_forever):
            return Kept(
                obj, "not_named", f"the rule {rule.name} matches it, but does not name {obj.resource.name} exactly"
            )
        # kube-janitor's idea of an unmounted claim takes in that of a workload that is scaled to zero.
        if match.rests_on_use and (in_use := _in_use(obj, match)):
            return in_use
        ttl = cast(Ttl, rule.ttl)  # each has one
        event = "stopped" if rule.stopped else "since" if start != created or match.passed.since else "created"
        story = f"{event} {format_time(start)}, {ttl}"
        end = End(ttl.duration.after(start) or NEVER, max(start, created), story)
        return (
            end._replace(story=f"nothing refers to it, {story}", reason="unused_expired") if match.rests_on_use else end
        )

    def _examines(self, resource: Resource) -> bool:
        if any(matches_any(name, self._excluded) for name in names_of(resource)):
            return False
        rules = [rule for rule in self.book.rules_for(resource) if not rule.only_holds_back]
        if _needs_its_exact_name(resource):
            return resource.name in self._kinds or any(rule.names_exactly(resource) for rule in rules)
        return bool(rules) or matches_any(resource.name, self._kinds)

    def _check_kinds(self, served: Sequence[Resource]) -> Iterator[Note]:
        """A fleet's clusters differ, so a kind may be absent. But one that is there under another name is a slip."""
        rules = [rule for rule in self.book.rules if not isinstance(rule, janitor.JanitorRule)]
        places = [("`kinds`", self._kinds, True), ("`exclude_kinds`", self._excluded, False)]
        places += [(f"In `rules`, {one.name!r}: `kinds`", one.kinds or (), not one.only_holds_back) for one in rules]
        for place, patterns, chooses in places:
            for pattern in patterns:
                matching = [resource for resource in served if matches_any(resource.name, [pattern])]
                if not matching and (meant := meant_by(pattern, served)):
                    raise Failure(
                        f"{place} holds {pattern!r}. Kinds are written as plural.group: {' or '.join(meant)}."
                    )
                if not matching:
                    yield Doubt(f"{place} holds {pattern[:80]!r}, which matches no kind of this cluster.", warning=True)
                elif chooses and is_glob(pattern) and not any(map(self._examines, matching)):
                    only = f"{place} holds {pattern!r}, which matches only kinds that are excluded"
                    yield Doubt(f"{only} or must be named exactly, such as {matching[0].name}.", warning=True)


def _needs_its_exact_name(resource: Resource) -> bool:
    return not resource.namespaced or resource.name in _ONLY_BY_NAME


def _in_use(obj: Obj[Any], match: Match) -> Kept | None:
    users = [user.name for user in match.users]
    advice = " (see `unused_despite`)" * all(user.key for user in match.users)
    return Kept(obj, "in_use", f"it is used by {first_of(users, 3)}{advice}") if users else None
