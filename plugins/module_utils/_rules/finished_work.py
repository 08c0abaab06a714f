"""What the presets for finished work share: a TTL that counts from when the work ended."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._model.decisions import Note, Verdict
from .._model.marks import TTL, TTL_FAILED
from .._model.objects import Obj
from .._model.view import Query, View
from .._policy.actions.delete import delete
from .._policy.kinds.work import Kind
from .._policy.match import Match
from .._policy.preset import End, Preset
from .._policy.ttls import Ttls


class FinishedWork(Preset):
    if_deployed = "re-create it, and so run it again"
    kinds: Sequence[Kind]

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        annotation = self.book.ttl_annotation or TTL
        self._ttls = Ttls(options, annotation)
        self.action = delete(options["propagation_policy"])
        self.ttl_options = self._ttls.options
        self.weighed_marks = (annotation, TTL, TTL_FAILED)

    def queries(self, view: View) -> Iterator[Query[Any] | Note]:
        for kind in self.kinds:
            if resource := kind.served(view):
                yield Query(resource, kind.read, field_selector=kind.field_selector)

    def end(self, view: View, obj: Obj[Any], match: Match) -> End | Verdict:
        return self._ttls.end(obj, match.rule, view.scope.existing[str(obj.namespace)])
