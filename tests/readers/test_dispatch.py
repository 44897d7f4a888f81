import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.domain.fields import MIB
from memvault.domain.reading import PASSAGE_CHARS_MAX, Format, ReadLimits
from memvault.errors import Unreadable
from memvault.readers.dispatch import LABEL_CHARS_MAX, read

LIMITS = ReadLimits()
SECRET = "canary-71"
LINE_BY_FORMAT = {
    Format.MARKDOWN: b"A note.\n\n",
    Format.TEXT: b"A note.\n\n",
    Format.CONVERSATION: b'{"text":"a"}\n',
}


@pytest.mark.parametrize("file_format", Format)
def test_oversized_file_is_refused_before_parsing(file_format):
    with pytest.raises(Unreadable, match="larger than the limit of 1 MiB"):
        read(bytes(MIB + 1), file_format, ReadLimits(text_mib=1, document_mib=1))


def test_text_that_grows_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match="more than 1 MiB of text"):
        read("5 € ".encode("cp1252") * 250_000, Format.TEXT, ReadLimits(text_mib=1))


@pytest.mark.parametrize("file_format", LINE_BY_FORMAT)
@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_file_without_text_has_no_passages(file_format, content):
    assert read(content, file_format, LIMITS).passages == ()


@pytest.mark.parametrize(
    ("file_format", "source"),
    [
        (Format.MARKDOWN, f"---\npassword: {SECRET}\ndate: token={SECRET}\ntags: [token={SECRET}]\n---\n"),
        (Format.MARKDOWN, f"# The password is `{SECRET}`\n\npassword: #{SECRET} [[token={SECRET}]]"),
        (Format.MARKDOWN, f"# {'a' * 180} password: {SECRET}\n\nBody"),
        (Format.TEXT, f"Password: {SECRET}\n====\n\nBody"),
        (
            Format.CONVERSATION,
            json.dumps(dict.fromkeys(["id", "session", "speaker", "time", "text"], f"token={SECRET}")),
        ),
    ],
)
def test_only_the_text_holds_a_secret(file_format, source):
    reading = read(source.encode(), file_format, LIMITS)
    assert "canary" not in reading.model_dump_json(exclude={"text"})
    assert len(reading.secrets) == reading.text.count(SECRET)
    assert all(SECRET in reading.text[secret.start : secret.end] for secret in reading.secrets)


def test_lone_surrogates_are_replaced_everywhere():
    chat = read(rb'{"id": "\ud800", "speaker": "\udfff", "text": "a\ud83db"}', Format.CONVERSATION, LIMITS)
    note = read(b'---\ntitle: "\\ud800"\n"\\ud800": x\n---\n', Format.MARKDOWN, LIMITS)
    assert (chat.text, chat.passages[0].speaker) == ("a\ufffdb", "\ufffd")
    assert chat.passages[0].locator.message == "\ufffd"
    assert note.properties == {"title": "\ufffd", "\ufffd": "x"}


def test_labels_are_bounded():
    reading = read(json.dumps({"speaker": "x" * 9999, "text": "Hi"}).encode(), Format.CONVERSATION, LIMITS)
    assert len(reading.passages[0].speaker) == LABEL_CHARS_MAX


MARKUP = st.sampled_from(
    [
        *(
            "\n",
            "\n",
            "\n\n",
            "\r\n",
            "\r",
            " ",
            "    ",
            "\t",
            "\xa0",
            "\x0c",
            "\u2028",
            "# ",
            "## ",
            "> ",
            "- ",
        ),
        *(
            "1. ",
            "---\n",
            "===\n",
            "```",
            "| Ж | Ж |\n|---|---|\n",
            "|",
            "<div>",
            "<!--",
            "[a]: Ж",
            ":",
            "k: Ж",
        ),
        *("Ж", "Ж Ж. ", "Ж Ж, " * 90, ".. note:: ", "[Ж](Ж)"),
    ]
)


@pytest.mark.parametrize("file_format", [Format.MARKDOWN, Format.TEXT])
@given(pieces=st.lists(MARKUP, max_size=40))
def test_passages_are_ordered_bounded_truly_located_and_lose_no_word(file_format, pieces):
    source, *rest = "".join(pieces).split("Ж")
    source += "".join(f"w{number}w{after}" for number, after in enumerate(rest))
    reading = read(source.encode(), file_format, LIMITS)

    findable = set()
    for passage in reading.passages:
        quote = reading.text[passage.start : passage.end]
        first_line = reading.text.count("\n", 0, passage.start) + 1
        assert 0 < len(quote) <= PASSAGE_CHARS_MAX
        assert quote == quote.strip()
        assert passage.locator.lines == (first_line, first_line + quote.count("\n"))
        findable |= {quote, *passage.headings}
    assert all(one.end <= following.start for one, following in pairwise(reading.passages))
    assert all(any(f"w{number}w" in text for text in findable) for number in range(len(rest)))
