"""How many made-up secrets are masked, how much else is, and how fast.

python -m bench.secrets [--show] [TRANSCRIPT_FOLDER]

The rules were written against the tuned settings. Never tune to the others, nor list their misses.
Every mask in the other texts counts as false, though some are of example passwords.
"""

import argparse
import json
import random
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from bench.timing import seconds_of
from memvault.domain.entry import IdKind, id_from_bytes
from memvault.text.secrets.finding import find_secrets, mask_secrets
from tests.support.made_up_secrets import SETTINGS, example, examples

MORE_TUNED = Path(__file__).parent / "data/tuned_secret_settings.txt"
UNTUNED = Path(__file__).parent / "data/untuned_secret_settings.txt"
SEEDS = range(20)
FILES_SAMPLED = 500
FILE_CHARS_MAX = 100_000
HASH_LINES = (
    "‹hex 64›",
    "‹hex 64›  dist/shop-1.2.tar.gz",
    "‹hex 32›",
    "commit ‹hex 40›",
    "‹hex 40› Refresh the token before it expires",
    "request ‹uuid› took 12 ms",
    '"integrity": "sha512-‹base64 86›==",',
    "  resolution: {integrity: sha512-‹base64 86›==}",
    '  resolved "https://example.org/js-tokens/-/js-tokens-4.0.0.tgz#‹hex 40›"',
    'checksum = "‹hex 64›"',
    "    --hash=sha256:‹hex 64› \\",
    "example.org/x/oauth2 v0.21.0/go.mod h1:‹base64 43›=",
    "image: redis@sha256:‹hex 64›",
    "/nix/store/‹lower 32›-bash-5.2",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5‹base64 48› ada@laptop",
    "Called toolu_01‹mixed 22› in msg_01‹mixed 22›, then call_‹mixed 24›",
)


def code(folder: Path, *, skipping: str) -> list[str]:
    files = sorted(path for path in folder.rglob("*.py") if skipping not in path.relative_to(folder).parts)
    sample = random.Random(0).sample(files, min(FILES_SAMPLED, len(files)))
    return [path.read_text(errors="replace")[:FILE_CHARS_MAX] for path in sample]


def hashes(packages: Path) -> list[str]:
    """The installed packages' own lists of hashes, and made-up lines of lock files and logs."""
    chance = random.Random(0)
    records = [path.read_text()[:FILE_CHARS_MAX] for path in sorted(packages.glob("*.dist-info/RECORD"))]
    own_ids = "\n".join(id_from_bytes(kind, chance.randbytes(8)) for kind in [*IdKind] * 10)
    return [*records, own_ids, *(example(f"{line}\n" * 200, chance).text for line in HASH_LINES)]


def transcripts(folder: Path) -> list[str]:
    """What was said, and what tools were given and gave back."""
    lines = (line for path in sorted(folder.glob("*.jsonl")) for line in path.read_text().splitlines())
    return [text for line in lines for text in _texts(json.loads(line).get("message", {}).get("content"))]


def _texts(content: object) -> Iterator[str]:
    match content:
        case str():
            yield content
        case list():
            yield from (text for each in content for text in _texts(each))
        case {"type": "tool_use", "input": given}:
            yield from (each for each in given.values() if isinstance(each, str))
        case dict():
            yield from _texts(content.get("text") or content.get("content"))


def report_misses(name: str, *paths: Path, show: bool) -> None:
    made = [each for seed in SEEDS for path in paths for each in examples(seed, path)]
    missed = [each.setting for each in made if each.leaks_into(mask_secrets(each.text))]
    print(f"{name}: {1 - len(missed) / len(made):.1%} masked, in {len(made) // len(SEEDS)} settings")
    for setting in dict.fromkeys(missed) if show else ():
        print(f"    {missed.count(setting)} of {len(SEEDS)} missed: {setting!r}")


def report_false_masks(name: str, texts: list[str], *, show: bool) -> None:
    found = []
    seconds = seconds_of(lambda: found.extend((text, each) for text in texts for each in find_secrets(text)))
    lines, megabytes = sum(len(text.splitlines()) for text in texts), sum(map(len, texts)) / 1e6
    rate = 1000 * len(found) / lines
    print(f"{name}: {rate:.2f} masks in 1,000 of {lines:,} lines, {megabytes / seconds:.0f} MB/s")
    for text, (kind, start, end) in found if show else ():
        print(f"    {kind}: {text[max(start - 40, 0) : start]!r} {text[start:end][:60]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", nargs="?", type=Path, help="a folder of Claude Code's transcripts")
    parser.add_argument("--show", action="store_true", help="list each miss and each false mask")
    arguments = parser.parse_args()
    library, packages = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    report_misses("Tuned", SETTINGS, MORE_TUNED, show=arguments.show)
    report_misses("Untuned", UNTUNED, show=False)
    for name, texts in {
        "The standard library": code(library, skipping="site-packages"),
        "Installed packages": code(packages, skipping="memvault"),
        "Hashes, ids and lock files": hashes(packages),
        "Transcripts": transcripts(arguments.transcripts) if arguments.transcripts else [],
    }.items():
        if texts:
            report_false_masks(name, texts, show=arguments.show)


if __name__ == "__main__":
    main()
