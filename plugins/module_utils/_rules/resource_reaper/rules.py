"""Which objects of any kind have reached the end that an annotation or a rule gives them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from ..._common.text import first_of
from ..._common.times import format_time, parse_time
from ..._model.decisions import Attention, Decision, Doubt, Expiry, Gap, Kept, Note, Verdict
from ..._model.objects import Obj
from ..._model.view import View, spared
from ..shared.along import says_forever
from ..shared.built_ins import BuiltIns
from ..shared.durations import Ttl
from ..shared.reaping import Lifetime, being_deleted, owned
from ..shared.ttls import BadTtl
from .annotations import End, latest_end
from .findings import Finding, Findings
from .limits import needs_its_exact_name, untouchable
from .policy import Policy
from .rule import ResourceRule
from .takes_along import TakesAlong


class ResourceReaper:
    def __init__(self, options: Mapping[str, Any], janitor_rules: Sequence[ResourceRule] = ()) -> None:
        self._policy = Policy(options, janitor_rules)

    def why_only_a_preview(self) -> str | None:
        names = [rule.name for rule in self._policy.book.rules if rule.unused and not rule.is_forever]
        if names and not self._policy.reaping.notices.are_given:
            return f"The rule {names[0]!r} has `unused`, which needs a `notice`, such as 7 days, outside check mode."
        return None

    def decide(self, view: View) -> Iterator[Decision]:
        policy, catalog = self._policy, view.catalog()
        yield from list(policy.check_kinds([*catalog.resources, *catalog.cluster_scoped]))
        findings, built_ins = Findings(view, catalog, policy), BuiltIns(catalog.resources)
        policy.reaping.set_clock(view)
        verdicts = [self._judge(view, obj, finding, built_ins) for obj, finding in findings.by_uid.values()]
        if due := [verdict for verdict in verdicts if isinstance(verdict, Expiry)]:
            verdicts = [verdict for verdict in verdicts if not isinstance(verdict, Expiry)]
            verdicts += TakesAlong(view, catalog, policy, findings).settle(due)
        yield from policy.reaping.notices.conclude(view, verdicts)
        yield policy.book.matched(finding.rule for _obj, finding in findings.by_uid.values())
        yield from self._remarks(findings)

    def _judge(self, view: View, obj: Obj[Any], finding: Finding, built_ins: BuiltIns) -> Verdict:
        given = self._policy.own_ends.given(obj)
        if not (given or finding.rule):
            return _in_use(obj, finding) or Kept(obj, "no_ttl", "no annotation or rule gives it an end")
        if exempt := self._exempt(view, obj, built_ins):
            return exempt
        try:
            end = latest_end(obj, given) if given else _by_rule(obj, finding)
        except BadTtl as error:
            return Attention(obj, "invalid_ttl", f"{error}. The {obj.resource.kind} stays until that is corrected.")
        if isinstance(end, Verdict):
            return end
        if (forever := says_forever(obj)) or end.at is None:
            return Kept(obj, "ttl_forever", forever or end.story)
        created = parse_time(obj.created)
        life = Lifetime(max(finding.passed.since or created, created), end.at, end.story, finding.rule)
        is_unused = finding.rests_on_use and not given
        verdict = self._policy.reaping.by_time(obj, view.now, life, "unused_expired" if is_unused else "ttl_expired")
        if isinstance(verdict, Expiry):
            verdict.recheck = is_unused
        return verdict

    def _exempt(self, view: View, obj: Obj[Any], built_ins: BuiltIns) -> Verdict | None:
        if verdict := spared(view, obj) or being_deleted(obj, view.now) or untouchable(obj, view.scope.selection):
            return verdict
        if obj in built_ins:
            return Kept(obj, "never_deleted", "the control plane puts it into every namespace")
        if obj.owners and not self._policy.include_owned:
            return owned(obj)
        return self._policy.reaping.recreated(obj)

    def _remarks(self, findings: Findings) -> Iterator[Note]:
        if not findings.kinds:
            yield Note("none of the task's kinds is served and in scope")
        if findings.usage and findings.usage.gap:
            advice = "If those kinds refer to nothing that matters, name them in `ignore_referrers`"
            yield Gap(f"nothing counts as unused, because {findings.usage.gap} {advice}")
        for rule in self._policy.book.rules:
            for expression in rule.expressions:
                if missing := expression.fields_never_found():
                    yield Doubt(
                        f"In the rule {rule.name!r}, `{expression.key}` reads the field {', '.join(missing)}, which no "
                        "examined object has. Check its spelling: after `!` or in `!=`, a missing field matches all.",
                        warning=True,
                    )


def _by_rule(obj: Obj[Any], finding: Finding) -> End | Verdict:
    rule = cast(ResourceRule, finding.rule)
    ttl = cast(Ttl, rule.ttl)  # each has one
    if finding.error:
        return Attention(obj, "expression_failed", f"in the rule {rule.name}, {finding.error}. It stays.")
    if finding.use_is_unknown:
        return Attention(obj, "use_unknown", "not every kind that may refer to it could be listed. See the task's msg.")
    if needs_its_exact_name(obj.resource) and not (rule.names_exactly(obj.resource) or rule.is_forever):
        return Kept(obj, "not_named", f"the rule {rule.name} matches it, but does not name {obj.resource.name} exactly")
    # kube-janitor's idea of an unmounted claim takes in that of a workload that is scaled to zero.
    if finding.rests_on_use and (in_use := _in_use(obj, finding)):
        return in_use
    start = finding.passed.since or parse_time(obj.created)
    story = f"{'since' if finding.passed.since else 'created'} {format_time(start)}, {ttl}"
    return End(ttl.duration.after(start), f"nothing refers to it, {story}" if finding.rests_on_use else story)


def _in_use(obj: Obj[Any], finding: Finding) -> Kept | None:
    users = [user.name for user in finding.users]
    return Kept(obj, "in_use", f"it is used by {first_of(users, 3)}") if users else None
