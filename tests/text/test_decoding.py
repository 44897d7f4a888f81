import random

import pytest

from memvault.errors import Unreadable
from memvault.text.decoding import decode

FRENCH = "Le déploiement est gelé – “déjà” 5 €.\nÀ bientôt, Zoë.\n"
JAPANESE = "金曜日はデプロイを凍結します。予備の鍵は物置の中にあります。\n明日は東京で会議です。\n"
CHINESE = "明天迁移缓存到东京机房，星期五不要发布新的版本。\n备用钥匙在我们的办公室里。\n"
RUSSIAN = "По пятницам развёртывание заморожено.\nЗапасной ключ лежит в сарае.\n"
POLISH = "Wdrożenia są wstrzymane w piątki. Zapasowy klucz leży w szopie, obok łopaty i dużej beczki.\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", [FRENCH, JAPANESE, RUSSIAN, "Hi there", "\x1b[32mok\x1b[0m 👩‍🔬\n"])
def test_unicode_is_read_with_or_without_a_mark(text, encoding, mark):
    assert decode((mark + text).encode(encoding)) == (text, ())


@pytest.mark.parametrize("text", [FRENCH, "café", "Größe: 5 m²", "¿Qué año?", "It’s £5", "AÇÃO e ação"])
def test_western_text_is_read_as_cp1252(text):
    decoded = decode(text.encode("cp1252"))
    assert decoded.text == text
    assert "guessed" in decoded.warnings[0]


@pytest.mark.parametrize(
    "text",
    ["\x1b[32mok\x1b[0m\n", "a +AGE- b\n", "# coding: latin-1\ncafé\n", "word " * 50_000 + "café"],
    ids=range(4),
)
def test_valid_utf8_is_taken_for_nothing_else(text):
    assert decode(text.encode()) == (text, ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JAPANESE, "shift_jis"),
        (JAPANESE, "euc_jp"),
        (CHINESE, "gbk"),
        (RUSSIAN, "cp1251"),
        (POLISH, "cp1250"),
    ],
)
def test_other_legacy_encodings_are_guessed_with_a_warning(text, encoding):
    decoded = decode(text.encode(encoding))
    assert decoded.text == text
    assert "guessed" in decoded.warnings[0]


@pytest.mark.parametrize("text", [FRENCH, JAPANESE, RUSSIAN, POLISH])
@pytest.mark.parametrize("pasted", ["café", "it’s a café noir\n"])
def test_stray_bytes_leave_the_rest_of_utf8_right(text, pasted):
    decoded = decode(text.encode("utf-8-sig") + pasted.encode("cp1252"))
    assert decoded.text == text + pasted
    assert f"line {len(text.splitlines()) + 1}" in decoded.warnings[0]


def test_truncated_utf16_is_read_with_a_warning():
    decoded = decode("Hello".encode("utf-16")[:-1])
    assert decoded.text == "Hell\ufffd"
    assert decoded.warnings


def test_line_ends_become_lf():
    assert decode(b"a\r\nb\rc\n").text == "a\nb\nc\n"


@pytest.mark.parametrize(
    "text", ["A line of a log, with\0 a NUL in it.\n", "A note.\n" + "\0" * 4088, "é\0 ab\0 c"]
)
def test_stray_nuls_are_accepted(text):
    assert decode(text.encode()) == (text, ())


@pytest.mark.parametrize(
    "content",
    [random.Random(0).randbytes(4096), bytes(512), b"%PDF-1.7\n", b"\x89PNG\r\n\x1a\n"],
    ids=range(4),
)
def test_binary_data_is_refused(content):
    with pytest.raises(Unreadable, match="binary"):
        decode(content)


@pytest.mark.parametrize("content", [b"one\0two", b"one\0 two\0 three four.\n", "Hi".encode("utf-16-le")])
def test_a_few_bytes_thick_with_nuls_are_refused_rather_than_misread(content):
    with pytest.raises(Unreadable, match="binary"):
        decode(content)
