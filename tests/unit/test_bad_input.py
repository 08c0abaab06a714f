"""Any input to a parser of ours gives a value or a clear error, and none can use up the memory."""

import contextlib
import json
import resource
from datetime import datetime, timezone
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plugins.module_utils._common import durations
from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.journal.runs import read_runs
from plugins.module_utils._engine.plan_file import Approval
from plugins.module_utils._kube import endpoint
from plugins.module_utils._kube.transport import Transport
from plugins.module_utils._model import marks
from plugins.module_utils._model.decisions import Verdict
from plugins.module_utils._model.scope import Selection
from plugins.module_utils._model.selectors import Selector
from plugins.module_utils._model.view import Cluster
from plugins.module_utils._options.table import VARIABLES
from plugins.module_utils._rules.undo import Undo
from plugins.plugin_utils._task.values import converted
from tests.support.engine import run_with_limit, validated
from tests.support.plain import PlainView

FIXTURES = Path(__file__).parent.parent / "fixtures"
PLAN = json.loads((FIXTURES / "plan-v1.json").read_text())
JOURNAL = list(map(json.loads, (FIXTURES / "journal-v1.jsonl").read_text().splitlines()))
USER = {
    "token": "t",
    "as": "a",
    "as-uid": "1",
    "as-groups": ["g"],
    "as-user-extra": {"k": ["v"]},
    "username": "u",
    "exec": {
        "command": "/nonexistent",
        "args": ["a"],
        "env": [{"name": "A", "value": "b"}],
        "provideClusterInfo": True,
    },
}
CLUSTER = {
    "server": "https://a.invalid",
    "proxy-url": "http://b.invalid",
    "tls-server-name": "a",
    "insecure-skip-tls-verify": True,
    "certificate-authority-data": "",
    "extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"a": 1}}],
}
OIDC = {"name": "oidc", "config": {"id-token": "a.b.c"}}
LOGINS = [
    USER,
    {"auth-provider": OIDC},
    {"exec": USER["exec"]},
    {"tokenFile": "f", "client-certificate": "f", "client-key-data": "eA=="},
]
KUBECONFIGS = [
    {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": CLUSTER}],
        "users": [{"name": "u", "user": user}],
    }
    for user in LOGINS
]
ODD_VALUES = [None, True, -1, 1.5, "", "x", "\x00", "é\n", "http://[", [], ["x"], [[]], [{}], {}, {"x": {}}]
_MISSING = object()
RULES = VARIABLES["fleetkeep_job_reaper_rules"]


def damaged(document):
    """The document with one value, anywhere, replaced by another or taken out."""
    children = list(document.items() if isinstance(document, dict) else enumerate(document))
    for key, child in children:
        for other in [_MISSING, *ODD_VALUES, *(damaged(child) if isinstance(child, (dict, list)) else ())]:
            kept = [
                (name, other if name == key else value)
                for name, value in children
                if not (name == key and other is _MISSING)
            ]
            yield dict(kept) if isinstance(document, dict) else [value for _name, value in kept]


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(), max_size=12).map("".join)


def read_kubeconfig(text):
    """Whether it is accepted."""
    try:
        found = endpoint.locate({"kubeconfig_content": text}, {}, 1, print)
        Transport(found, found.login(), 1, 1).close()
    except Failure:
        return False
    return True


@given(
    texts_of(
        "1",
        "0",
        ".",
        "e9",
        " ",
        "h",
        "M",
        "P",
        "T",
        "day",
        "months",
        "+",
        ",",
        "²",
        "\N{ARABIC-INDIC DIGIT ONE}",
        "9" * 50,
        "next ",
        "İ",
        "\N{LATIN SMALL LETTER LONG S}",
    )
)
@example("fir\N{LATIN SMALL LETTER LONG S}t day")
def test_durations(text):
    with contextlib.suppress(durations.BadDuration):
        assert durations.parse(text).seconds >= 0


@given(st.integers(0, 999), st.integers(0, 999), texts_of("", " ", "x", "-", "²"))
def test_a_duration_with_text_after_it_is_refused_or_no_shorter(days, hours, rest):
    text, seconds = f"{days} days {hours}h", days * 86400 + hours * 3600

    assert durations.parse(text).seconds == seconds
    with contextlib.suppress(durations.BadDuration):
        assert durations.parse(f"{text} {rest}").seconds >= seconds


@given(
    texts_of("a", "b/c", "=", "==", "!", " in ", " notin ", " İn ", "(", ")", ",", "<", ">", "1", "²", " "),
    st.text(max_size=3),
)
@example("a>1", "²")
@example("a İn (b)", "b")
def test_selectors(text, label):
    with contextlib.suppress(Failure):
        selector = Selector.parse(text, "selector")
        assert Selector.parse(str(selector), "selector").matches({"a": label}) == selector.matches({"a": label})


TERMS = {
    "a": lambda a: a is not None,
    "!a": lambda a: a is None,
    "a=1": lambda a: a == "1",
    "a == b": lambda a: a == "b",
    "a!=1": lambda a: a != "1",
    "a in (1, b)": lambda a: a in ("1", "b"),
    "a notin (b)": lambda a: a != "b",
    "a>1": lambda a: a == "2",
}


