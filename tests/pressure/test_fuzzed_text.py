"""Whatever a file, a question or a page holds: a sound result, or an error that names the cause."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import strategies as st

from memvault.core.memory.passages import masked_passages
from memvault.core.sources.client.scan import IgnoreRules
from memvault.domain import exchange
from memvault.domain import files as paths
from memvault.domain.agents import CONTEXT_CLOSING, CONTEXT_OPENING, frame, quoted, without_frames
from memvault.domain.memory import verbatim_parts
from memvault.domain.reading import PASSAGE_CHARS_MAX, Format, Reading, ReadLimits
from memvault.errors import InvalidInput, MemvaultError, Unreadable
from memvault.features.pages import markup
from memvault.features.pages import markup as edits
from memvault.features.pages import markup as sealing
from memvault.hook.cleaning import clean
from memvault.models.risks import risks_in
from memvault.readers.dispatch import read
from memvault.text import dates, named_times, prose, quantities, relative_dates
from memvault.text.secrets.finding import MASK, find_secrets, mask_secrets
from memvault.text.strings import without_surrogates
from memvault.text.terms import document_terms, fold, query_terms
from memvault.text.typed import typed_text
from tests.pressure.fuzzing import floods, fuzz, or_refused, spliced, spoilt_json, texts
from tests.support.documents import docx_files, docx_paragraph, docx_table, make_pdf, zip_files

FRONT_MATTER = (
    *("---\n", "+++\n", "title: ", "date: ", "tags:\n", "  - ", "title = ", "date = ", "2024-03-15"),
    *("*Draft*", "&a ", "!!binary ", "? ", "[a, b]", "{a: b}", "|\n", '"\\ud800"', '"\\U99999999"'),
    *("%YAML 9\n", "0x" + "f" * 4_000),
)
MARKUP = (
    *("# ", "> ", "- ", "1. ", "```", "|", "|---|\n", "[[", "]]", "[", "](", "<!--", "<div>", "#tag"),
    *("===\n", "*", "`"),
)
SECRETS = (
    *("password", "DB_PASSWORD=", "token: ", "--password ", "Bearer ", "https://", "ana:", "@", "ghp_"),
    *("sk-", "eyJ", "a1B2c3D4e5F6g7H8"),
    *(
        "a,password\n",
        "value: ",
        "kind: Secret\n",
        "data:\n",
        "Cookie: a=",
        "redis-cli -a ",
        "insert into t (",
    ),
    *(f"-----{edge} PRIVATE KEY-----" for edge in ("BEGIN", "END")),
    *(MASK, ".", "=", '"', "_"),
)
TIMES = (
    *("2024", "0000", "9999", "-03-15", "31", "12", "/", ".", ":", "T", "Z", "+99:99", " UTC+2", " pm"),
    *("年", "h", "March ", "février ", "last ", "next ", "in ", "since ", "three ", "weeks ", "years "),
    *("ago", "Friday ", "Q4 ", "il y a ", "yesterday ", "1,000", " million", "%"),
)
TERMS = (
    *("src/db.py", "ADR-042", "C++", "don't", "NOT ", "'s", "::", "_", ".", "东京", "gelé"),
    *("We decided ", "I prefer "),
)
PAGE = (
    *("> ", "> **Value:** ", " ^mem-0123456789abcdef", "[[", "|", "]]", "---\n"),
    *("memvault: p0123456789ab-01234567", "<<<<<<< ours\n", "||||||| base\n", "=======\n"),
    *(">>>>>>> theirs\n", "\n", "Text"),
)
TAGS = (
    *(CONTEXT_OPENING, CONTEXT_CLOSING, "<private>", "</private>", "<system-reminder>"),
    *("</system-reminder>", "<"),
)
MESSAGES = [
    {
        "id": "m1",
        "session": "s",
        "speaker": {"name": "Zoë"},
        "time": "2026-03-31T23:30-07:00",
        "text": "Shipped.",
    },
    {"messages": [{"role": "user", "ts": 1772442000, "content": [{"text": "DB_PASSWORD=canary-71"}]}]},
]
ANCHOR = datetime(2026, 3, 31, tzinfo=UTC)


def check_reading(content, file_format):
    with or_refused(Unreadable, r"\w+ \w+"):
        check_passages(read(content, file_format, ReadLimits()))


def check_passages(reading):
    assert Reading.model_validate_json(reading.model_dump_json()) == reading
    assert all(one.end <= other.start for one, other in pairwise(reading.passages))
    for passage, text in masked_passages(reading):
        span = reading.text[passage.start : passage.end]
        assert 0 < len(span.strip()) == passage.end - passage.start <= PASSAGE_CHARS_MAX
        assert all(quote in span for quote in verbatim_parts(text))


def check_markdown(text):
    check_reading(text.encode(errors="surrogatepass"), Format.MARKDOWN)


def check_plain_text(text):
    check_reading(text.encode(errors="surrogatepass"), Format.TEXT)


def check_secrets(text):
    found = find_secrets(text)
    edges = [0, *(edge for _, start, end in found for edge in (start, end)), len(text)]
    assert edges == sorted(edges)
    assert mask_secrets(text) == MASK.join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def check_times(text):
    text = without_surrogates(text)
    for parse in (dates.parse_time, lambda words: relative_dates.resolve_time(words, ANCHOR)):
        with suppress(InvalidInput):
            assert parse(text).astimezone(UTC).tzinfo
    past = relative_dates.past_time_in(text, ANCHOR)
    assert past is None or past <= ANCHOR
    named_times.named_period(fold(text))
    quantities.stated_quantities(text)
    quantities.possible_quantities(text)


def check_wording(text):
    text = without_surrogates(text)
    asked = query_terms(text)
    assert asked.words.keys() <= document_terms(text)[0].keys()
    assert all(literal <= asked.words.keys() for literal in asked.literals)
    assert "".join(prose.sentences(text)) == text
    assert all(
        text[each.start : each.end] == each.text for each in exchange.Exchange(prompt=text).sentences()
    )
    risks_in(text)


def check_page(text):
    text = without_surrogates(text)
    sealing.seal_of(text)
    sides = edits.sides_of(text)
    edits.contested_in(sides)
    for side in sides:
        page = edits.read_page(side)
        assert {block.memory for block in page.blocks} <= set(edits.memories_in(side))
        kept = [*page.other_lines, *(f"{block.value} {block.text}" for block in page.blocks)]
        assert " ".join(kept).count("Text") == side.count("Text")
        assert all(edits.additions(page.other_lines, lambda line: False))
    assert markup.wording(markup.unescaped(markup.escaped(text))) == markup.wording(text)


def check_capture(text):
    assert len(clean(text, 1_000)[0].encode().decode()) <= 1_000
    typed_text(text)
    assert not without_frames(frame("Heading", [quoted(without_surrogates(text))])).strip()


def check_paths(text):
    with suppress(MemvaultError):
        path = paths.plain_path(without_surrogates(text))
        assert (path[0], ".." in path.split("/"), paths.plain_path(path)) == ("/", False, path)
    with suppress(Unreadable):
        rules = IgnoreRules().with_text(Path("/.gitignore"), text)
        assert rules.reason_to_skip(Path("/a/b.md"), is_folder=False) in (None, "named in .gitignore")


PARSERS = {
    "front matter": (FRONT_MATTER, lambda text: check_markdown(f"---\ntitle: {text}\n---\nBody.")),
    "TOML front matter": (FRONT_MATTER, lambda text: check_markdown(f"+++\ntitle = {text}\n+++\nBody.")),
    "markdown": (FRONT_MATTER[:4] + MARKUP + SECRETS[:3], check_markdown),
    "text": ((*MARKUP, ".. note:: ", "\f", "-\n"), check_plain_text),
    "secrets": (SECRETS, check_secrets),
    "times": (TIMES, check_times),
    "wording": (TERMS, check_wording),
    "pages": (PAGE, check_page),
    "capture": (TAGS, check_capture),
    "paths": (("/", "..", "a", "**", "*", "!", "[", "]", "z-a", "\\"), check_paths),
}


@pytest.mark.parametrize("parser", PARSERS)
def test_any_text(pressure, parser):
    fragments, check = PARSERS[parser]
    fuzz(pressure, texts(*fragments), check, full=800)


@pytest.mark.parametrize("parser", PARSERS)
def test_a_flood_of_one_pattern_does_not_hang(pressure, parser):
    fragments, check = PARSERS[parser]
    fuzz(pressure, floods(*fragments, chars=pressure.size(quick=2_000, full=30_000)), check, quick=3, full=30)


def test_any_conversation(pressure):
    fuzz(
        pressure,
        spoilt_json(MESSAGES, as_lines=True),
        lambda content: check_reading(content, Format.CONVERSATION),
    )


def test_any_encoding(pressure):
    samples = (
        spliced("Le déploiement est gelé.\r\n".encode(name)) for name in ("utf-16", "utf-32", "cp1252")
    )
    fuzz(
        pressure, st.one_of(*samples), lambda content: check_reading(content, Format.TEXT), quick=10, full=300
    )


def test_any_pdf(pressure):
    sample = make_pdf(["Deploys are frozen on Fridays.", "Bees swarm in May."], title="Notes")
    fuzz(pressure, spliced(sample), lambda content: check_reading(content, Format.PDF), quick=10)


def test_any_docx(pressure):
    blocks = ("# Release", docx_paragraph("Step", list_level=1), docx_table([["a", "b"], ["c", "d"]]))
    files = docx_files(*blocks, title="Notes")

    def with_spoilt(name):
        return spliced(files[name].encode()).map(lambda part: zip_files(files | {name: part}))

    spoilt = st.one_of(spliced(zip_files(files)), *map(with_spoilt, files))
    fuzz(pressure, spoilt, lambda content: check_reading(content, Format.DOCX), full=800)
