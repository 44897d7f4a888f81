"""Errors that a user can meet. Each message names its cause and, where there is one, the way out."""

import traceback
from pathlib import PurePath
from typing import ClassVar


class MemvaultError(Exception):
    """The base of every error that a user can meet. Its `code` is the same over every interface."""

    code: ClassVar[str] = "failed"


class InvalidInput(MemvaultError):
    """A call that is wrong as it was made."""

    code = "invalid_input"


class TooLarge(InvalidInput):
    """Input beyond a limit."""

    code = "too_large"


class NotFound(MemvaultError):
    """Something that does not exist, or that the caller may not see."""

    code = "not_found"


class Unauthenticated(MemvaultError):
    """A token that is absent, unknown or revoked."""

    code = "unauthenticated"


class Forbidden(MemvaultError):
    """A call that the caller's contract does not allow."""

    code = "forbidden"


class Unreadable(MemvaultError):
    """A file cannot be read as its format. The message is the cause alone, without the file's name."""

    code = "unreadable"


class Unavailable(MemvaultError):
    """Something needed is out of reach for now: the server, a model, the disk."""

    code = "unavailable"


class WrongKey(MemvaultError):
    """A key or a passphrase that does not open this vault or backup."""

    code = "wrong_key"


class NewerFormat(MemvaultError):
    """A vault or a file that a later version wrote."""

    code = "newer_format"


class Damaged(MemvaultError):
    """Stored bytes that are not as they were written."""

    code = "damaged"


def error_from_code(code: str, message: str) -> MemvaultError:
    """The error that a server raised, raised again by its client."""
    kinds = [MemvaultError]
    for kind in kinds:
        if kind.code == code:
            return kind(message)
        kinds += kind.__subclasses__()
    return MemvaultError(message)


def whereabouts(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out, since it could quote content."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [
        frame for frame in frames if "memvault" in frame.filename.rpartition("site-packages")[2]
    ] or frames
    place = f" at {PurePath(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
    return f"{type(error).__name__}{place}"
