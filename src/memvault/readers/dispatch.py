"""The one way in to the readers: it applies the limits, and confines secrets to `Reading.text`."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from memvault.domain.fields import MIB
from memvault.domain.reading import Format, Passage, Reading, ReadLimits, SecretSpan
from memvault.errors import Unreadable
from memvault.text.secrets.finding import MASK, find_secrets, mask_name, mask_secrets
from memvault.text.strings import without_surrogates

LABEL_CHARS_MAX = 300
REMARK_CHARS_MAX = 2_000


def read(content: bytes, file_format: Format, limits: ReadLimits) -> Reading:
    """Raises `Unreadable` with the cause. A file without text gives a reading without passages."""
    if cause := limits.oversize(file_format, len(content)):
        raise Unreadable(cause)
    # Imported on demand, so that a folder of notes never loads the PDF and DOCX libraries.
    reading: Reading = import_module(f"memvault.readers.{file_format}").read(content, limits)
    text = without_surrogates(reading.text)
    if len(text.encode()) > limits.text_mib * MIB:
        raise Unreadable(f"holds more than {limits.text_mib} MiB of text (setting `limits.text_mib`)")

    label = cache(_safe_label)  # Headings and speakers repeat from passage to passage.
    return Reading(
        reader=reading.reader,
        text=text,
        passages=tuple(_safe_passage(passage, label) for passage in reading.passages),
        secrets=tuple(SecretSpan(kind=kind, start=start, end=end) for kind, start, end in find_secrets(text)),
        title=reading.title and label(reading.title),
        time=reading.time,
        properties={label(key): _safe_property(key, value) for key, value in reading.properties.items()},
        tags=_distinct(map(label, reading.tags)),
        links=_distinct(map(label, reading.links)),
        warnings=tuple(_safe(warning, REMARK_CHARS_MAX) for warning in reading.warnings),
    )


def _safe_passage(passage: Passage, label: Callable[[str], str]) -> Passage:
    locator = passage.locator
    labels = (*passage.headings, locator.section, locator.message, passage.speaker, passage.session)
    if all(label(text) == text for text in labels if text):
        return passage
    safe_locator = {
        "section": locator.section and label(locator.section),
        "message": locator.message and _safe_id(locator.message),
    }
    return passage.model_copy(
        update={
            "locator": locator.model_copy(update=safe_locator),
            "headings": tuple(map(label, passage.headings)),
            "speaker": passage.speaker and label(passage.speaker),
            "session": passage.session and _safe_id(passage.session),
        }
    )


def _safe_property(key: str, value: str) -> str:
    """Some secrets are known only by their key. The value may have stood in quotes, or not."""
    safe = _safe(value, REMARK_CHARS_MAX)
    if safe == value and any(find_secrets(f"{key}: {written}") for written in (value, f'"{value}"')):
        return MASK
    return safe


def _safe_label(text: str) -> str:
    return _safe(text, LABEL_CHARS_MAX)


def _safe_id(text: str) -> str:
    return _safe(text, LABEL_CHARS_MAX, mask_name)


def _safe(text: str, chars_max: int, mask: Callable[[str], str] = mask_secrets) -> str:
    masked = mask(without_surrogates(text))  # Before the cut, which could leave half a secret.
    return masked if len(masked) <= chars_max else masked[: chars_max - 1] + "…"


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