@given(st.lists(st.sampled_from(sorted(TERMS)), min_size=1, max_size=3), st.sampled_from([None, "1", "2", "b"]))
def test_a_selector_means_all_of_its_terms_and_one_bad_term_refuses_it(terms, value):
    selector = Selector.parse(", ".join(terms), "selector")

    assert selector.matches({} if value is None else {"a": value}) == all(TERMS[term](value) for term in terms)
    with pytest.raises(Failure):
        Selector.parse(", ".join([*terms, "a in b"]), "selector")


@given(texts_of("2026", "-", "12", "31", "T", ":", "00", "Z", "+", "W", "9999", "0001"))
def test_keep_until_in_the_year_1_keeps_whatever_it_says(text):
    assert marks.hold({}, {marks.KEEP_UNTIL: text}, datetime.min.replace(tzinfo=timezone.utc)) or text.startswith(
        "0001"
    )


@settings(max_examples=300)
@given(
    texts_of(
        "a: ",
        "- ",
        "\n",
        "  ",
        "&a ",
        "*a",
        "<<: ",
        "!!int ",
        "!x ",
        "{",
        "}",
        "[",
        "]",
        "? ",
        "---",
        "users: ",
        "2026-13-01",
    )
)
def test_any_text_as_a_kubeconfig_or_as_rules(text):
    assert not read_kubeconfig(text)
    assert converted(RULES, "- {name: a}", "`v`") == [{"name": "a"}]
    with contextlib.suppress(Failure):
        assert all(isinstance(rule, dict) for rule in converted(RULES, text, "`v`") or ())


def test_kubeconfigs_with_any_one_value_damaged():
    texts = [json.dumps(each) for config in KUBECONFIGS for each in damaged(config)]
    accepted = sum(map(read_kubeconfig, texts))

    assert read_kubeconfig(json.dumps(KUBECONFIGS[0]))
    assert 100 < accepted < len(texts) - 1000


def test_plans_with_any_one_value_damaged(tmp_path):
    def approval(document):
        (tmp_path / "plan").write_text(json.dumps(document))
        with contextlib.suppress(Failure):
            return Approval.read(str(tmp_path / "plan"), "job_reaper")

    whole, others = approval(PLAN), list(map(approval, damaged(PLAN)))

    assert len(whole._approved) == sum(change["outcome"] == "planned" for change in PLAN["changes"]) > 0
    assert others.count(None) > 200
    assert max(len(one._approved) for one in others if one) == len(whole._approved)


def test_journals_with_any_one_value_damaged(tmp_path):
    start, intent, outcome = JOURNAL[-5], JOURNAL[-4], JOURNAL[-3]

    def verdicts(lines):
        (tmp_path / "journal").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        with contextlib.suppress(Failure):
            view = PlainView([], Selection.of(validated("job_reaper", {})))
            view.cluster = Cluster.of(start["cluster"])
            decisions = Undo(read_runs(str(tmp_path / "journal"), None), {}).decide(view)
            return [(one.obj.name, one.reason) for one in decisions if isinstance(one, Verdict)]

    assert verdicts([start, intent, outcome]) == [(intent["name"], "gone")]
    assert list(map(verdicts, damaged([start, intent, outcome]))).count(None) > 300


@settings(max_examples=60)
@given(st.data())
def test_plans_and_journals_with_any_bytes_overwritten(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "overwritten"
    for name, read, which in (("plan-v1.json", Approval.read, "job_reaper"), ("journal-v1.jsonl", read_runs, None)):
        content = (FIXTURES / name).read_bytes()
        assert read(str(FIXTURES / name), which)
        at = data.draw(st.integers(0, len(content)))
        path.write_bytes(
            content[:at] + data.draw(st.binary(max_size=4)) + content[at + data.draw(st.integers(0, 40)) :]
        )
        with contextlib.suppress(Failure):
            assert read(str(path), which)


ALIASES = "a: &a [x, x, x, x]\n" + "".join(
    f"{chr(n + 1)}: &{chr(n + 1)} [{f'*{chr(n)}, ' * 4}]\n" for n in range(97, 122)
)
BOMBS = {
    "aliases as the current context": ("kubeconfig", lambda: f"{ALIASES}current-context: *z"),
    "aliases of a long text": ("kubeconfig", lambda: f"a: &a {'x' * 10**6}\ncurrent-context: [{'*a, ' * 5000}]"),
    "a flat list": ("kubeconfig", lambda: f"[{'a,' * 3_000_000}]"),
    "a plan of empty lists": ("approved_plan", lambda: f"[{'[],' * 6_000_000}1]"),
    "a journal line of empty lists": (
        "journal",
        lambda: f'{{"format": "fleetkeep.journal", "a": [{"[]," * 6_000_000}1]}}\n{{}}',
    ),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_input_that_would_fill_the_memory_is_refused_within_200_mb(tmp_path, bomb):
    option, text = BOMBS[bomb]
    (tmp_path / "bomb").write_text(text())
    module = "undo" if option == "journal" else "job_reaper"

    result = run_with_limit(module, {option: tmp_path / "bomb"}, tmp_path, resource.RLIMIT_DATA, 200 * 10**6)

    assert result["failed"]
    assert str(tmp_path / "bomb") in result["msg"]
    assert "MemoryError" not in json.dumps(result)


def test_rules_given_as_text_are_measured_too():
    with pytest.raises(Failure, match="`v` is too large"):
        converted(RULES, ALIASES, "`v`")
