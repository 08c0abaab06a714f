"""report.html: the overview is plain HTML, and a script draws the entries from data in the page."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from ....module_utils._common.text import some
from ....module_utils._model.assessment import DAYS
from .. import findings, tallies, wording
from ..differences import differences
from ..model import Report
from . import assessment, costs, page_data

_ASSETS = Path(__file__).parent / "assets"
_MOST_COST_ROWS = 1000
_SCRIPTS = ("table", "view", "query", "rows", "csv", "controls", "places", "main")


def render(report: Report) -> str:
    script = "\n".join((_ASSETS / f"script/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        counted=wording.counted,
        words=wording.words,
        some=some,
        actor=wording.actor_of,
        prose=_prose,
        setting=wording.setting,
        pretty=lambda value: json.dumps(value, indent=2, ensure_ascii=False),
    )
    assessments = filter(None, (result.document.get("assessment") for result in report.results))
    return environment.get_template("page.html").render(
        report=report,
        mode=report.mode,
        counts=report.counts,
        mode_label=wording.mode_label(report),
        lead=wording.lead(report),
        money=costs.tables(report, _MOST_COST_ROWS),
        prices=wording.prices(report),
        no_prometheus=costs.NO_PROMETHEUS * report.costs.lacks_prometheus,
        places=page_data.places(report) if report.is_assessment else "",
        ttls_open_rows=all("longest_ttls" in one for one in assessments if one["finished"]),
        days=DAYS,
        headline=wording.headline(report),
        caveats=wording.caveats(report),
        actions=wording.actions(report.results),
        findings=findings.findings(report),
        differences=differences(report),
        change_reasons=tallies.change_reasons(report),
        kept_reasons=tallies.kept_reasons(report),
        kept_is_listed=all(len(one.entries("kept")) == one.counts["kept"] for one in report.results),
        not_done=sum(len(result.not_done) for result in report.results),
        rules=tallies.rules(report),
        assessment=report.assessment if report.is_assessment else None,
        ages=assessment.AGES,
        ttls=assessment.TTLS,
        starter_policy=wording.STARTER_POLICY,
        most_changes=max((result.counts["changes"] for result in report.results), default=0),
        link=_link,
        style=(_ASSETS / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=page_data.render(report),
    )


def _link(name: str, **filters: str) -> str:
    """The address of a filtered list of entries, as view.js reads it."""
    return "#" + urlencode({"list": name, **filters}, errors="replace")


def _prose(text: str) -> Markup:
    """An option's name, between backticks, is shown as code."""
    parts = enumerate(re.split(r"`([\w./-][\w./:= -]*)`", text))
    return Markup("").join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)
