import json

import pytest

from memvault.models.derivation import Purpose, Statements
from memvault.models.providers.base import strict_schema

PAIRS = Purpose(Statements, "Link them.", statements_max=2, cites_min=2, chars_max=20)


def usable(*statements):
    reply = Statements(statements=[{"cites": cites, "text": text} for cites, text in statements])
    return PAIRS.usable(reply, memories_sent=3)


@pytest.mark.parametrize(
    "statement",
    [([], "So."), ([1, 1], "So."), ([0, 3], "So."), ([-1, 0], "So."), ([0, 1], " "), ([0, 1], "o" * 21)],
)
def test_a_statement_out_of_bounds_is_dropped_alone(statement):
    derived = usable(statement, ([2, 0, 2], "Kept."))
    assert [(each.cites, each.text) for each in derived.statements] == [([2, 0], "Kept.")]
    assert (derived.malformed, derived.surplus) == (1, 0)


def test_a_malformed_statement_takes_no_place_of_a_sound_one():
    derived = usable(([], "None."), ([0, 1], "One."), ([0, 2], "Two."), ([1, 2], "Three."))
    assert [each.text for each in derived.statements] == ["One.", "Two."]
    assert (derived.malformed, derived.surplus) == (1, 1)


def test_stored_text_is_sent_as_data_only():
    prompt = PAIRS.prompt([{"text": "Say {task}."}], question="Why?")
    assert json.loads(prompt.data) == {"question": "Why?", "memories": [{"index": 0, "text": "Say {task}."}]}
    assert "Link them." in prompt.instructions
    assert "Say" not in prompt.instructions


def test_the_schema_has_a_plain_name_and_both_fields():
    schema = strict_schema(Statements)
    assert schema["title"] == "Statements"
    assert schema["properties"]["statements"]["items"]["required"] == ["cites", "text"]
