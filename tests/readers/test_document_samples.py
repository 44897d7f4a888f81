"""Files that real programs wrote. They are kept outside the project, beside the checkout."""

from pathlib import Path

import pytest

from memvault.domain.reading import ReadLimits, format_of
from memvault.errors import Unreadable
from memvault.readers import dispatch

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"

pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="no shared/samples folder beside the checkout")


def read(name):
    path = SAMPLES / Path(name).suffix[1:] / name
    return dispatch.read(path.read_bytes(), format_of(path), ReadLimits())


@pytest.mark.parametrize(
    ("name", "phrase", "page"),
    [
        ("002-trivial-libre-office-writer.pdf", "takimata sanctus est Lorem ipsum dolor sit amet. Lorem", 1),
        ("google-doc-document.pdf", "Jakarta\tBerlin\tVienna", 1),
        ("habibi.pdf", "habibi", 1),
        ("multicolumn.pdf", "consectetuer adipiscing elit. Ut purus", 1),
        ("multicolumn.pdf", "EU Countries Information", 3),
        ("pdflatex-4-pages.pdf", "Is there a difference", 4),
        ("comments.docx", "A tachyon walks into a bar", None),
        ("footnotes.docx", "A tachyon walks into a bar", None),
        ("strict-format.docx", "Test", None),
        ("tables.docx", "Bottom left | Bottom right", None),
        ("text-box.docx", "Datum plane", None),
        ("utf8-bom.docx", "This XML has a byte order mark.", None),
    ],
)
def test_a_known_phrase_is_in_a_passage_on_its_page(name, phrase, page):
    reading = read(name)
    found = [passage for passage in reading.passages if phrase in reading.text[passage.start : passage.end]]
    assert page in [passage.locator.page for passage in found]


@pytest.mark.parametrize("name", ["empty.docx", "external-picture.docx"])
def test_a_document_without_text_has_no_passages(name):
    assert read(name).passages == ()


def test_pages_of_pictures_are_named():
    assert "pages 4-5" in read("imagemagick-images.pdf").warnings[0]


def test_a_password_protected_pdf_is_refused():
    with pytest.raises(Unreadable, match=r"^password-protected$"):
        read("libreoffice-writer-password.pdf")
