"""What pages and exports share: each is a folder of readable files, in which others work too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memvault.errors import Unavailable

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
"""File managers leave these wherever someone looks."""

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")


def without_controls(text: str) -> str:
    """Nothing is left that could steer a terminal, reorder a line, or pass for the end of one."""
    return _CONTROL.sub("\ufffd", text)


def remove_emptied_folders(root: Path, gone: Path) -> None:
    """Those between `root` and a file that is gone, since their names may be of something purged."""
    with suppress(OSError):
        for folder in (root / each for each in gone.relative_to(root).parents[:-1]):
            if any(each.name not in LITTER for each in folder.iterdir()):
                return
            for litter in LITTER:
                (folder / litter).unlink(missing_ok=True)
            folder.rmdir()


@contextmanager
def explained_file_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"{error.filename or folder} cannot be used: {error.strerror}.") from None
    except UnicodeEncodeError:
        raise Unavailable("This locale cannot spell a file's name. Use UTF-8, or set PYTHONUTF8=1.") from None
