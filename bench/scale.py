"""Recall in a large vault, against a floor: the embedder, Tantivy in RAM and an exact int8 scan.

python -m bench.varied_vault HOME [--memories 100000] && python -m bench.scale HOME
"""

import argparse
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import numkong
import numpy as np
import tantivy

from bench.large_vault import MEMORIES_A_NOTE
from bench.servers import serving
from bench.timing import p95, seconds_of
from bench.varied_vault import passages_of, questions_on, vocabulary, write_further_notes
from memvault import Vault
from memvault.core.recall.api import RecallRequest
from memvault.core.search.index import corpus_of
from memvault.store.store import LEDGER_FILE
from tests.support.folders import EXAMPLES

QUESTIONS = 400
TOP = 100
ONE_SHOTS = 5
IMPORTED_NOTES = 100

Ask = Callable[[str], object]


class Floor:
    def __init__(self, vault: Vault, notes: int, words: Sequence[str]) -> None:
        opened = vault.backend.vault
        self._embedder = opened.embedder.get()
        self._vectors = np.vstack(corpus_of(opened, opened.store.workspace_id("default")).matrices)
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
        self._index = tantivy.Index(schema.build())
        writer = self._index.writer()
        for text in (text for note in range(notes) for text in passages_of(note, words)):
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def __call__(self, question: str) -> object:
        vector = np.frombuffer(self._embedder.embed_query(question), np.int8)
        products = np.asarray(numkong.cdist(vector[None], self._vectors, "dot"))[0]
        by_words = self._searcher.search(self._index.parse_query(question, ["text"]), TOP, count=False)
        return np.argpartition(products, -TOP)[-TOP:], by_words


def over_http(url: str, token: str, **fields: object) -> Ask:
    connection = HTTPConnection(url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def ask(question: str) -> None:
        connection.request(
            "POST", "/v1/recall", RecallRequest(query=question, **fields).model_dump_json(), headers
        )
        assert b'"citations"' in connection.getresponse().read(), question

    return ask


def in_turns(askers: dict[str, Ask], questions: Sequence[str]) -> dict[str, list[float]]:
    rounds = [[seconds_of(partial(ask, question)) for ask in askers.values()] for question in questions]
    return dict(zip(askers, map(list, zip(*rounds, strict=True)), strict=True))


def report(timings: dict[str, list[float]]) -> None:
    for name, seconds in timings.items():
        ratio = p95(seconds) / p95(timings["floor"])
        p50_ms, p95_ms = statistics.median(seconds) * 1000, p95(seconds) * 1000
        print(f"  {name}: p50 {p50_ms:.1f} ms, p95 {p95_ms:.1f} ms, {ratio:.2f} times the floor")


def drop_from_file_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def read_into_file_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(2**20):
            pass


def during_an_import(ask: Ask, questions: Sequence[str], server: dict[str, str], folder: Path) -> list[float]:
    """The server really embeds these, into the workspace that is being asked."""
    write_further_notes(folder, IMPORTED_NOTES)
    command, seconds = [sys.executable, "-m", "memvault", "import", folder, "--yes", "-w", "default"], []
    with subprocess.Popen(command, env=os.environ | server, stdout=subprocess.DEVNULL) as importing:
        while importing.poll() is None:
            seconds.append(seconds_of(partial(ask, questions[len(seconds) % len(questions)])))
            time.sleep(0.05)
    assert importing.returncode == 0
    return seconds


def one_shot(home: Path, question: str) -> float:
    command = [sys.executable, "-m", "memvault", "recall", question, "-w", "default"]
    run = partial(
        subprocess.run,
        command,
        env=os.environ | {"MEMVAULT_HOME": str(home)},
        capture_output=True,
        check=True,
    )
    return statistics.median(seconds_of(run) for _ in range(ONE_SHOTS))


def peak_mib(process_id: int) -> int:
    return int(Path(f"/proc/{process_id}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="It gains two tokens and a hundred notes.")
    home, words = parser.parse_args().home, vocabulary()
    ledger = home / "vault" / LEDGER_FILE
    with Vault(home, workspace="default") as vault, tempfile.TemporaryDirectory() as scratch:
        notes = vault.find_sources("runbooks/").total
        owner, reader = (vault.create_token(secrets.token_hex(4), owner=each).token for each in (True, False))
        floor, questions, then = (
            Floor(vault, notes, words),
            questions_on(notes, words, QUESTIONS),
            datetime.now(UTC),
        )
        print(f"{notes * MEMORIES_A_NOTE:,} memories")
        with Vault(Path(scratch, "tiny"), workspace="default") as tiny:
            tiny.import_paths(EXAMPLES)
        large, small = one_shot(home, questions[0]), one_shot(Path(scratch, "tiny"), questions[0])
        print(f"one shot: {large:.2f} s, {large / small:.2f} times that of a tiny vault")
        with serving(home) as server:
            fast = over_http(server.url, owner)
            filtered = over_http(server.url, reader, known_at=then)
            print("with the ledger on disk alone")
            drop_from_file_cache(ledger)
            report(in_turns({"floor": floor, "fast": fast}, questions))
            print("with the ledger in the file cache")
            read_into_file_cache(ledger)
            timings = in_turns({"floor": floor, "fast": fast, "by contract and time": filtered}, questions)
            report(timings)
            print(f"server's peak memory: {peak_mib(server.process_id):,} MiB")
            client = {
                "MEMVAULT_URL": server.url,
                "MEMVAULT_TOKEN": owner,
                "MEMVAULT_HOME": f"{scratch}/client",
            }
            busy = during_an_import(fast, questions, client, Path(tempfile.mkdtemp(dir=scratch)))
            ratio = p95(busy) / p95(timings["fast"])
            print(f"during an import: p95 {p95(busy) * 1000:.1f} ms, {ratio:.2f} times idle")


if __name__ == "__main__":
    main()
