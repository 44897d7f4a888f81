import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.features.conversations.rating import clauses, subject_of


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("i live in lyon", "user: home"),
        ("We’ve just moved to Oslo!", "user: home"),
        ("I don't live in Lyon anymore.", "user: home"),
        ("I live in a small flat.", "user: dwelling"),
        ("My mum lives in Cork.", "user's mother: home"),
        ("My cousin Bram lives in Ghent.", "bram: home"),
        ("You live in a tower.", "mira: dwelling"),
        ("I'm a nurse.", "user: job"),
        ("I work at Airbus.", "user: employer"),
        ("I just turned 35.", "user: age"),
        ("Call me Sam.", "user: name"),
        ("My name's Sam.", "user: name"),
        ("My favorite color is teal.", "user: favourite colour"),
        ("Tobias is my boss now.", "user: manager"),
        ("My dog's name is Rex.", "user: dog's name"),
        *(
            (text, None)
            for text in (
                "I don't live in Paris.",
                "I used to live in Paris.",
                "If I moved to Tokyo, I'd miss you.",
                "Do I live in Lyon?",
                "I moved to the sofa.",
                "I work at night.",
                "My sister is tall.",
                "My name is hard to spell.",
                "My friend lives in Rome.",
                "She lives in Rome.",
                "I'm allergic to cats.",
                "Call me Tuesday.",
                "I have 2.",
                "I'm not a doctor.",
                "I also work as a chef.",
                "My wife is French.",
            )
        ),
    ],
)
def test_only_what_has_one_value_gets_a_subject(text, subject):
    assert subject_of(text, "user", "Mira") == subject


@given(
    st.lists(st.sampled_from(["I live in Lyon", " and ", ", ", "my name is Bo", ". ", "\n", "Bo and I", "?"]))
)
def test_clauses_join_back_into_their_text(words):
    assert "".join(clauses("".join(words), lambda _: True)) == "".join(words)
