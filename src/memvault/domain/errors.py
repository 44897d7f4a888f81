"""Errors that a user can meet. Each message names its cause and, where there is one, the way out."""

from typing import ClassVar


class MemvaultError(Exception):
    code: ClassVar[str] = "failed"


class InvalidInput(MemvaultError):
    code = "invalid_input"


class TooLarge(InvalidInput):
    code = "too_large"


class NotFound(MemvaultError):
    code = "not_found"


class Unauthenticated(MemvaultError):
    code = "unauthenticated"


class Forbidden(MemvaultError):
    code = "forbidden"


class Unreadable(MemvaultError):
    """A file cannot be read as its format. The message is the cause alone, without the file's name."""

    code = "unreadable"


class Unavailable(MemvaultError):
    """Something needed is out of reach for now: the server, a model, the disk."""

    code = "unavailable"


class WrongKey(MemvaultError):
    code = "wrong_key"


class NewerFormat(MemvaultError):
    code = "newer_format"


class Damaged(MemvaultError):
    code = "damaged"
