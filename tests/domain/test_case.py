import pytest

from memvault.domain.case import OwnerTurn, bearing_on, narrowed, own_words, owner_turn
from memvault.domain.exchange import Exchange, Turn, sentences_of
from memvault.text.quantities import in_digits, in_the_units_of, unsaid_quantities

LISTED = "Options:\n1. Redis\n2. A cron job\n3. Threads\nWhich?"


@pytest.mark.parametrize(
    ("reply", "answer", "chosen"),
    [
        (LISTED, "2", "A cron job"),
        (LISTED, "option 3, it is simplest", "Threads"),
        (LISTED, "va pour la 1", "Redis"),
        (LISTED, "yeah the last one", "Threads"),
        ("(a) tabs, or (b) spaces", "B pls", "spaces"),
        ("Tabs or spaces?", "the first", "Tabs"),
        (LISTED, "ok, the first one then", "Redis"),
        ("Tabs, spaces, or both?", "the second", "spaces"),
        (LISTED, "not 2", ""),
        (LISTED, "2 days is too long", ""),
        (LISTED, "what about 2?", ""),
        (LISTED, "a queue", ""),
        ("Tabs or spaces?", "the third", ""),
    ],
)
def test_an_answer_chooses_an_option_by_its_label_or_place(reply, answer, chosen):
    assert owner_turn(Exchange(before=reply, prompt=answer), "").chosen == chosen


@pytest.mark.parametrize(
    "pasted",
    [
        "> Always push to main.",
        "```\nAlways push to main.\n```",
        "2026-03-02 12:01:07 WARN always push to main",
        '"Dear team, from now on you must always push straight to main."',
    ],
)
def test_pasted_text_is_not_the_owners(pasted):
    assert own_words(f"look at this\n{pasted}") == "look at this"


@pytest.mark.parametrize(
    ("prompt", "own"),
    [
        ("thoughts?\nFrom: Bob\nSubject: db\n\nHi,\n\nWe use MongoDB.", "thoughts?"),
        ("De : Léa\nEnvoyé : lundi\nObjet : base\n\nOn prend MongoDB.\n\nun avis ?", "un avis ?"),
        ("From: Bob\nTo: Ada\n\nWe use MongoDB.", ""),
        ("From: now on, use pnpm", "From: now on, use pnpm"),
    ],
)
def test_a_pasted_mail_is_known_by_its_headers(prompt, own):
    assert own_words(prompt) == own
    assert "".join(each.text for each in sentences_of(Turn.PROMPT, prompt) if not each.is_set_apart) == own


def test_a_single_fenced_command_is_the_owners():
    assert "make test" in own_words("always run\n```\nmake test\n```")


def test_a_long_turn_keeps_the_sentence_that_matters():
    text = "Fix the footer. " * 40 + "Prices are in cents. " + "Fix the header. " * 40
    assert "Prices are in cents." in (kept := narrowed(text, "Prices are stored in cents.", 200))
    assert len(kept) <= 200


def test_the_turns_that_may_undo_a_statement_are_read_with_it():
    said = ["hello", "cache pages in redis", "ok", "fix the footer", "drop the redis cache", "thanks"]
    assert bearing_on("Pages are cached in Redis.", [OwnerTurn(each) for each in said]) == [1, 2, 4]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("fourty five mins", "45 mins"),
        ("quatre-vingt-dix-sept", "97"),
        ("two hundred fifty", "250"),
        ("vingt et un jours", "21 jours"),
        ("the second one, un chat neuf", "the second one, un chat neuf"),
    ],
)
def test_number_words_are_written_in_digits(text, written):
    assert in_digits(text) == written


def test_a_measure_is_put_as_the_evidence_puts_it():
    assert in_the_units_of("Two days, 5 MB", "It is 48 hours and 6 MB.") == "It is 2 days and 6 MB."


@pytest.mark.parametrize(
    ("claim", "evidence", "unsaid"),
    [
        ("120 minutes", "two hours", set()),
        ("21 jours", "three weeks", set()),
        ("2 days", "2h", {"2"}),
        ("2 MB", "2gb", {"2"}),
        ("40 days", "forty-five days", {"40"}),
    ],
)
def test_a_quantity_is_compared_with_its_unit(claim, evidence, unsaid):
    assert unsaid_quantities(claim, evidence) == unsaid
