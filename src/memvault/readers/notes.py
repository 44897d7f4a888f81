"""A typed note: one passage, unless it is too long for one."""

from memvault.domain.reading import Locator, Passage, Reading, SecretSpan
from memvault.domain.secrets import find_secrets
from memvault.readers.splitting import split_span


def read_note(typed: str) -> Reading:
    text = typed.replace("\r\n", "\n").replace("\r", "\n")
    passages = (
        Passage(start=start, end=end, locator=Locator(lines=(_line(text, start), _line(text, end - 1))))
        for start, end in split_span(text, 0, len(text))
    )
    secrets = (SecretSpan(kind=kind, start=start, end=end) for kind, start, end in find_secrets(text))
    return Reading(reader="note/1", text=text, passages=tuple(passages), secrets=tuple(secrets))


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
