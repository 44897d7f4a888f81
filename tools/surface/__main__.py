"""Writes the reference pages and the snapshots. It refuses a change that breaks a promise, unless told."""

import argparse
import sys

from tools.surface.files import PAGES, SNAPSHOTS, breaks_since, save


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.surface", description=__doc__)
    parser.add_argument("--breaking", action="store_true", help="Accept what breaks.")
    is_accepted = parser.parse_args().breaking
    surfaces = {path: describe() for path, describe in SNAPSHOTS.items()}
    problems = [
        f"{path.stem}: {each}" for path, today in surfaces.items() for each in breaks_since(path, today)
    ]
    for problem in problems:
        print(problem, file=sys.stderr)
    if problems and not is_accepted:
        sys.exit("Nothing was written. CONTRIBUTING.md says when to run: make reference BREAKING=1")
    for path, today in surfaces.items():
        save(path, today)
    for path, page in PAGES.items():
        path.write_text(page(), "utf-8")


if __name__ == "__main__":
    main()
