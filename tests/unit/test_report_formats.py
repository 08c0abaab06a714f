"""Markdown, metrics, the table and the webhook."""

import socket

import pytest
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine import webhook as sender
from plugins.plugin_utils._report.render import chat, markdown, metrics, table
from tests.support.reports import MARKUP, Webhook, change, collect, entry, example_fleet, leave, result, write

CONTROLS = "red\x1b[31m\x07\x9b\u202e\r\nnext"


@pytest.fixture
def marked_up(tmp_path):
    """A report with markup wherever text can come from outside."""
    entries = [change(MARKUP, reason=MARKUP, detail=MARKUP, kind=MARKUP, namespace=MARKUP)]
    leave(tmp_path, "<b>a|b`", result("m`|<i>", entries, entries, entries, failure=MARKUP, warnings=[MARKUP]))
    return collect(tmp_path, failures={MARKUP: CONTROLS})


def samples(report):
    return [sample for family in text_string_to_metric_families(metrics.render(report)) for sample in family.samples]


def test_markdown_lists_every_change_below_its_summary(tmp_path):
    example_fleet(tmp_path)
    summary, _, changes = markdown.render(collect(tmp_path)).partition("## Every change")
    assert summary.startswith("# fleetkeep: Would make 1,984 changes on 4 of 5 clusters\n\n**Preview")
    assert "| `ml-research` | ok | 318 | 27 | 4 | 0 | 1 |" in summary
    assert "**Failed** on `edge-lisbon`" in summary
    assert changes.count("| `planned` |") == 1984


def test_markup_stays_text_in_markdown(marked_up):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown.render(marked_up))
    inline = [token for block in blocks for token in block.children or []]
    assert "html_block" not in {block.type for block in blocks}
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert not [token.content for token in inline if token.type == "text" and set(token.content) & set("<{`|")]
    last_row = [block.children[0].content for block in blocks if block.type == "inline"][-5:]
    assert last_row == [f"{MARKUP} {MARKUP}/{MARKUP}", "delete", "planned", MARKUP, MARKUP]


def test_metrics_parse_and_carry_the_counts(tmp_path):
    example_fleet(tmp_path)
    found = samples(collect(tmp_path))
    values = {(sample.name, *sample.labels.values()): sample.value for sample in found}
    assert len(values) == len(found)
    assert values["fleetkeep_cluster_status", "edge-lisbon", "failed"] == 1
    assert values["fleetkeep_module_success", "edge-lisbon", "job_reaper", "preview"] == 0
    assert values["fleetkeep_changes", "staging", "job_reaper", "preview", "delete", "planned"] == 96
    assert values["fleetkeep_objects", "prod-eu-west", "job_reaper", "preview", "attention"] == 2
    assert values["fleetkeep_reasons", "prod-eu-west", "job_reaper", "preview", "invalid_ttl"] == 2


@pytest.mark.parametrize("name", [MARKUP, 'a"} 1\nb\\n\\', "zürich"])
def test_any_text_survives_as_a_label(tmp_path, name):
    found = samples(collect(tmp_path, not_reached=[name]))
    assert {sample.labels["cluster"] for sample in found if sample.labels} == {name}


def test_half_a_surrogate_pair_does_not_lose_the_report(tmp_path):
    broken = [change("a\ud800", reason="b\ud800")]
    leave(tmp_path, "a", result(changes=broken, attention=broken))
    assert write(tmp_path)["clusters"][0]["results"][0]["changes"] == broken


def test_the_table_holds_no_control_character(marked_up):
    text = table.render(marked_up)
    assert text.replace("\n", "").isprintable()
    assert "red[31m next" in text


def test_the_table_stays_short_and_starts_with_the_failures(tmp_path):
    for number in range(200):
        leave(tmp_path, f"a-{number}", result(changes=[change("x")], attention=[entry("y")]))
    leave(tmp_path, "z", *(result(module, failure="Refused.") for module in ("one", "two")))
    lines = table.render(collect(tmp_path)).splitlines()
    assert len(lines) < 35
    assert lines[3].split()[:2] == ["z", "FAILED"]
    assert lines[24].split() == ["total", "400", "200", "200", "0"]
    assert lines[27].split() == ["job_reaper", "400", "200", "200", "0", "200", "to", "delete"]
    assert lines[-2] == "Failed: z (one, two): Refused."
    assert "`--limit`" in lines[-1]


def test_markup_stays_text_in_the_webhook(marked_up):
    text = chat.for_a_webhook(marked_up, "/reports")["text"]
    assert "(!channel)" in text
    assert "<" not in text
    assert "`" not in text.split("```")[1]
    assert text.count("```") == 2


def test_the_webhooks_message_fits_one_slack_message(tmp_path):
    report = collect(tmp_path, failures={f"{number}-{'x' * 90}": f"{number} {'&' * 500}" for number in range(60)})
    assert len(chat.for_a_webhook(report, "/reports")["text"]) < 4000


def refusal(url):
    with pytest.raises(Failure) as raised:
        sender.post(url, {"text": "hello"}, "notice_routes")
    assert raised.value.__context__ is None  # Ansible prints the errors behind an error
    return str(raised.value)


@pytest.mark.parametrize(("status", "cause"), [(404, "404 Not Found"), (302, "302 Found")])
def test_a_webhook_that_refuses_is_named_by_its_status_only(status, cause):
    with Webhook(status) as server:
        assert refusal(server.url) == f"it answered {cause}"
    assert len(server.posts) == 1


def test_a_webhook_that_cannot_be_reached_is_never_quoted(monkeypatch):
    monkeypatch.setattr(sender, "TIMEOUT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/SECRET"
        assert refusal(url) == "it did not answer within 0.2 seconds"
        assert refusal(f"{url} x") == "its URL is not valid"
        assert refusal(url.removeprefix("http://")) == "its URL must start with https:// or http://"
        silent.shutdown(socket.SHUT_RDWR)
        assert refusal(url) == "the request failed (Connection refused)"
