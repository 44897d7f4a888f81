"""What `memvault recall` and `memvault status` take while a server runs, against another checkout.

Each checkout has a server of its own, and their commands take turns: by `MEMVAULT_URL`, and in the server's
own home. Exits 1 if a command takes more than a third of the other checkout's time.

python -m bench.commands OTHER_CHECKOUT [--rounds 15]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2

from bench.timing import children_cpu_seconds

REPOSITORY = Path(__file__).parents[1]
RATIO_MAX = 1 / 3
COMMANDS = {
    "recall": (["recall", "when are deploys frozen?"], "snapshot"),
    "status": (["status"], "Memories"),
}
"""Each with a word that it must print."""
MEMVAULT = (sys.executable, "-m", "memvault")

Environment = dict[str, str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        ours, other = (
            servers.enter_context(serving(checkout, Path(folder, name)))
            for name, checkout in (("ours", REPOSITORY), ("other", options.other.resolve()))
        )
        figures = {
            f"{command} {way}": compared(command, ours[way], other[way], options.rounds)
            for way in ours
            for command in COMMANDS
        }
    print(json.dumps({"load": os.getloadavg()[0], **figures}, indent=2))
    sys.exit(any(max(each["ratio"], each["cpu_ratio"]) > RATIO_MAX for each in figures.values()))


@contextmanager
def serving(checkout: Path, scratch: Path) -> Iterator[dict[str, Environment]]:
    """The environments in which a command meets that checkout's server."""
    # An installed package has its bytecode. Here a round that is not counted compiles it.
    own = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
        "PYTHONPATH": os.pathsep.join(map(str, (checkout / "src", *checkout.glob("services/*")))),
        "MEMVAULT_HOME": str(scratch / "server"),
    }
    run(["import", str(REPOSITORY / "examples" / "notes"), "--yes"], own)
    token = run(["token", "create", "bench", "--owner"], own).strip()
    command = [*MEMVAULT, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=own, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
            while not httpx2.get(f"{url}/ready", trust_env=False, timeout=600).is_success:
                time.sleep(0.2)
            client = {"MEMVAULT_HOME": str(scratch / "client"), "MEMVAULT_URL": url, "MEMVAULT_TOKEN": token}
            yield {"by URL": own | client, "in the server's home": own}
        finally:
            server.terminate()


def compared(command: str, ours: Environment, other: Environment, rounds: int) -> dict[str, float]:
    arguments, expected = COMMANDS[command]
    wall, cpu = defaultdict(list), defaultdict(list)
    for _ in range(rounds + 1):
        for name, environment in (("ours", ours), ("other", other)):
            started, used = time.perf_counter(), children_cpu_seconds()
            assert expected in run(arguments, environment), f"{command} showed nothing"
            wall[name].append(time.perf_counter() - started)
            cpu[name].append(children_cpu_seconds() - used)
    figures = {}
    for prefix, seconds in (("", wall), ("cpu_", cpu)):
        now, then = (statistics.median(seconds[name][1:]) for name in ("ours", "other"))
        figures |= {
            f"{prefix}ms": round(now * 1000),
            f"other_{prefix}ms": round(then * 1000),
            f"{prefix}ratio": round(now / then, 3),
        }
    return figures


def run(arguments: list[str], environment: Environment) -> str:
    folder = tempfile.gettempdir()  # The checkout may be a project, with a workspace of its own.
    return subprocess.check_output([*MEMVAULT, *arguments], env=environment, cwd=folder, text=True)


if __name__ == "__main__":
    main()
