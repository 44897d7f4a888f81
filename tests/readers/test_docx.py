import base64
import random
import struct
import textwrap

import pytest

from memvault.domain.fields import MIB
from memvault.domain.reading import Format, ReadLimits
from memvault.errors import Unreadable
from memvault.readers import dispatch
from tests.support.documents import (
    WORD_NAMESPACE,
    docx_files,
    docx_paragraph,
    docx_run,
    docx_table,
    make_docx,
    zip_files,
)

OLE_HEADER = bytes.fromhex("d0cf11e0a1b11ae1").ljust(512, b"\0")
DOCUMENT = "word/document.xml"


def read(content, **limits):
    return dispatch.read(content, Format.DOCX, ReadLimits(**limits))


def texts(reading):
    return [reading.text[passage.start : passage.end] for passage in reading.passages]


def texts_of(*blocks, **parts):
    return texts(read(make_docx(*blocks, **parts)))


def note(kind, text, attributes=""):
    return f'<w:{kind} w:id="1" {attributes}>{docx_paragraph(text)}</w:{kind}>'


def reference(kind):
    return f'<w:r><w:{kind}Reference w:id="1"/></w:r>'


def test_each_paragraph_is_a_passage_under_its_headings():
    reading = read(make_docx("Intro.", "# Ops", "## Release", "Frozen.", "", "Ask.", "# Billing", "Monthly."))
    assert texts(reading) == ["Intro.", "Frozen.", "Ask.", "Monthly."]
    assert [passage.headings for passage in reading.passages] == [(), *[("Ops", "Release")] * 2, ("Billing",)]
    assert [passage.locator.section for passage in reading.passages] == [
        None,
        "Release",
        "Release",
        "Billing",
    ]


def test_a_heading_with_nothing_under_it_is_a_passage():
    assert texts_of("# Buy milk", "# Plans", "Travel.", "## Call Ana") == ["Buy milk", "Travel.", "Call Ana"]


def test_headings_are_known_by_style_name_and_ancestry_in_any_language():
    styles = (
        '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Kapitel"><w:basedOn w:val="berschrift1"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    )
    blocks = docx_paragraph("Betrieb", style="Kapitel"), docx_paragraph("Freitags nie.", style="Loop")
    assert [passage.headings for passage in read(make_docx(*blocks, styles=styles)).passages] == [
        ("Betrieb",)
    ]


def test_short_list_items_stay_together_and_long_ones_stand_alone():
    clause = "The supplier keeps all records. " * 6 + "Always."
    items = [("Europe", 0), ("Frankfurt", 1), (clause, 0)]
    blocks = [docx_paragraph(text, list_level=level) for text, level in items]
    assert texts_of(*blocks) == ["- Europe\n  - Frankfurt", f"- {clause}"]


def test_a_table_is_read_by_rows_with_empty_cells_in_place():
    table = docx_table([["Host", "Owner", "Site"], ["db1", "", "Leeds"]])
    assert texts_of(table) == ["Host | Owner | Site\ndb1 |  | Leeds"]


def test_a_long_table_is_split_between_rows_and_carries_its_header():
    rows = [["Host", "Owner"], *([f"host-{number}", f"team {number}"] for number in range(200))]
    reading = read(make_docx("# Hosts", docx_table(rows)))
    assert "\n".join(texts(reading)) == "\n".join(map(" | ".join, rows))
    assert {passage.headings for passage in reading.passages[1:]} == {("Hosts", "Host | Owner")}


def test_a_table_of_one_column_is_ordinary_text():
    reading = read(make_docx(docx_table([["# Warning"], ["Mind the gap."]])))
    assert (texts(reading), reading.passages[0].headings) == (["Mind the gap."], ("Warning",))


def test_notes_and_comments_follow_their_paragraph():
    marks = "".join(map(reference, ["footnote", "endnote", "comment"]))
    assert texts_of(
        f"<w:p>{docx_run('Claim.')}{marks}</w:p>",
        "Next.",
        footnotes=note("footnote", "Source."),
        endnotes=note("endnote", "More."),
        comments=note("comment", "Sure?", 'w:author="Ana"'),
    ) == ["Claim.", "Footnote: Source.", "Endnote: More.", "Comment by Ana: Sure?", "Next."]


def test_a_text_box_is_read_once_and_opens_no_section():
    box = f"<w:txbxContent>{docx_paragraph('Aside', style='Heading1')}</w:txbxContent>"
    choices = f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>"
    assert texts_of(f"<w:p><w:r>{choices}</w:r>{docx_run('Main.')}</w:p>", "Next.") == [
        "Main.",
        "Aside",
        "Next.",
    ]


def test_headers_and_footers_come_once_and_in_no_section():
    margin = docx_paragraph("Confidential")
    reading = read(make_docx("# Ops", "Frozen.", header=margin, footer=margin + docx_paragraph("7")))
    assert texts(reading) == ["Frozen.", "Confidential"]
    assert reading.passages[1].headings == ()


def test_tracked_changes_read_as_accepted():
    removed = f"<w:del><w:r><w:delText>npm</w:delText></w:r>{reference('footnote')}</w:del>"
    moved = f"<w:moveFrom>{docx_run('now')}</w:moveFrom>"
    table = docx_table([["a", "b"], ["c", "d"]]).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>", 1)
    assert texts_of(
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{docx_run('We use ')}</w:p>",
        f"<w:p>{removed}<w:ins>{docx_run('pnpm.')}</w:ins>{moved}</w:p>",
        table,
        footnotes=note("footnote", "About npm."),
    ) == ["We use pnpm.", "c | d"]


def test_links_fields_and_content_controls_give_only_their_visible_text():
    field = "<w:r><w:instrText>PAGEREF x</w:instrText><w:tab/><w:t>a</w:t><w:br/><w:t>b</w:t></w:r>"
    paragraph = f"<w:p><w:hyperlink>{docx_run('See')}</w:hyperlink>{field}</w:p>"
    assert texts_of(f"<w:sdt><w:sdtContent>{paragraph}</w:sdtContent></w:sdt>") == ["See\ta\nb"]


def test_strict_ooxml_is_read():
    files = docx_files("Strict.")
    files[DOCUMENT] = files[DOCUMENT].replace(
        WORD_NAMESPACE, "http://purl.oclc.org/ooxml/wordprocessingml/main"
    )
    assert texts(read(zip_files(files))) == ["Strict."]


def test_a_document_of_many_chunks_loses_no_paragraph():
    paragraphs = [f"Paragraph é {number}." for number in range(4000)]
    assert texts_of(*paragraphs) == paragraphs


def test_the_title_comes_from_the_properties():
    assert read(make_docx("Text.", title="Release handbook")).title == "Release handbook"


def test_embedded_content_that_is_not_read_is_reported():
    assert read(make_docx("Text.", "<w:altChunk/>")).warnings == ("embedded documents are not read",)


def test_a_private_key_typed_as_paragraphs_is_found():
    label = "RSA PRIVATE KEY"
    body = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(200)).decode(), 64)
    reading = read(make_docx(f"-----BEGIN {label}-----", *body, f"-----END {label}-----"))
    assert [(secret.start, secret.end) for secret in reading.secrets] == [(0, len(reading.text))]


