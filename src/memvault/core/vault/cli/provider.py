"""The commands for the provider."""

from pathlib import Path

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say, show_table, warn
from memvault.core.vault.api import ProviderReply
from memvault.core.vault.saved_server import load_saved_server
from memvault.core.vault.settings import load_settings
from memvault.domain.operation import Reply
from memvault.errors import InvalidInput
from memvault.models.providers.settings import ProviderKind
from memvault.store.home import Home

commands = typer.Typer()
group = typer.Typer(
    name="provider", help="See what the generative provider costs, pause it, or log in.", no_args_is_help=True
)
commands.add_typer(group)


class LoggedIn(Reply):
    """Where a new login was saved."""

    file: Path


@group.command()
def status(as_json: Json = False) -> None:
    """Show the provider, today's budget and the last 30 days' usage."""
    with Vault() as vault:
        emit(vault.provider_status(), as_json, _show)


@group.command()
def pause(as_json: Json = False) -> None:
    """Send it nothing more. Its jobs wait."""
    with Vault() as vault:
        emit(vault.pause_provider(), as_json, _show)


@group.command()
def resume(as_json: Json = False) -> None:
    """Let its jobs run again, as after a renewed login. The server or `memvault jobs` runs them."""
    with Vault() as vault:
        emit(vault.pause_provider(paused=False), as_json, _show)


@group.command()
def login(as_json: Json = False) -> None:
    """Give this machine a Codex login of its own, by a code that you enter on another device."""
    from memvault.client.tunnel import STACK_SCRIPT
    from memvault.models.providers.codex import Codex

    settings = load_settings()
    if saved := load_saved_server(settings.home):
        command = f"ssh -t {saved.ssh.destination} '{STACK_SCRIPT} memvault provider login'"
        raise InvalidInput(f"The server calls the provider, and needs a login of its own. Run `{command}`.")
    if settings.provider.kind not in (ProviderKind.CODEX, ProviderKind.NONE):
        raise InvalidInput(f"This logs in to Codex, but `provider.kind` is `{settings.provider.kind}`.")
    logged_in = LoggedIn(file=Codex(settings.provider).log_in())
    if not settings.url and Home(settings.home).key_file.exists():
        with Vault() as vault:
            if not vault.provider_status().paused:
                vault.pause_provider(paused=False)  # Ends the wait that an expired login began.
    emit(logged_in, as_json, lambda done: say(f"Codex is logged in. Its login is in {done.file}."))


def _show(reply: ProviderReply) -> None:
    name = reply.provider or "No provider is set"
    say(
        (name, "bold"),
        " (paused)" if reply.paused else "",
        f": {reply.tokens_today:,} of {reply.daily_tokens:,} tokens used today.",
    )
    if reply.usage:
        rows = (
            (day.day, day.purpose, day.calls, f"{day.input_tokens:,}", f"{day.output_tokens:,}")
            for day in reply.usage
        )
        show_table(("Day", "Purpose", "Calls", "Tokens in", "Tokens out"), rows)
    warn([reply.outage] if reply.outage else [])
