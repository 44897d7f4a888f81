"""What a hook costs, as a multiple of `python -c pass`, and how fast the spool drains.

The commands take turns, against a real server in a process of its own. Exits 1 if a target is missed.

python -m bench.hooks [--rounds 40] [--events 10000]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from bench.timing import children_cpu_seconds
from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.domain.agents import OUTSIDE_WORKSPACE
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.payloads import local_time
from memvault.hook.spool import Spool
from tests.support.servers import eventually, free_port

RATIO_MAX = {"capture": 5, "prompt": 7}
EVENTS_A_SECOND_MIN = 500
OUTPUT = "".join(f"tests/test_cart.py::test_total_{number} PASSED\n" for number in range(40))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--events", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as (url, token):
        home = Path(folder, "client")
        save_connection(str(home), AgentsConnection(url, token, "bench"))
        with Vault(home, url=url, token=token, workspace=OUTSIDE_WORKSPACE) as vault:
            hooks = time_hooks(Path(folder), home, options.rounds)
            drain_spool(home, vault.backend)
            rate = time_drain(home, vault, options.events)
    print(json.dumps({"load": os.getloadavg()[0], **hooks, "drained_a_second": round(rate)}, indent=2))
    sys.exit(rate < EVENTS_A_SECOND_MIN or any(hooks[name]["ratio"] > RATIO_MAX[name] for name in RATIO_MAX))


@contextmanager
def serving(scratch: Path) -> Iterator[tuple[str, str]]:
    with Vault(scratch / "server", workspace=OUTSIDE_WORKSPACE) as vault:
        vault.remember("Prices are stored in cents, never as floats.")
        token = vault.create_token("bench", agent=True).token
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def is_ready() -> bool:
        assert server.poll() is None, "the server has ended"
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/ready", trust_env=False).status_code == 200
        return False

    command = [sys.executable, "-m", "memvault", "serve", "--port", str(port)]
    environment = os.environ | {"MEMVAULT_HOME": str(scratch / "server")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(is_ready)
            yield url, token
        finally:
            server.terminate()


def time_hooks(scratch: Path, home: Path, rounds: int) -> dict[str, dict[str, float]]:
    # An installed package has its bytecode. Here the first round, which is not counted, compiles it.
    environment = {"PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    hook = [str(Path(sys.executable).with_name("memvault-hook")), "codex", "--home", str(home)]
    tool = {"tool_name": "Bash", "tool_input": {"command": "pytest -v"}, "tool_response": OUTPUT}
    runs = {
        "python": ([sys.executable, "-c", "pass"], {}),
        "capture": (hook, {"hook_event_name": "PostToolUse", **tool}),
        "prompt": (hook, {"hook_event_name": "UserPromptSubmit", "prompt": "How are prices stored?"}),
    }
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in runs}
    for number in range(rounds + 1):
        for name, (command, fields) in runs.items():
            payload = json.dumps({"session_id": f"s{number}", "cwd": str(scratch), **fields}).encode()
            wall, cpu = time.perf_counter(), children_cpu_seconds()
            done = subprocess.run(command, input=payload, env=environment, capture_output=True, check=True)
            if number:
                samples[name].append((time.perf_counter() - wall, children_cpu_seconds() - cpu))
                assert name != "prompt" or b"cents" in done.stdout, "the prompt hook recalled nothing"
    assert Spool(str(home)).status().events == 2 * (rounds + 1), "a hook captured nothing"
    medians = {name: list(map(statistics.median, zip(*samples[name], strict=True))) for name in runs}
    return {
        name: {
            "ms": round(wall * 1000, 1),
            "ratio": round(wall / medians["python"][0], 2),
            "cpu_ms": round(cpu * 1000, 1),
            "cpu_ratio": round(cpu / medians["python"][1], 2),
        }
        for name, (wall, cpu) in medians.items()
    }


def time_drain(home: Path, vault: Vault, count: int) -> float:
    """Sessions of 200 events, in turns of a prompt, eight tool calls and a reply."""

    def event(number: int) -> dict[str, str]:
        kind = {0: "prompt", 9: "reply"}.get(number % 10, "tool")
        text = OUTPUT if kind == "tool" else f"Step {number} moves the cart's totals to the billing module."
        place = {"workspace": OUTSIDE_WORKSPACE, "session": f"backlog-{number // 200}", "agent": "codex"}
        return place | {"id": f"e{number}", "kind": kind, "time": local_time(), "text": text}

    Spool(str(home)).append([event(number) for number in range(count)])
    started = time.perf_counter()
    delivered = drain_spool(home, vault.backend)
    assert delivered == count, f"only {delivered} events were delivered"
    return count / (time.perf_counter() - started)


if __name__ == "__main__":
    main()