def test_a_part_outside_the_zip_is_not_opened(tmp_path):
    files = docx_files("Inside.", header=docx_paragraph("Outside."))
    outside = tmp_path / "header.xml"
    outside.write_text(files.pop("word/header.xml"))
    links = "word/_rels/document.xml.rels"
    files[links] = files[links].replace('"header.xml"', f'"{outside}" TargetMode="External"')
    assert texts(read(zip_files(files))) == ["Inside."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_that_declares_entities_is_refused(encoding):
    files = docx_files("<w:p><w:r><w:t>&word;</w:t></w:r></w:p>")
    files[DOCUMENT] = f'<!DOCTYPE d [<!ENTITY word "expanded">]>{files[DOCUMENT]}'.encode(encoding)
    with pytest.raises(Unreadable, match="document type"):
        read(zip_files(files))


def test_a_file_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match=r"limits\.unzipped_mib"):
        read(make_docx("x" * 2 * MIB), unzipped_mib=1)


def test_a_zip_that_understates_its_size_is_refused():
    content = bytearray(make_docx("x" * 2 * MIB))
    last_entry = content.rindex(b"PK\x01\x02")
    struct.pack_into("<I", content, last_entry + 24, 1000)
    with pytest.raises(Unreadable, match=r"^corrupt"):
        read(bytes(content), unzipped_mib=1)


def test_reading_stops_once_the_text_passes_its_limit():
    with pytest.raises(Unreadable, match=r"limits\.text_mib"):
        read(make_docx(*["word " * 200] * 1500, "<never-closed>"), text_mib=1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(
            OLE_HEADER + "EncryptedPackage".encode("utf-16-le"), "^password-protected$", id="encrypted"
        ),
        pytest.param(OLE_HEADER + "WordDocument".encode("utf-16-le"), r"old binary .*\.doc", id="doc"),
        pytest.param(b"", "^corrupt", id="empty"),
        pytest.param(make_docx("Text.")[:-40], "^corrupt", id="cut"),
        pytest.param(make_docx("<w:p>"), "^corrupt", id="bad XML"),
        pytest.param(zip_files({"notes.txt": "Text."}), "no Word document", id="other zip"),
        pytest.param(zip_files(docx_files() | {DOCUMENT: "<workbook/>"}), "no Word document", id="workbook"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(content)
