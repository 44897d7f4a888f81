import pytest

from memvault.core.memory.links import Link, note_name
from memvault.features.graph.engine import possible_names


@pytest.mark.parametrize("name", ["Lyon", "3M", "1Password", "C++", "東京", "API team", "Postgres 16"])
def test_a_name_is_an_entity(name):
    assert not Link("shop", "uses", name).ends_in_value


@pytest.mark.parametrize(
    "value",
    ["5 minutes", "42", "2026-03-01", "$40", "99.9%", "30s", "Yes", "one that is far too long a name"],
)
def test_a_measure_an_answer_or_a_phrase_is_a_value(value):
    assert Link("shop", "limit", value).ends_in_value


def test_a_note_is_named_as_a_wikilink_names_it_even_by_a_date():
    names = map(note_name, ("notes/ops/Deploy.MD", "ops/v1.2", "2026-03-01.md", ".md"))
    assert list(names) == ["Deploy", "v1.2", "2026-03-01", ".md"]
    assert not Link("Deploy", "links_to", "2026-03-01").ends_in_value


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("Who is Dana's boss?", "Dana"),
        ("Who knows C++?", "C++"),
        ("What is under #ops/deploy?", "#ops/deploy"),
        ("Is Bank of America a client?", "Bank of America"),
        ("Where does Will live?", "Will"),
        ("东京机房的负责人是谁", "东京机房"),
    ],
)
def test_a_question_offers_the_names_in_it(question, name):
    assert name in [mention.text for mention in possible_names(question)]


def test_grammar_is_no_name():
    assert list(possible_names("Will")) == list(possible_names("is it for the")) == []
