import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say, show_table, warn
from memvault.protocol.provider import ProviderReply

commands = typer.Typer()
group = typer.Typer(
    name="provider", help="See what the generative provider costs, and pause it.", no_args_is_help=True
)
commands.add_typer(group)


@group.command()
def usage(as_json: Json = False) -> None:
    """Show the provider, today's budget and the last 30 days' usage."""
    with Vault() as vault:
        emit(vault.provider(), as_json, _show)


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
