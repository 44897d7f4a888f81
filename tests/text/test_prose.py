import pytest

from memvault.text.prose import is_english_or_french, sentences


def test_sentences_end_at_stops_items_and_turns_but_not_where_a_line_wraps():
    pieces = ["Dr. Ito runs v1.2 on\nthe old box. ", "Why?\n", "- an item\n", "- another\n", "Ann: hello"]
    assert sentences("".join(pieces)) == pieces


@pytest.mark.parametrize(
    "text",
    [
        "Standup 9:45",
        "Jürgen Müller moved to Malmö.",
        "Thermi a fait la révision de la chaudière le 8 janvier.",
        "The launch of El Niño is on Monday.",
    ],
)
def test_english_and_french_are_recognised(text):
    assert is_english_or_french(text)


@pytest.mark.parametrize(
    "text",
    [
        "Das Büro ist zu.",
        "El servidor está en Madrid.",
        "Il rilascio è domani.",
        "Анна пишет.",
        "会議は水曜日",
    ],
)
def test_other_languages_are_told_apart(text):
    assert not is_english_or_french(text)
