"""What each view of the web app costs in a large vault, against one recall request to the same server.

python -m bench.varied_vault HOME && python -m bench.web HOME
"""

import argparse
import secrets
import statistics
import tempfile
import time
from pathlib import Path

from bench.servers import serving
from memvault import Vault
from tests.support import showcase
from tests.support.folders import Folder
from tests.support.servers import web_client

ROUNDS = 15
QUESTION = "when does the national team play?"


def large_views(owner: Vault) -> dict[str, str]:
    last = owner.browse(limit=1).total - 25
    return {
        "ask, common words": f"/?q={QUESTION}&answer=1",
        "memories, last page": f"/memory?offset={last}",
        "memories, filtered": "/memory?words=national+team&kind=passage",
        "memories, ended": "/memory?ended=1",
        "sources, filtered": "/sources?label=runbooks&offset=1900",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="It gains a few notes and tokens.")
    home = parser.parse_args().home
    with Vault(home) as local:
        token = local.create_token(f"bench-{secrets.token_hex(4)}", owner=True).token
    with (
        serving(home) as server,
        tempfile.TemporaryDirectory() as scratch,
        Vault(scratch, url=server.url, token=token, workspace="default") as owner,
        web_client(server.url, timeout=600) as http,
    ):
        views = showcase.fill(owner, Folder(Path(scratch, "notes"))) | large_views(owner)
        http.post("/sign-in", data={"token": token})
        bearer = {"Authorization": f"Bearer {token}"}
        requests = {name: http.build_request("GET", address) for name, address in views.items()}
        requests["recall"] = http.build_request(
            "POST", "/v1/recall", json={"query": QUESTION}, headers=bearer
        )
        seconds, sizes = {name: [] for name in requests}, {}
        for _ in range(ROUNDS):  # In turns, so that other work on the machine slows them all alike.
            for name, request in requests.items():
                started = time.perf_counter()
                sizes[name] = len(http.send(request).raise_for_status().content)
                seconds[name].append(time.perf_counter() - started)
        print(f"{owner.browse(limit=1).total:,} memories; medians of {ROUNDS}")
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    for name, median in sorted(medians.items(), key=lambda pair: -pair[1]):
        print(
            f"{name:<22}{median * 1000:8.1f} ms{median / medians['recall']:7.1f} x{sizes[name] >> 10:6} KiB"
        )


if __name__ == "__main__":
    main()
