import base64
import random
import textwrap
from itertools import zip_longest

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from memvault.domain.reading import PASSAGE_CHARS_MAX, Format, ReadLimits
from memvault.errors import Unreadable
from memvault.readers import dispatch
from tests.support.documents import draw_lines, draw_pdf, make_pdf

COLUMNS = (
    "Deploys are frozen on Fridays because the people who could repair a bad release are about to leave "
    "for the weekend, and nobody wants to be called back.",
    "Backups are copied every night to a second site, where they are kept for ninety days and restored once "
    "a month to prove that they still work.",
    "Invoices go out on the first working day of each month, and those that are still unpaid after thirty "
    "days are passed to the finance team.",
)


def read(content, **limits):
    return dispatch.read(content, Format.PDF, ReadLimits(**limits))


def texts(reading):
    return [reading.text[passage.start : passage.end] for passage in reading.passages]


def read_lines(*lines, **style):
    return read(draw_pdf(lambda canvas: draw_lines(canvas, lines, **style)))


def draw_across(canvas, columns, *, pitch=170, y=700, drop=0):
    for index, row in enumerate(zip_longest(*columns, fillvalue="")):
        for column, line in enumerate(row):
            draw_lines(canvas, [line], x=50 + column * pitch, y=y - 13 * index - drop * column, size=10)


def test_each_paragraph_is_a_passage_on_its_page_with_its_wrapping_undone():
    reading = read(make_pdf([f"{COLUMNS[0]}\n\n{COLUMNS[1]}", COLUMNS[2]]))
    assert texts(reading) == list(COLUMNS)
    assert [passage.locator.page for passage in reading.passages] == [1, 1, 2]
    assert reading.warnings == ()


def test_paragraphs_with_no_space_between_them_end_at_their_short_last_lines():
    assert texts(read(make_pdf(["\n".join(COLUMNS)]))) == list(COLUMNS)


def test_double_spaced_lines_are_still_one_paragraph():
    def draw(canvas):
        for index, line in enumerate(textwrap.wrap(COLUMNS[0], 50)):
            draw_lines(canvas, [line], y=700 - 25 * index)

    assert texts(read(draw_pdf(draw))) == [COLUMNS[0]]


def test_a_long_paragraph_is_split_without_loss():
    paragraph = " ".join(COLUMNS * 6)
    pieces = texts(read(make_pdf([paragraph])))
    assert " ".join(pieces).split() == paragraph.split()
    assert max(map(len, pieces)) <= PASSAGE_CHARS_MAX


def test_pages_without_text_are_named_in_ranges():
    reading = read(make_pdf(["", "Two.", "", "", "", "Six.", ""]))
    assert reading.warnings == ("no text on pages 1, 3-5, 7 (scans and pictures are not read)",)


def test_a_pdf_without_text_has_a_warning_and_no_passages():
    reading = read(make_pdf([""]))
    assert reading.passages == ()
    assert "no text on page 1 " in reading.warnings[0]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("drop", [0, 6.5], ids=["level", "staggered"])
def test_columns_drawn_across_are_read_downwards(count, drop):
    title = "A title that runs across every one of the columns"

    def draw(canvas):
        draw_lines(canvas, [title], x=50, size=18)
        draw_across(canvas, [textwrap.wrap(column, 32) for column in COLUMNS[:count]], drop=drop)

    assert texts(read(draw_pdf(draw))) == [title, *COLUMNS[:count]]


def test_the_left_column_is_read_first_though_drawn_last():
    def draw(canvas):
        draw_lines(canvas, textwrap.wrap(COLUMNS[1], 40), x=320)
        draw_lines(canvas, textwrap.wrap(COLUMNS[0], 40), x=50)

    assert texts(read(draw_pdf(draw))) == list(COLUMNS[:2])


def test_a_table_is_read_by_rows():
    rows = [
        ("Who may approve a release?", "The engineer who is on call"),
        ("Where are the backups kept?", "At the second site in Leeds"),
        ("When do invoices go out?", "On the first working day"),
    ]
    reading = read(draw_pdf(lambda canvas: draw_across(canvas, zip(*rows, strict=True))))
    assert texts(reading) == ["\n".join("\t".join(row) for row in rows)]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_text_reads_as_upright_text_does(degrees):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        draw_lines(canvas, textwrap.wrap(COLUMNS[0], 40), x=0, y=0)

    assert texts(read(draw_pdf(draw))) == [COLUMNS[0]]


