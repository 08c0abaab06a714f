"""report.html: the overview is plain HTML, and a script draws the entries from data in the page."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from .. import findings, wording
from ..differences import differences
from ..model import LISTS, Report

_ASSETS = Path(__file__).parent / "assets"


def render(report: Report) -> str:
    template, style, script = ((_ASSETS / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        number="{:,}".format,
        counted=wording.counted,
        words=wording.words,
        some=wording.some,
        setting=wording.setting,
        pretty=lambda value: json.dumps(value, indent=2, ensure_ascii=False),
    )
    return environment.from_string(template).render(
        report=report,
        mode=report.mode,
        counts=report.counts,
        mode_label=wording.MODES[report.mode],
        headline=wording.headline(report),
        caveats=wording.caveats(report),
        actions=wording.actions(report.results),
        findings=findings.findings(report),
        differences=differences(report),
        change_reasons=findings.change_reasons(report),
        kept_reasons=findings.kept_reasons(report),
        most_changes=max((result.counts["changes"] for result in report.results), default=0),
        link=_link,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_data(report),
    )


def _link(name: str, **filters: str) -> str:
    """The address of a filtered list of entries, as page.js reads it."""
    return "#" + urlencode({"list": name, **filters}, errors="replace")


def _data(report: Report) -> str:
    """Each list as a flat run of indexes into one table of strings, in the order of COLUMNS in page.js."""
    strings: dict[str, int] = {}
    lists: dict[str, list[int]] = {name: [] for name in LISTS}
    for cluster in report.clusters:
        for result in cluster.results:
            for name, cells in lists.items():
                for entry in result.entries(name):
                    own = (entry.get(key) for key in ("kind", "namespace", "name", "action", "outcome", "reason"))
                    row = (cluster.name, result.module, *own, wording.detail(entry))
                    cells.extend(strings.setdefault(str(text or ""), len(strings)) for text in row)
    # With no "<" left, nothing in the data can end its script element.
    return json.dumps({"strings": list(strings), "lists": lists}, separators=(",", ":")).replace("<", "\\u003c")
