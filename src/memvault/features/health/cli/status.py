"""The command `status`. It stands alone, so that with a server running it loads next to nothing."""

import typer

from memvault.cli.options import Json
from memvault.cli.output import counted, print_json, say, show_table
from memvault.client.shortcut import Document, note_settings, shortcut
from memvault.text.secrets.finding import mask_secrets

commands = typer.Typer()


@commands.command()
def status(as_json: Json = False) -> None:
    """Show what the vault holds and what is waiting."""
    from memvault import Vault

    with Vault() as vault:
        note_settings(vault.settings)
        reply = vault.status().model_dump(mode="json")
    print_json(reply) if as_json else _show(reply, vault.settings.url or str(vault.settings.home))


def by_shortcut(as_json: bool = False) -> None:
    """`status` through a running server. `cli.main` tries this first, since it loads next to nothing."""
    with shortcut() as server:
        reply = server.send("/v1/status", expecting="ledger_entries")
        reply["warnings"] = [*server.watch.warnings(), *reply["warnings"]]
    print_json(reply) if as_json else _show(reply, server.url or str(server.home))


def _show(reply: Document, place: str) -> None:
    entries = counted(reply["ledger_entries"], "ledger entry", "ledger entries")
    say(
        (f"memvault {reply['version']}", "bold"),
        f" at {mask_secrets(place)}: format {reply['format']}, {entries}",
    )
    if backup := reply.get("restored_from"):
        say(f"It was restored from the backup {backup}.")
    for warning in reply["warnings"]:
        say(("Warning: ", "bold red"), warning)
    for reminder in reply.get("reminders", ()):
        say(("Reminder: ", "yellow"), reminder)
    say()
    if reply["workspaces"]:
        show_table(("Workspace", "Memories", "To review", "Sources"), map(_row, reply["workspaces"]))
    else:
        say("It is empty. Start with `memvault import PATH`.")
    if reply["jobs"]:
        say()
        rows = ((job["kind"], job["state"], job["jobs"], job["note"]) for job in reply["jobs"])
        show_table(("Jobs", "State", "Count", "Note"), rows)


def _row(workspace: Document) -> tuple[object, ...]:
    sources = ", ".join(f"{count:,} {state}" for state, count in workspace["sources"].items())
    return workspace["name"], f"{workspace['memories']:,}", workspace["to_review"] or "", sources
