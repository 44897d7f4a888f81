from datetime import timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.errors import InvalidInput
from memvault.text.dates import parse_time, writes_day_first


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-15", " 2024-3-15 ", "20240315", "2024/03/15", "2024.03.15", "2024年3月15日"),
        *("15.03.2024", "15/03/2024", "03/15/2024", "15-03-2024", "15-Mar-2024"),
        *("15 March 2024", "March 15th, 2024", "Friday, Mar 15 2024"),
        *("15 mars 2024", "vendredi 15 mars 2024", "15. März 2024", "15 de marzo de 2024"),
        *(1710460800, 1710460800.0, 1710460800000, "1710460800", "1710460800000000"),
    ],
)
def test_date_is_midnight_utc_however_it_is_spelled(written):
    assert parse_time(written).isoformat() == "2024-03-15T00:00:00+00:00"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-03-31T23:30-07:00", "2026-03-31T23:30:00-07:00"),
        ("2024-03-15t09:30:00z", "2024-03-15T09:30:00+00:00"),
        ("2024-03-15 09:30", "2024-03-15T09:30:00+00:00"),
        ("2024/03/02T09:30:00+01:00", "2024-03-02T09:30:00+01:00"),
        ("Fri, 15 Mar 2024 09:30:00 -0500", "2024-03-15T09:30:00-05:00"),
        ("Fri, 15 Mar 2024 09:30:00 PDT", "2024-03-15T09:30:00-07:00"),
        ("Fri Mar 15 2024 09:30:00 GMT+0100 (Central European Time)", "2024-03-15T09:30:00+01:00"),
        ("2024-03-15T09:30:00+01:00[Europe/Paris]", "2024-03-15T09:30:00+01:00"),
        ("1:56 p.m. on 8 May, 2023", "2023-05-08T13:56:00+00:00"),
        ("le 1er août 2024 à 9h30", "2024-08-01T09:30:00+00:00"),
        ("01.02.2024 09:30", "2024-02-01T09:30:00+00:00"),
        ("02/02/2024", "2024-02-02T00:00:00+00:00"),
        (1710460800250, "2024-03-15T00:00:00.250000+00:00"),
    ],
)
def test_time_keeps_the_zone_it_was_written_in(written, expected):
    assert parse_time(written).isoformat() == expected


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("01/02/2024", "is ambiguous. Write it like 2024-02-01 or 2024-01-02"),
        *((text, "needs a day") for text in ("March 2024", "15 March", "2024", "09:30", "Friday", "1/2/24")),
        *((text, "is not a date") for text in ("yesterday", "", "2024-13-01", "2024-02-30", "nan", "45366")),
        ("15 March 2024 09:30 IST", "has an unknown time zone"),
    ],
)
def test_refusal_names_the_value_and_the_fix(written, fault):
    with pytest.raises(InvalidInput, match="Write it like") as refusal:
        parse_time(written)
    assert f"'{written}' {fault}" in str(refusal.value)


@pytest.mark.parametrize(("neighbour", "month"), [("15/03/2024", 2), ("03/15/2024", 1)])
def test_other_dates_settle_an_ambiguous_one(neighbour, month):
    assert parse_time("01/02/2024", day_first=writes_day_first(["01/02/2024", neighbour])).month == month


def test_dates_that_disagree_settle_nothing():
    assert writes_day_first(["15/03/2024", "03/15/2024"]) is None


@given(
    st.datetimes(timezones=st.integers(-720, 840).map(lambda minutes: timezone(timedelta(minutes=minutes))))
)
def test_rfc_3339_comes_back_as_written(time):
    if 1 < time.year < 9999:
        assert parse_time(time.isoformat()).isoformat() == time.isoformat()


@given(st.text() | st.text("0123456789-/.:+ TZMarchpm") | st.integers() | st.floats())
def test_anything_is_an_aware_time_or_a_clear_refusal(value):
    try:
        assert parse_time(value).utcoffset() is not None
    except InvalidInput:
        return
