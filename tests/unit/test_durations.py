import shutil
import subprocess
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.durations import BadDuration, parse

START = datetime(2026, 3, 10, 12, tzinfo=timezone.utc)
HOUR = 3600
FORMS = {
    2 * HOUR: [
        "2 hours",
        "2hours",
        "+2 hours",
        "2h",
        "2H",
        "PT2H",
        "pt2h",
        "2 hrs",
        "  2   HOURS\r\n",
        "2\u00a0hours",
        "120m",
    ],
    HOUR: ["hour", "an hour", "next hour", "1 hour hence"],
    5400: ["90 min", "1h30m", "1H30M", "1.5 hours", "1.5h", "1 hour and 30 minutes", "PT1,5H", "1 hour +30 minutes"],
    45: ["45 sec", "45s", "45000ms", "PT45S"],
    90: ["1M30S"],
    36 * HOUR: ["1 day 12 hours", "P1DT12H", "1d12h", "1 day, 12 hours", "tomorrow 12 hours"],
    14 * 24 * HOUR: ["fortnight", "2w", "14d", "P2W"],
    7 * 24 * HOUR: ["next week", "7d", "week"],
    31 * 24 * HOUR: ["1 month", "P1M", "1mo"],
    365 * 24 * HOUR: ["1 year", "P1Y", "1y", "12 months"],
    0: ["0", "0s", "0 days", "00", "PT0S"],
}


@pytest.mark.parametrize(("text", "seconds"), [(text, seconds) for seconds, texts in FORMS.items() for text in texts])
def test_forms(text, seconds):
    assert parse(text).after(START) == START + timedelta(seconds=seconds)


@pytest.mark.parametrize("text", ["forever", "Never", " FOREVER "])
def test_forever_never_ends(text):
    assert parse(text).after(START) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3600", "no unit"),
        ("1M", "minutes or months"),
        ("1d 1M", "minutes or months"),
        ("2 hours ago", "past"),
        ("-1 day", "past"),
        ("1 day -2 hours", "past"),
        ("yesterday", "past"),
        ("last week", "past"),
        ("2026-12-25", "is a date"),
        ("10ay", "unknown unit 'ay'"),
        ("now", "unknown unit"),
        ("false", "unknown unit"),
        ("1h30", "cannot be read from '30'"),
        ("1,5 hours", "cannot be read"),
        ("1,000 hours", "cannot be read"),
        ("1 000 hours", "cannot be read"),
        ("1e3 s", "unknown unit"),
        ("h", "no number"),
        ("P", "unknown unit"),
        ("PT", "unknown unit"),
        ("1.5 months", "fraction of a month"),
        ("99999 years", "write 'forever'"),
        ("", "empty"),
        ("1 s " * 100, "limit of 200"),
        ("half an hour", "unknown unit"),
        ("third", "unknown unit"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BadDuration, match=cause):
        parse(text)


@given(st.text() | st.text("0123456789 .,+-PTYMWDHSdhmsw"))
def test_any_text_is_refused_or_never_ends_before_it_starts(text):
    try:
        end = parse(text).after(START)
    except BadDuration:
        end = None
    assert end is None or end >= START


@given(st.integers(0, 400), st.integers(0, 99), st.integers(0, 99), st.integers(0, 99))
def test_all_notations_agree(d, h, m, s):
    texts = f"{d} days {h} hours {m} minutes {s} seconds", f"{d}d{h}h{m}m{s}s", f"P{d}DT{h}H{m}M{s}S"
    assert {parse(text).after(START) for text in texts} == {START + timedelta(d, hours=h, minutes=m, seconds=s)}


_unit = st.sampled_from(["sec", "second", "min", "minute", "hour", "day", "week", "fortnight", "month", "year"])
_count = st.integers(0, 60).flatmap(lambda n: st.sampled_from([f"{n} ", f"{n}", f"+{n} ", f"0{n}  "]))
_item = st.builds(
    lambda count, unit, plural, case: case(count + unit + plural),
    _count | st.sampled_from(["", "next ", "third ", "twelfth "]),
    _unit,
    st.sampled_from(["", "s"]),
    st.sampled_from([str.lower, str.upper, str.title]),
)
_form = st.lists(_item | st.just("tomorrow"), min_size=1, max_size=4).map(" ".join)
_start = st.datetimes(datetime(2020, 1, 1), datetime(2030, 1, 1)) | st.sampled_from(
    [datetime(2024, 2, 29), datetime(2026, 1, 31)]
)


@settings(max_examples=30)
@given(st.lists(st.tuples(_start, _form), min_size=30, max_size=30))
def test_gnu_date_agrees(cases):
    cases = [(start.replace(microsecond=0, tzinfo=timezone.utc), form) for start, form in cases]
    lines = "".join(f"{start.isoformat()} {form}\n" for start, form in cases)
    command = [shutil.which("gdate") or "date", "-u", "-f", "-", "+%s"]
    answers = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout.split()
    assert [int(parse(form).after(start).timestamp()) for start, form in cases] == [int(answer) for answer in answers]
