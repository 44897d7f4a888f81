import pytest

from memvault.text.languages import is_english_or_french, is_in_another_language


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Le déploiement est gelé le vendredi", True),
        ("Der Schlüssel liegt im Schuppen und nicht im Haus.", True),
        ("Zapasowy klucz leży w szopie, obok łopaty.", True),
        ("Το κλειδί είναι στην αποθήκη.", True),
        ("明天迁移redis缓存到东京机房", True),
        ("We met at the Café de la Paix in Los Angeles.", False),
        ("ls -la /usr/share/de && du -sh le.txt", False),
        ("Attendees: Wojciech Kowalczyk, María García López, Tomasz Wiśniewski", False),
        ("def parse_row(self, row):\n    return [cell.strip() for cell in row]", False),
        ("ok go on", False),
        ("\0 \ud800", False),
        ("", False),
    ],
)
def test_prose_in_another_language_is_told_from_names_and_code(text, expected):
    assert is_in_another_language(text) is expected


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
