import pytest

from memvault.core.memory.dialogue.speech import without_echoes

SERVED = ["We use Postgres 15 for orders."]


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
