from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.errors import InvalidInput
from memvault.text.relative_dates import past_time_in, resolve_time

# A Tuesday, which in UTC is already Wednesday 1 April.
ANCHOR = datetime.fromisoformat("2026-03-31T23:30-07:00")

WORDINGS = {
    "2026-03-31": ["today", "Aujourd’hui", "this morning", "ce soir"],
    "2026-03-30": [
        "Yesterday.",
        "since yesterday",
        "yesterday evening",
        "hier",
        "depuis hier soir",
        "this week",
    ],
    "2026-03-29": ["avant-hier", "the day before yesterday", "2 days ago"],
    "2026-04-01": ["tomorrow", "à partir de demain", "next month", "le mois prochain"],
    "2026-04-02": ["après-demain", "in two days", "dans 2 jours"],
    "2026-03-28": ["il y a trois jours", "three days ago"],
    "2026-03-27": ["last Friday", "vendredi dernier"],
    "2026-04-03": ["next Friday", "this Friday", "vendredi prochain"],
    "2026-03-24": ["last Tuesday", "a week ago", "il y a une semaine"],
    "2026-04-07": ["next Tuesday", "in 1 week"],
    "2026-03-23": ["last week", "la semaine dernière"],
    "2026-02-01": ["last month", "le mois dernier", "a month ago", "in February"],
    "2025-11-01": ["4 months ago", "il y a quatre mois"],
    "2025-01-01": ["last year", "l'année dernière", "l’an passé", "il y a un an", "in 2025"],
    "2024-03-01": ["March 2024", "en mars 2024", "1er mars 2024"],
    "2026-03-15": ["15 March", "March 15th", "on the 15th of March", "le 15 mars"],
    "2025-12-20": ["20 December", "Dec. 20"],
    "2024-03-15": ["15 March 2024", "March 15, 2024", "2024-03-15", "since 2024-03-15", "15/03/2024"],
}


@pytest.mark.parametrize(("words", "day"), [(words, day) for day in WORDINGS for words in WORDINGS[day]])
def test_words_resolve_to_the_start_of_a_day_in_the_anchors_zone(words, day):
    assert resolve_time(words, ANCHOR).isoformat() == f"{day}T00:00:00-07:00"


def test_a_written_instant_keeps_its_own_zone():
    assert resolve_time("2024-03-15T09:30+01:00", ANCHOR).isoformat() == "2024-03-15T09:30:00+01:00"


def test_a_day_before_the_clocks_changed_has_its_own_offset():
    anchor = datetime(2026, 3, 30, 9, tzinfo=ZoneInfo("Europe/Paris"))

    assert resolve_time("avant-hier", anchor).isoformat() == "2026-03-28T00:00:00+01:00"


@pytest.mark.parametrize(
    "words",
    [
        "",
        "soon",
        "Friday",
        "a few days ago",
        "the last day",
        "01/02/2024",
        "1 October",
        "30 February",
        "9999 years ago",
    ],
)
def test_an_unknown_or_ambiguous_date_is_refused(words):
    with pytest.raises(InvalidInput, match="Write it like"):
        resolve_time(words, ANCHOR)


@given(st.dates(), st.sampled_from([words for wordings in WORDINGS.values() for words in wordings]))
def test_no_anchor_causes_another_error(day, words):
    anchor = datetime(day.year, day.month, day.day, tzinfo=UTC)

    with suppress(InvalidInput):
        assert resolve_time(words, anchor).tzinfo
    assert (past_time_in(words, anchor) or anchor) <= anchor


@pytest.mark.parametrize("days", range(7))
def test_last_friday_is_within_the_week_before(days):
    anchor = ANCHOR + timedelta(days=days)

    friday = resolve_time("last Friday", anchor)

    assert friday.strftime("%A") == "Friday"
    assert 1 <= (anchor.date() - friday.date()).days <= 7


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("Shipped yesterday", "2026-03-30"),
        ("We shipped the day before yesterday.", "2026-03-29"),
        ("Livré avant-hier, enfin.", "2026-03-29"),
        ("Zoé a déménagé la semaine dernière.", "2026-03-23"),
        ("Ana moved to Lisbon 3 weeks ago.", "2026-03-10"),
        ("We have used pnpm since last month.", "2026-02-01"),
    ],
)
def test_a_sentence_with_one_past_date_is_dated(sentence, day):
    assert past_time_in(sentence, ANCHOR).isoformat() == f"{day}T00:00:00-07:00"


@pytest.mark.parametrize(
    "sentence",
    [
        "The hierarchy is flat.",
        "It ships tomorrow.",
        "It shipped today.",
        "We ship this week.",
        "Shipped yesterday, and announced last week.",
        "Yesterday we chose to ship next Friday.",
        "Payroll runs on the last Friday of the month.",
        "Yesterday's build is the baseline.",
        "It was blue until last week.",
        "It began twenty-two days ago.",
        "It began 1.5 years ago.",
        "Il y a trois jours de congé par mois.",
    ],
)
def test_any_other_sentence_is_not(sentence):
    assert past_time_in(sentence, ANCHOR) is None
