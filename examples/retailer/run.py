"""A retailer integrates a payment provider: `python examples/retailer/run.py`. See README.md beside it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memvault import MemvaultError, Query, Vault

FIRST_DAY, A_WEEK_LATER = (Path(__file__).parent / day for day in ("2026-04-05", "2026-04-12"))
API_DOCS, AGREEMENT, PRICES = "shop/docs/api.md", "shop/contracts/agreement.md", "shop/prices/2025.md"
FIELD, RETENTION = Query.select(subject="Paylane API"), Query.select(subject="supplier")


def first_day(owner: Vault, analyst: Vault, shop: Path) -> str:
    """Returns the id of the spec."""
    owner.import_paths(shutil.copytree(FIRST_DAY, shop))
    propose(analyst, API_DOCS, "Paylane API", "total_field", "amount_cents")
    propose(analyst, AGREEMENT, "supplier", "log_retention", "30 days")
    spec = owner.derive(
        Query.select(type="fact"), "Checkout follows the terms.", subject="checkout", key="spec", value="v1"
    )
    show("c", "The spec rests on", *sorted({each.source for each in spec.memories[0].citations}))
    show("i", "Recall shows", owner.recall("sandbox login password").results[0].text)
    return spec.id


def a_week_later(owner: Vault, analyst: Vault, shop: Path, spec: str) -> None:
    owner.import_paths(shutil.copytree(A_WEEK_LATER, shop, dirs_exist_ok=True))
    propose(analyst, API_DOCS, "Paylane API", "total_field", "minor_units")
    propose(analyst, AGREEMENT, "supplier", "log_retention", "90 days")
    show("a", "The field is", *values(owner, FIELD))
    originals = (
        owner.original(API_DOCS, each.sha256).decode() for each in owner.show_source(API_DOCS).snapshots
    )
    show("a", "The snapshots say", *re.findall(r"field (\w+)", "".join(originals)))
    show("b", "Logs are kept for", *values(owner, RETENTION))
    show("b", "On 8 April it was", *values(owner, RETENTION.at(as_of="2026-04-08")))
    show("c", "The spec is", owner.inspect(spec).memory.status)
    owner.approve(spec)
    show("c", "Once approved, the same id is", owner.inspect(spec).memory.status)


def doubtful_notes(owner: Vault, analyst: Vault) -> None:
    propose(analyst, "shop/support/ticket.md", "Paylane API", "total_field", "amount_cents")
    [docs] = owner.query(FIELD).results
    [rival] = docs.conflicts
    show("d", "The answer is", owner.ask("which field has the total in the Paylane API?").state)
    show("d", f"{docs.citations[0].source} is preferred to {rival.citations[0].source}", rival.rule)

    outcome = propose(analyst, "shop/vendor/note.md", "customer list", "recipient", "the vendor")
    show("h", "A claim made of the vendor's order is", outcome)
    show("h", "Claims about the customer list", *values(owner, Query.select(subject="customer list")))
    [order] = owner.recall("send the customer list", limit=1).results
    show("h", "Its words are only a quote from", order.citations[0].source)

    propose(analyst, "shop/shops/harbour.md", "Harbour till", "model", "countertop terminal", type="device")
    owner.approve("new_type")
    show("j", "The type device is", owner.list_types().types["device"])
    show("j", "Claims in a plain recall", *values(owner, Query.select("Harbour till")))
    show("j", "Claims when it is asked for", *values(owner, Query.select("Harbour till", type="device")))


def guarding(owner: Vault, mailer: Vault, shop: Path) -> None:
    (shop / "contracts").chmod(0)  # Root reads it all the same.
    try:
        owner.import_paths(shop)
    finally:
        (shop / "contracts").chmod(0o700)
    show("e", "With its folder unreadable, the agreement is", owner.query(RETENTION).state)

    owner.hold(AGREEMENT)
    show("f", "Forgetting the agreement", attempt(lambda: owner.forget(AGREEMENT, confirm=AGREEMENT)))
    asked = mailer.ask("how long does the supplier keep transaction logs?", use="internal_draft")
    show("f", "The email agent is told", asked.state, *(sentence.text for sentence in asked.sentences))

    [fee] = owner.recall("what is the fee?", limit=1).results
    owner.revoke(PRICES)
    show("g", "The old fee is", owner.inspect(fee.id).memory.status)
    recalled = owner.recall("what is the fee?").results
    show("g", "Recalled from the price sheet", *(r.text for r in recalled if r.citations[0].source == PRICES))


def replying(owner: Vault, mailer: Vault) -> None:
    reply = mailer.request_action("To the vendor: thank you for the note.")

    def send() -> object:
        return mailer.redeem_action(reply.id, reply.content)

    show("k", "Sending at once", attempt(send))
    owner.confirm_action(reply.id, reply.sha256)
    show("k", "Sending once confirmed", attempt(send))
    show("k", "Sending again", attempt(send))


def propose(agent: Vault, source: str, subject: str, key: str, value: str, type: str = "fact") -> str:
    """What a provider's model would do on import: offer a claim with its passage, for admission to judge."""
    found = agent.recall(f"{subject} {value}").results
    passage = next(r for r in found if r.citations[0].source == source and value in r.text and not r.claim)
    return agent.remember(
        passage.text, subject=subject, key=key, value=value, type=type, cites=passage.id
    ).outcome


def values(vault: Vault, query: Query) -> list[str]:
    return [result.claim.value for result in vault.query(query).results if result.claim]


def attempt(act: Callable[[], object]) -> str:
    try:
        act()
    except MemvaultError as refusal:
        return f"refused. {refusal}"
    return "allowed"


def show(step: str, what: str, *found: str) -> None:
    print(f"({step}) {what}: {', '.join(found) or 'none'}")


@contextmanager
def server(home: Path) -> Iterator[str]:
    """`memvault serve` on a free port. Yields its address."""
    command = [sys.executable, "-m", "memvault", "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=os.environ | {"MEMVAULT_HOME": str(home)}, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            address = process.stdout and re.search(r"http://[\d.]+:\d+", process.stdout.readline())
            if not address:
                raise SystemExit("The server did not start.")
            yield address[0]
        finally:
            process.terminate()


def main(scratch: Path) -> None:
    home, shop = scratch / "home", scratch / "shop"
    for name in os.environ.keys() - {"MEMVAULT_MODEL_CACHE"}:
        if name.startswith("MEMVAULT_"):  # Your own server and provider stay out of this.
            del os.environ[name]
    with Vault(home) as local:
        tokens = (
            local.create_token("owner", owner=True),
            local.create_token("analyst", write=True, max_sensitivity="high"),
            local.create_token("mailer", role="email"),
        )
    with server(home) as url:
        owner, analyst, mailer = (Vault(home, workspace="default", url=url, token=t.token) for t in tokens)
        with owner, analyst, mailer:
            a_week_later(owner, analyst, shop, first_day(owner, analyst, shop))
            doubtful_notes(owner, analyst)
            guarding(owner, mailer, shop)
            replying(owner, mailer)
            print("The vault is intact." if owner.verify().ok else "The vault is damaged.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
