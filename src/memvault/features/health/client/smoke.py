"""A live run of the product's main path, on one small file of each format, in a workspace that it empties."""

import io
import secrets
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from memvault.client.library import Vault
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.health.api import Check

_OFFICE = "http://schemas.openxmlformats.org"
_MAIN_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"

SMOKE_WORKSPACE = "memvault-readiness"
_FOLDER = "readiness-samples"


def sample_pdf(sentence: str) -> bytes:
    drawing = f"BT /F 12 Tf 72 720 Td ({sentence}) Tj ET"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    )
    body, size = "%PDF-1.4\n", len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode(
        "ascii"
    )


def sample_docx(sentence: str) -> bytes:
    parts = {
        "[Content_Types].xml": (
            f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{_MAIN_TYPE}"/></Types>'
        ),
        "_rels/.rels": (
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="main" '
            f'Type="{_OFFICE}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>"
        ),
        "word/document.xml": (
            f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
            f"<w:body><w:p><w:r><w:t>{sentence}</w:t></w:r></w:p></w:body></w:document>"
        ),
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return package.getvalue()


_SAMPLES: dict[str, tuple[str, Callable[[str], bytes]]] = {
    "orchard.md": ("The orchard is pruned in January", str.encode),
    "ferry.txt": ("The ferry leaves the harbour at noon", str.encode),
    "kiln.pdf": ("The kiln is fired twice a month", sample_pdf),
    "choir.docx": ("The choir rehearses in the old mill", sample_docx),
}
_REFRESHED, _REWORDED = "orchard.md", "The orchard is pruned in February"


def smoke_run(vault: Vault, backup_folder: Path | None) -> Iterator[Check]:
    """`vault` is open on `SMOKE_WORKSPACE`. A step that fails does not stop the clearing up."""
    with TemporaryDirectory() as scratch:
        run = _Run(vault, Path(scratch) / _FOLDER, backup_folder)
        for name, step in run.steps().items():
            try:
                yield Check(name=name, ok=True, detail=step())
            except MemvaultError as error:
                yield Check(name=name, ok=False, detail=str(error))


class _Run:
    def __init__(self, vault: Vault, folder: Path, backup_folder: Path | None) -> None:
        self._vault, self._folder, self._backup_folder = vault, folder, backup_folder
        self._mark = secrets.randbelow(10**9)  # Purged bytes are barred, so each run needs its own.
        self._sentences: dict[str, str] = {}

    def steps(self) -> dict[str, Callable[[], str]]:
        return {
            "import": self._import,
            "refresh": self._refresh,
            "recall": self._recall,
            "forget": self._forget,
            "back up": self._back_up,
        }

    def _import(self) -> str:
        self._folder.mkdir()
        for name, (words, _) in _SAMPLES.items():
            self._write(name, words)
        report = self._vault.import_paths(self._folder, extract=False)
        _require(report.passages_added == len(_SAMPLES), f"{report.passages_added} of 4 samples were read.")
        return "Markdown, text, PDF and DOCX"

    def _refresh(self) -> str:
        outdated = self._sentences[_REFRESHED]
        self._write(_REFRESHED, _REWORDED)
        report = self._vault.import_paths(self._folder, extract=False)
        _require(report.passages_added == report.passages_ended == 1, "The changed file was not taken in.")
        _require(not self._sources_of(outdated), "Its old text is still recalled.")
        return "a changed file replaced its old text"

    def _recall(self) -> str:
        for name, sentence in self._sentences.items():
            _require(
                self._sources_of(sentence) == [f"{_FOLDER}/{name}"], f"{name} was not recalled and cited."
            )
        return "each sample, with its exact quote and source"

    def _forget(self) -> str:
        """Also what a run that was killed left, and nothing else that someone put in this workspace."""
        samples = [source for source in self._vault.list_sources() if source.label.startswith(f"{_FOLDER}/")]
        _require(bool(samples), "There was nothing to purge.")
        for source in samples:
            self._vault.forget(source.id, confirm=source.id)
        _require(
            not any(map(self._sources_of, self._sentences.values())), "A purged sample is still recalled."
        )
        return "every sample is purged"

    def _back_up(self) -> str:
        known = (
            place.path
            for place in self._vault.backup_folders().places
            if place.in_reach and not place.in_home and not place.belongs_to
        )
        folder = self._backup_folder or next(known, None)
        if folder is None:
            raise InvalidInput("The vault has no backup folder yet. Name one with --backup-dir.")
        return f"{self._vault.create_backup(folder).id} is made and verified"

    def _write(self, name: str, words: str) -> None:
        self._sentences[name] = f"{words}, says note {self._mark}."
        (self._folder / name).write_bytes(_SAMPLES[name][1](self._sentences[name]))

    def _sources_of(self, sentence: str) -> list[str]:
        citations = (each for result in self._vault.recall(sentence).results for each in result.citations)
        return [citation.source for citation in citations if citation.quote == sentence]


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise MemvaultError(otherwise)
