"""Paths on this machine, as people write them in settings and calls."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator


def local_path(written: str | os.PathLike[str], within: Path = Path()) -> Path:
    # Unlike `Path.expanduser`, this leaves alone a name that only starts with a tilde.
    return (within / os.path.expanduser(written)).absolute()  # noqa: PTH111


def _names_something(written: Any) -> Any:
    if isinstance(written, str) and (not written or "\0" in written):
        raise ValueError("write a path, or leave the setting out")
    return written


LocalPath = Annotated[Path, BeforeValidator(_names_something), AfterValidator(lambda path: local_path(path))]
