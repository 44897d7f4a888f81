"""What a vault tells its clients about its own history. Standard library only: the hook reads these too."""

import re
from typing import NamedTuple

ERA_PATTERN = "^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$"


class Era(NamedTuple):
    """For as long as it stays the same, so does what a client may keep."""

    vault: str
    forgetting: str
    """Changes with each purge, restore, revocation and change of access."""
    backup: str

    def __str__(self) -> str:
        return "-".join(self)

    @classmethod
    def of(cls, text: str) -> "Era":
        """Strict, because an era becomes part of a file's name."""
        match = re.fullmatch(ERA_PATTERN, text)
        if match is None:
            raise ValueError("not an era")
        return cls(*match.groups())


def vault_mark(public_key: str) -> str:
    return public_key[:12]


def checkpoint_statement(size: int, root: str) -> bytes:
    return f"memvault checkpoint 1\n{size}\n{root}\n".encode()


def restoration_statement(backup: str, entries: int, at_micros: int) -> bytes:
    return f"memvault restoration 1\n{backup}\n{entries}\n{at_micros}\n".encode()
