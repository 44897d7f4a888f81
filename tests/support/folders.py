import json
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
EXAMPLES = REPOSITORY / "examples" / "notes"
PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/**/*.md"))]


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def __fspath__(self):
        return str(self.path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_conversation(self, name, *messages):
        return self.write(name, "".join(json.dumps(message) + "\n" for message in messages))


def every_byte_under(folder):
    """Names and contents, for tests that look for a canary."""
    paths = sorted(folder.rglob("*"))
    return b"\n".join(bytes(path) + (bytes_if_there(path) if path.is_file() else b"") for path in paths)


def bytes_if_there(path):
    """A thread of the vault may remove a journal or a draft while a test walks its home."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
