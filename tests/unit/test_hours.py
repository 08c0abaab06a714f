"""The key `awake`."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._common.times import format_time, parse_time
from plugins.module_utils._rules.workload_stopper.hours import Hours

OFFICE, DAYS = "Mon-Fri 07:30-20:30 Europe/Berlin", ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def around(text, moment):
    period = Hours.parse("awake", [text]).around(parse_time(moment))
    return period.is_awake, format_time(period.start)[5:16], period.end and format_time(period.end)[5:16]


@pytest.mark.parametrize(
    ("text", "moment", "period"),
    [
        (OFFICE, "2027-01-08T06:30Z", (True, "01-08T06:30", "01-08T19:30")),  # a Friday
        (OFFICE, "2027-01-08T06:29:59Z", (False, "01-07T19:30", "01-08T06:30")),
        (OFFICE, "2027-01-08T19:30Z", (False, "01-08T19:30", "01-11T06:30")),
        ("Sat 10:00-14:00 UTC", "2027-01-08T12:00Z", (False, "01-02T14:00", "01-09T10:00")),
        ("Fri 22:00-06:00 UTC", "2027-01-09T05:00Z", (True, "01-08T22:00", "01-09T06:00")),
        ("Fri 22:00-06:00 UTC", "2027-01-08T05:00Z", (False, "01-02T06:00", "01-08T22:00")),
        ("Sat-Mon 00:00-24:00 UTC", "2027-01-10T00:00Z", (True, "01-09T00:00", "01-12T00:00")),
        ("Mon-Fri 00:00-23:59 UTC", "2027-01-06T23:59:30Z", (True, "01-04T00:00", "01-09T00:00")),
        (f"{OFFICE}, Fri 12:00-17:00 America/New_York", "2027-01-08T20:00Z", (True, "01-08T06:30", "01-08T22:00")),
        # The nights on which clocks change.
        (OFFICE, "2027-03-28T12:00Z", (False, "03-26T19:30", "03-29T05:30")),
        (OFFICE, "2027-10-31T12:00Z", (False, "10-29T18:30", "11-01T06:30")),
        ("Sun 02:30-05:00 Europe/Berlin", "2027-03-28T01:00Z", (True, "03-28T00:30", "03-28T03:00")),
        ("Sat 22:00-02:30 Europe/Berlin", "2027-10-31T00:45Z", (True, "10-30T20:00", "10-31T01:30")),
        ("Sun 02:30-05:00 Europe/Berlin", "2027-10-31T01:15Z", (True, "10-31T00:30", "10-31T04:00")),
    ],
)
def test_the_period_around_a_moment(text, moment, period):
    assert around(text, moment) == period


def test_hours_without_a_gap_never_end_even_when_clocks_change():
    assert around("Mon-Sun 00:00-24:00 America/Santiago", "2027-04-04T03:30Z")[::2] == (True, None)


def test_the_share_of_off_hours():
    period = Hours.parse("awake", [OFFICE]).around(parse_time("2027-01-08T12:00Z"))

    assert period.share_of_off_hours == pytest.approx(1 - 65 / 168)


@pytest.mark.parametrize(
    "text",
    [" mon - FRI  7:30 - 20:30  europe/berlin ,", "Monday\N{EN DASH}Friday 07:30\N{EN DASH}20:30 Europe/Berlin\r\n"],
)
def test_ordinary_spellings(text):
    assert Hours.parse("awake", [text]).spans == Hours.parse("awake", [OFFICE]).spans


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mon-Fri 07:00-20:00", "has no time zone"),
        ("Mon-Fri 07:00-20:00 Europe/Berlim", "Europe/Berlin"),
        ("Mon-Fri 07:00-20:00 ../../etc/passwd", "is no time zone"),
        ("Mon-Fry 07:00-20:00 UTC", "'Fry' is no day"),
        ("Mon-Fri 07:00-07:00 UTC", "ends when it begins"),
        ("Mon-Fri 07:00-25:00 UTC", "Write it like"),
        ("Mon,Wed 07:00-20:00 UTC", "holds 'Mon'"),
        ("never", "Write it like"),
        (",".join([OFFICE] * 51), "limit of 50"),
    ],
)
def test_a_slip_is_refused(text, cause):
    with pytest.raises(Failure, match=cause):
        Hours.parse("awake", [text])


@settings(max_examples=200)
@given(
    st.tuples(st.integers(0, 6), st.integers(0, 6)),
    st.lists(st.integers(4, 23), min_size=2, max_size=2, unique=True),  # no clock changes in those hours
    st.sampled_from(["UTC", "Europe/Berlin", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Kiritimati"]),
    st.datetimes(datetime(2027, 1, 1), datetime(2028, 1, 1), timezones=st.just(timezone.utc)),
)
def test_it_agrees_with_the_clock_on_the_wall(days, hours, zone, moment):
    (first, last), (start, end), local = days, hours, moment.astimezone(ZoneInfo(zone))
    began = local - timedelta(days=local.hour < start)
    on_the_wall = (began.weekday() - first) % 7 <= (last - first) % 7 and (local.hour - start) % 24 < (end - start) % 24

    period = Hours.parse("awake", [f"{DAYS[first]}-{DAYS[last]} {start}:00-{end}:00 {zone}"]).around(moment)

    assert period.is_awake == on_the_wall
    assert period.start <= moment < period.end
