"""The command that lists workers."""

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say, show_table, warn
from memvault.features.workers.api import WorkersReply

commands = typer.Typer()
group = typer.Typer(name="worker", help="See the workers that run a server's jobs.", no_args_is_help=True)
commands.add_typer(group)


@group.command("list")
def list_workers(as_json: Json = False) -> None:
    """List the workers that report to the server, and what keeps any from working."""
    with Vault() as vault:
        is_server = vault.backend.url is not None
        emit(vault.list_workers(), as_json, lambda reply: _show(reply, is_server))


def _show(reply: WorkersReply, is_server: bool) -> None:
    if not is_server:
        return say("Workers report to a server. Ask it, by setting MEMVAULT_URL and MEMVAULT_TOKEN.")
    if not reply.workers:
        return say("No worker is reporting, so the server runs every job itself.")
    rows = (
        (worker.name, ", ".join(worker.running) or "idle", worker.committed, ", ".join(worker.kinds))
        for worker in reply.workers
    )
    show_table(("Worker", "Now", "Jobs done", "Takes"), rows)
    own = [f"{worker.name}: {notice}" for worker in reply.workers for notice in worker.notices]
    return warn([*reply.notices, *own])
