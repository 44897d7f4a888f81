import pytest

from memvault.domain.cues import cued_sentences, has_substance, without_echoes

SERVED = ["We use Postgres 15 for orders."]


@pytest.mark.parametrize(
    "text", ["I never asked for that.", "Let's keep going.", "The build fails when I run it twice."]
)
def test_a_passing_remark_has_no_cue(text):
    assert list(cued_sentences(text)) == []


def test_a_short_ruling_has_substance_and_an_assent_has_none():
    assert (has_substance("Use pnpm."), has_substance("Looks good.")) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "We do not use Postgres 15 for orders.",
        "We use Postgres 17 for orders.",
        "Since we use Postgres for orders, I added a partial index on created_at and a nightly vacuum job.",
    ],
)
def test_news_about_a_served_sentence_is_no_echo(text):
    assert without_echoes(f"According to memory, we use Postgres 15 for orders. {text}", SERVED) == [text]