@pytest.mark.parametrize(
    ("head", "tail", "elsewhere", "mended"),
    [
        ("infra-", "structure", "", "infrastructure"),
        ("infra-", "structure", "Its structure is infrastructure.", "infrastructure"),
        ("re-", "sign", "We re-sign yearly.", "re-sign"),
        ("battery-", "powered", "It is powered by a battery.", "battery-powered"),
        ("self-", "hosted", "", "self-hosted"),
        ("long-", "est", "", "longest"),
        ("state-of-the-", "art", "", "state-of-the-art"),
        ("Franco-", "German", "", "Franco-German"),
        ("ADR-", "042", "", "ADR-042"),
        ("pre-", "and", "", "pre- and"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_only_if_it_belongs_to_the_word(head, tail, elsewhere, mended):
    reading = read_lines(f"This line ends with {head}", f"{tail} and goes on.", "", elsewhere)
    assert texts(reading)[0] == f"This line ends with {mended} and goes on."


def test_ligatures_become_letters():
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    assert texts(read_lines("The ﬁnal workﬂow", font="Vera")) == ["The final workflow"]


def test_wrapped_chinese_gains_no_space():
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    assert texts(read_lines("我们明天迁移缓存到东", "京机房。", font="STSong-Light")) == [
        "我们明天迁移缓存到东京机房。"
    ]


def test_a_raised_digit_does_not_change_the_number_before_it():
    def draw(canvas):
        text = canvas.beginText(72, 700)
        text.setFont("Helvetica", 11)
        text.textOut("The budget is 450")
        text.setFont("Helvetica", 7)
        text.setRise(4)
        text.textOut("1")
        canvas.drawText(text)

    assert texts(read(draw_pdf(draw))) == ["The budget is 450^1"]


def test_large_type_and_bookmarks_give_the_heading_path():
    def draw(canvas):
        canvas.bookmarkPage("backups")
        canvas.addOutlineEntry("Backups", "backups")
        draw_lines(canvas, ["Handbook"], size=20)
        draw_lines(canvas, ["Release"], y=730, size=14)
        draw_lines(
            canvas, ["Deploys are frozen on Fridays.", "", "1.1 Backups", "", "Copied nightly."], y=700
        )
        canvas.showPage()
        draw_lines(canvas, ["Billing"], size=14)
        draw_lines(canvas, ["Invoices go out monthly."], y=740)

    reading = read(draw_pdf(draw))
    passages = dict(zip(texts(reading), reading.passages, strict=True))
    assert passages["Deploys are frozen on Fridays."].headings == ("Handbook", "Release")
    assert passages["Copied nightly."].headings == ("Handbook", "Release", "1.1 Backups")
    assert passages["Invoices go out monthly."].headings == ("Handbook", "Billing")
    assert passages["Invoices go out monthly."].locator.section == "Billing"


def test_a_running_header_is_kept_once_and_page_numbers_not_at_all():
    def draw(canvas):
        for number, column in enumerate(COLUMNS, 1):
            draw_lines(canvas, ["Acme handbook"], y=810)
            draw_lines(canvas, textwrap.wrap(column, 60))
            draw_lines(canvas, [f"Page {number} of 3"], y=30)
            canvas.showPage()

    assert texts(read(draw_pdf(draw))) == ["Acme handbook", *COLUMNS]


def test_lines_that_differ_from_page_to_page_are_all_kept():
    pages = [f"Invoice {1000 + number}\n\nTotal due\n\n{number * 70}" for number in range(1, 5)]
    assert read(make_pdf(pages)).text == "\n\n".join(pages)


@pytest.mark.parametrize(
    ("stated", "title"),
    [("Release handbook", "Release handbook"), ("Microsoft Word - a1", None), ("a.dvi", None), (None, None)],
)
def test_only_a_real_title_is_taken(stated, title):
    assert read(make_pdf(["Text."], title=stated)).title == title


def test_a_private_key_keeps_its_lines_and_is_found():
    label = "RSA PRIVATE KEY"
    body = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(200)).decode(), 64)
    key = "\n".join([f"-----BEGIN {label}-----", *body, f"-----END {label}-----"])
    reading = read_lines("The key:", *key.split("\n"), "Keep it safe.", font="Courier")
    assert [reading.text[secret.start : secret.end] for secret in reading.secrets] == [key]


def test_a_password_protected_pdf_is_refused():
    with pytest.raises(Unreadable, match=r"^password-protected$"):
        read(make_pdf(["Text."], password="open sesame"))


def test_a_pdf_with_only_an_owner_password_is_read():
    assert texts(read(make_pdf(["Text."], password=""))) == ["Text."]


@pytest.mark.parametrize(
    "content", [b"", b"Plain text.", make_pdf(["Text."])[:300]], ids=["empty", "text", "cut"]
)
def test_a_corrupt_pdf_is_refused(content):
    with pytest.raises(Unreadable, match=r"^corrupt"):
        read(content)


def test_a_damaged_page_is_named_and_the_rest_is_read():
    reading = read(make_pdf(["One.", "Two."]).replace(b"/Count 2", b"/Count 3"))
    assert texts(reading) == ["One.", "Two."]
    assert reading.warnings == ("page 3 could not be read",)


def test_reading_stops_once_the_text_passes_its_limit(monkeypatch):
    monkeypatch.setattr("memvault.readers.manuscript.MIB", 200)
    with pytest.raises(Unreadable, match=r"limits\.text_mib"):
        read(make_pdf(list(COLUMNS)), text_mib=1)
