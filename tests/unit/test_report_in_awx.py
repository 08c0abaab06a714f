"""What a report offers where nobody can open its folder: counts in the job's output, and a link."""

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.plugin_utils._report import link
from plugins.plugin_utils._report.render import breakdown, chat, table
from tests.support.reports import change, collect, leave, result


def test_every_change_is_counted_in_pieces_that_awx_shows_whole(tmp_path):
    changes = [change(f"job-{n}", namespace=f"team-{n % 120:03}-{'x' * 50}") for n in range(1201)]
    leave(tmp_path, "eu\x1b[2J", result(changes=[*changes, change("later", "deferred")]), result("driver_pdb"))
    text = breakdown.render(collect(tmp_path))

    assert "job_reaper: 1,201 to delete" in text
    assert f"team-000-{'x' * 50}=11" in text
    assert (text.count("=10"), " ".join(text.split()[-6:])) == (99, "and 200 in 20 other namespaces")
    assert "\x1b" not in text
    assert "driver_pdb" not in text
    pieces = list(breakdown.in_pieces(text))
    assert "\n".join(pieces) == text
    assert max(len(piece.replace("\n", "\r\n")) for piece in pieces) < 1024


@pytest.mark.parametrize(
    ("lifts", "said"), [(True, "Applying this preview makes all"), (False, "a real run would stop")]
)
def test_a_preview_over_the_cap_says_what_applying_it_does(tmp_path, lifts, said):
    leave(tmp_path, "eu", result(changes=[change("a"), change("b")], would_abort=True, plan_lifts_cap=lifts))
    assert said in table.render(collect(tmp_path))


def test_the_link_leads_from_the_served_folder_to_the_page(tmp_path):
    url = link.to_page("https://reports.invalid/k8s/", "/srv", "/srv/lab two/job-7")
    assert url == "https://reports.invalid/k8s/lab%20two/job-7/report.html"
    leave(tmp_path, "eu", result())
    assert chat.for_a_webhook(collect(tmp_path), "/srv/lab two/job-7", url)["text"].endswith(f"Report: <{url}>")


@pytest.mark.parametrize(
    ("url", "folder", "cause"),
    [
        ("https://reports.invalid", "/srv-other/job-7", "lies outside"),
        ("reports.invalid", "/srv/job-7", "plain address"),
        ("https://me:secret@reports.invalid", "/srv/job-7", "plain address"),
        ("https://reports.invalid|<!channel>", "/srv/job-7", "plain address"),
    ],
)
def test_no_link_is_better_than_a_wrong_one(url, folder, cause):
    with pytest.raises(Failure, match=cause):
        link.to_page(url, "/srv", folder)
