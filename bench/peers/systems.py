"""Starting each system, giving it conversations, and asking it over HTTP."""

import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import snapshot_download

from bench.peers.installations import HINDSIGHT, MEM0
from bench.servers import serving
from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.models.catalogue import RERANKER_MODEL
from tests.support.hindsight import API_KEY, running_hindsight
from tests.support.servers import free_port

TOP = 10
RETAINED_AT_ONCE = 50


class Question(NamedTuple):
    conversation: str
    text: str
    evidence: frozenset[str]


Ask = Callable[[Question], list[str]]
"""Gives the ids of the first ten messages."""


class Client(threading.local):
    """One kept-alive connection for each thread, the same for every system."""

    def __init__(self, url: str, token: str = "none") -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"))
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, path: str, method: str = "POST", **body: object) -> Any:
        try:
            return self._send(method, path, json.dumps(body))
        except ConnectionError:  # The server closed it while another system had its turn.
            self._connection.close()
            return self._send(method, path, json.dumps(body))

    def _send(self, method: str, path: str, body: str) -> Any:
        self._connection.request(method, path, body.encode(), self._headers)
        reply = self._connection.getresponse()
        content = reply.read()
        assert reply.status == 200, content
        return json.loads(content)


@contextmanager
def memvault(folder: Path, conversations: Sequence[Path]) -> Iterator[dict[str, Ask]]:
    for conversation in conversations:
        with Vault(folder, workspace=conversation.stem) as vault:
            vault.import_paths(conversation)
            token = vault.create_token(conversation.stem, owner=True).token
    with serving(folder) as server:
        client = Client(server.url, token)

        def asker(effort: str) -> Ask:
            def ask(question: Question) -> list[str]:
                reply = client.send(
                    "/v1/recall", query=question.text, workspace=question.conversation, effort=effort
                )
                return [result["citations"][0]["locator"]["message"] for result in reply["results"]]

            return ask

        yield {"memvault fast": asker("fast"), "memvault deep": asker("deep")}


@contextmanager
def hindsight(folder: Path, conversations: Sequence[Path]) -> Iterator[dict[str, Ask]]:
    reranker = snapshot_download(
        RERANKER_MODEL.repository, allow_patterns=["*.json", "*.txt", "*.safetensors"]
    )
    settings = {"RERANKER_PROVIDER": "local", "RERANKER_LOCAL_MODEL": reranker}
    cache = load_settings().model_cache
    with running_hindsight(folder, cache, installation=HINDSIGHT.folder(), **settings) as server:
        client = Client(server.url, API_KEY)
        for conversation in conversations:
            _retain(client, conversation)
        is_reranking = dict.fromkeys((conversation.stem for conversation in conversations), True)

        def asker(*, reranks: bool) -> Ask:
            def ask(question: Question) -> list[str]:
                bank = f"/v1/default/banks/{question.conversation}"
                if is_reranking[question.conversation] != reranks:
                    client.send(f"{bank}/config", "PATCH", updates={"enable_reranking": reranks})
                    is_reranking[question.conversation] = reranks
                results = client.send(f"{bank}/memories/recall", query=question.text)["results"]
                return list(dict.fromkeys(result["document_id"] for result in results))[:TOP]

            return ask

        yield {"Hindsight": asker(reranks=False), "Hindsight, reranking": asker(reranks=True)}


def _retain(client: Client, conversation: Path) -> None:
    items = [
        {"content": _spoken(turn), "document_id": turn["id"], "timestamp": turn["time"]}
        for turn in _turns(conversation)
    ]
    for first in range(0, len(items), RETAINED_AT_ONCE):
        path = f"/v1/default/banks/{conversation.stem}/memories"
        client.send(path, items=items[first : first + RETAINED_AT_ONCE])


@contextmanager
def mem0(folder: Path, conversations: Sequence[Path]) -> Iterator[dict[str, Ask]]:
    port = free_port()
    command = [MEM0.folder() / "bin/python", Path(__file__).with_name("mem0_server.py"), folder, str(port)]
    environment = os.environ | {
        "MEM0_TELEMETRY": "False",
        "MEM0_DIR": str(folder),
        "ORT_DISABLE_TELEMETRY": "1",
    }
    with subprocess.Popen(command, env=environment) as process:
        try:
            _wait_for(process, port)
            client = Client(f"http://127.0.0.1:{port}")
            for conversation in conversations:
                for turn in _turns(conversation):
                    client.send("/add", user=conversation.stem, id=turn["id"], text=_spoken(turn))

            def ask(question: Question) -> list[str]:
                reply = client.send("/search", user=question.conversation, text=question.text, limit=TOP)
                return [result["metadata"]["message"] for result in reply["results"]]

            yield {"Mem0": ask}
        finally:
            process.terminate()


def _wait_for(process: subprocess.Popen[bytes], port: int) -> None:
    while True:
        assert process.poll() is None, "Mem0 did not start"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.5)


def _turns(conversation: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in conversation.read_text("utf-8").split("\n") if line]


def _spoken(turn: dict[str, str]) -> str:
    """Neither peer has a field for the speaker."""
    return f"{turn['speaker']}: {turn['text']}"
