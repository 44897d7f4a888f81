import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.domain.reading import ReadLimits
from memvault.errors import Unreadable
from memvault.readers import conversation

MESSAGES = [
    {
        "id": "m1",
        "session": "s",
        "speaker": "Zoë",
        "time": "2026-03-31T23:30-07:00",
        "text": "Shipped,}\r\nit.",
    },
    {"id": 2, "session": "s", "speaker": "Bob", "time": 1710460800, "text": "We use\u2028pnpm."},
]
EXPECTED = [
    ("m1", "s", "Zoë", "2026-03-31T23:30:00-07:00", "Shipped,}\r\nit."),
    ("2", "s", "Bob", "2024-03-15T00:00:00+00:00", "We use\u2028pnpm."),
]


def read(source):
    return conversation.read(source.encode(), ReadLimits())


def as_lines(messages):
    return "\n".join(json.dumps(message, ensure_ascii=False) for message in messages)


def renamed(**names):
    return as_lines({names.get(key, key): value for key, value in message.items()} for message in MESSAGES)


def quotes(reading):
    return [reading.text[passage.start : passage.end] for passage in reading.passages]


@pytest.mark.parametrize(
    "source",
    [
        as_lines(MESSAGES),
        json.dumps(MESSAGES),
        json.dumps(MESSAGES, indent=2),
        json.dumps({"messages": MESSAGES}, indent=2),
        "\n\n".join(json.dumps(message, indent=2) for message in MESSAGES),
        as_lines(MESSAGES).replace('"}', '",}'),
        f"```jsonl\n{as_lines(MESSAGES)}\n```",
        renamed(text="Text", id="ID", session="sessionId"),
        renamed(text="content", speaker="role", time="timestamp"),
        as_lines({"message": message} for message in MESSAGES),
        as_lines(message | {"text": [{"type": "text", "text": message["text"]}]} for message in MESSAGES),
    ],
    ids=range(11),
)
def test_messages_read_the_same_however_they_are_written(source):
    reading = read(source)
    assert reading.warnings == ()
    assert [
        (passage.locator.message, passage.session, passage.speaker, passage.time.isoformat(), quote)
        for passage, quote in zip(reading.passages, quotes(reading), strict=True)
    ] == EXPECTED


def test_id_defaults_to_the_line_number():
    reading = read('{"text": "a"}\n\n{\n "text": "b"\n}\n{"text": "c"} {"text": "d"}')
    assert [(passage.locator.message, passage.locator.lines) for passage in reading.passages] == [
        ("1", (1, 1)),
        ("3", (3, 5)),
        ("6", (6, 6)),
        ("6.2", (6, 6)),
    ]


@pytest.mark.parametrize(
    "bad", ['{"text": "cut of', "oops", '{"text": null}', "42", '{"a":' * 5000], ids=range(5)
)
def test_bad_line_is_named_and_the_rest_is_read(bad):
    reading = read(f'{{"text": "a"}}\n{bad}\n{{"text": "b"}}')
    assert quotes(reading) == ["a", "b"]
    assert [warning[:15] for warning in reading.warnings] == ["line 2: skipped"]


def test_warnings_are_bounded_and_count_the_rest():
    reading = read('{"text": "a"}\n' + "{bad\n" * 100)
    assert reading.warnings[conversation.LINE_WARNINGS_MAX :] == ("80 more lines have faults",)


def test_file_without_a_message_is_unreadable():
    with pytest.raises(Unreadable, match="no line is a message"):
        read('{"level": "info"}\nplain words')


def test_repeated_id_warns_and_keeps_both():
    reading = read(as_lines([{"id": 1, "text": "a"}, {"id": "1", "text": "b"}]))
    assert quotes(reading) == ["a", "b"]
    assert reading.warnings == ("line 2: has the same id as line 1; both were kept",)


def test_unreadable_time_warns_and_keeps_the_text():
    reading = read('{"time": "01/02/2024", "text": "a"}')
    assert (quotes(reading), reading.passages[0].time) == (["a"], None)
    assert reading.warnings[0].startswith("line 1: kept without a time: '01/02/2024' is ambiguous")


def test_other_messages_settle_the_order_of_day_and_month():
    reading = read(as_lines({"time": time, "text": "a"} for time in ("01/02/2024", "15/02/2024")))
    assert [passage.time.month for passage in reading.passages] == [2, 2]


@given(st.lists(st.builds(str.__mul__, st.text(max_size=20), st.sampled_from([1, 200])), max_size=5))
def test_quotes_are_verbatim_and_cover_their_message(texts):
    reading = read(as_lines({"text": text} for text in texts))
    for line, text in enumerate(texts, start=1):
        own = [reading.text[p.start : p.end] for p in reading.passages if p.locator.lines == (line, line)]
        assert all(quote in text for quote in own)
        assert "".join("".join(own).split()) == "".join(text.split())
