"""A real server's resident memory, as each of its models comes into use. Linux only.

With --first-use the models' graphs are built too, as after a new install. Exits 1 if the peak is too high.

python -m bench.server_memory [--first-use]
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from bench.admission import stories
from bench.servers import serving
from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.domain.agents import event_id

PEAK_MB_MAX = 900
FIELDS = {"resident": "VmRSS", "of_which_files": "RssFile", "peak": "VmHWM"}
FRENCH = "Les factures sont envoyées le premier jour du mois, et nous ne les supprimons jamais."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-use", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "server")
        if options.first_use:
            os.environ["MEMVAULT_MODEL_CACHE"] = str(without_graphs(home, Path(folder, "models")))
        with Vault(home) as vault:
            token = vault.create_token("bench", owner=True).token
        with serving(home) as server:
            stages = use(Path(folder, "client"), server.url, token)
            figures = {stage: megabytes(server.process_id) for stage in stages}
    print(json.dumps(figures, indent=2))
    sys.exit(max(each["peak"] for each in figures.values()) > PEAK_MB_MAX)


def use(home: Path, url: str, token: str) -> Iterator[str]:
    """Names each stage once it is done."""
    yield "ready"
    with Vault(home, url=url, token=token, workspace="english") as vault:
        vault.remember("Deploys are frozen on Fridays.")
        vault.recall("When are deploys frozen?", effort="deep")
    yield "english, with deep recall"
    with Vault(home, url=url, token=token, workspace="french") as vault:
        for number in range(30):
            vault.remember(f"Note {number}. {FRENCH * (1 + number % 20)}")
        vault.recall("Quand les factures sont-elles envoyées ?")
        yield "french"
        for number, story in enumerate(stories("held-out")):
            # Every tenth prompt is as long as a passage can be.
            prompt = FRENCH * 20 * (number % 10 == 0) + story.exchanges[-1].prompt
            vault.capture([event(str(number), prompt)])
            vault.remember(story.claims[0].statement, session=str(number), as_agent=True)
        yield "remember"


def event(session: str, text: str) -> dict[str, str]:
    identity = {"id": event_id(session, "prompt", text), "workspace": "french", "session": session}
    return identity | {
        "agent": "codex",
        "kind": "prompt",
        "time": datetime.now(UTC).isoformat(),
        "text": text,
    }


def megabytes(process_id: int) -> dict[str, int]:
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return {name: int(status[field].split()[0]) * 1024 // 10**6 for name, field in FIELDS.items()}


def without_graphs(home: Path, copy: Path) -> Path:
    """Links to what was downloaded into the model cache, and to nothing that was built there."""
    cache = load_settings(home).model_cache
    for file in cache.glob("*/*/**/*"):
        if file.suffix in (".json", ".safetensors") or file.parent.name == "onnx":
            link = copy / file.relative_to(cache)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)
    return copy


if __name__ == "__main__":
    main()
