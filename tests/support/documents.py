"""Small PDF and DOCX files, built in memory. The same arguments give the same bytes."""

import io
import zipfile
from xml.sax.saxutils import escape

from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONSHIP_TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PART_ROOTS = {"header": "hdr", "footer": "ftr"}


def make_pdf(pages: list[str], *, title: str | None = None, password: str | None = None) -> bytes:
    """A page for each string, with long lines wrapped. An empty `password` leaves only an owner password."""

    def draw(canvas):
        if title:
            canvas.setTitle(title)
        for page in pages:
            lines = [
                line
                for typed in page.split("\n")
                for line in simpleSplit(typed, "Helvetica", 11, 450) or [""]
            ]
            draw_lines(canvas, lines)
            canvas.showPage()

    return draw_pdf(draw, encrypt=None if password is None else StandardEncryption(password, "owner"))


def draw_pdf(draw, **canvas_options) -> bytes:
    """Whatever `draw` puts on a ReportLab canvas."""
    canvas = Canvas(io.BytesIO(), invariant=True, **canvas_options)
    draw(canvas)
    return canvas.getpdfdata()


def draw_lines(canvas, lines, *, x=72, y=770, size=11, font="Helvetica") -> None:
    canvas.setFont(font, size)
    for index, line in enumerate(lines):
        canvas.drawString(x, y - index * size * 1.25, line)


def make_docx(*blocks: str, title: str | None = None, **parts: str) -> bytes:
    """Each block is a paragraph's text, a heading such as `## Release`, or XML if it starts with `<`.

    Other parts are given as the XML inside their root: `footnotes=`, `comments=`, `styles=`, `header=`...
    """
    return zip_files(docx_files(*blocks, title=title, **parts))


def docx_files(*blocks: str, title: str | None = None, **parts: str) -> dict[str, str]:
    files = {
        "[Content_Types].xml": (
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="xml" ContentType="application/xml"/>'
            '<Default Extension="rels"'
            ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            "</Types>"
        ),
        "_rels/.rels": _relationships({"officeDocument": "word/document.xml", "core-properties": "core.xml"}),
        "core.xml": f"<coreProperties><title>{escape(title or '')}</title></coreProperties>",
        "word/_rels/document.xml.rels": _relationships({kind: f"{kind}.xml" for kind in parts}),
        "word/document.xml": _part("document", f"<w:body>{''.join(map(_block, blocks))}</w:body>"),
    }
    return files | {
        f"word/{kind}.xml": _part(_PART_ROOTS.get(kind, kind), xml) for kind, xml in parts.items()
    }


def zip_files(files: dict[str, str | bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def docx_run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx_paragraph(text: str, *, style: str | None = None, list_level: int | None = None) -> str:
    properties = f'<w:pStyle w:val="{style}"/>' if style else ""
    if list_level is not None:
        properties += f'<w:numPr><w:ilvl w:val="{list_level}"/><w:numId w:val="1"/></w:numPr>'
    return f"<w:p><w:pPr>{properties}</w:pPr>{docx_run(text)}</w:p>"


def docx_table(rows: list[list[str]]) -> str:
    cells = ("".join(f"<w:tc>{_block(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def _block(block: str) -> str:
    if block.startswith("<"):
        return block
    marks, _, text = block.partition(" ")
    if set(marks) == {"#"}:
        return docx_paragraph(text, style=f"Heading{len(marks)}")
    return docx_paragraph(block)


def _part(root: str, xml: str) -> str:
    return f'<w:{root} xmlns:w="{WORD_NAMESPACE}">{xml}</w:{root}>'


def _relationships(targets: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONSHIP_TYPES}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'
