"""The commands that install memvault into an agent, and into this user's service manager."""

from pathlib import Path
from typing import Annotated

import typer

from memvault.cli.options import Json
from memvault.cli.output import counted, print_json, say, show_table
from memvault.cli.plans import DryRun, Yes, agrees, carry_out, require_consent, show_outcome, take_steps
from memvault.client.setup import installing, services
from memvault.client.setup.agents import HOW_TO_TRUST, Agent, files_of, untrusted_events
from memvault.client.setup.services import manager_answers
from memvault.core.vault.settings import Settings, load_settings
from memvault.domain.fields import checked_input
from memvault.domain.operation import DEFAULT_WORKSPACE, WorkspaceRequest
from memvault.errors import InvalidInput
from memvault.features.histories.api import HistoryReport
from memvault.features.histories.cli import show_report
from memvault.models.providers.settings import ProviderKind

commands = typer.Typer()
group = typer.Typer(
    name="service", help="Run the server, a watcher or a daily pull at login.", no_args_is_help=True
)
commands.add_typer(group)

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="The local server's port.", show_default="4310")
]
Watch = Annotated[
    Path | None, typer.Option("--watch", metavar="FOLDER", help="The watcher of this folder, not the server.")
]
Pull = Annotated[
    Path | None, typer.Option("--pull", metavar="DIR", help="The daily pull of a backup into this folder.")
]

_SHARE_QUESTION = "Let every session recall from `default`, where notes imported outside a project go?"
_SERVICE_QUESTION = "Run the memvault server in the background, from now and at every login?"


@commands.command()
def setup(
    agent: Annotated[Agent, typer.Argument(help="The agent to give a memory.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    rollback: Annotated[bool, typer.Option("--rollback", help="Undo the set-up. Memories stay.")] = False,
    share_default: Annotated[
        bool | None,
        typer.Option("--share-default/--no-share-default", help="Let every session recall from `default`."),
    ] = None,
    service: Annotated[
        bool | None, typer.Option("--service/--no-service", help="Run the local server as a user service.")
    ] = None,
    plugin: Annotated[
        bool, typer.Option("--plugin", help="Only connect: the plugin brings the hooks and the MCP server.")
    ] = False,
    port: Port = None,
    codex_provider: Annotated[
        bool | None,
        typer.Option(
            "--codex-provider/--no-codex-provider",
            help="Use your Codex login as provider, within `provider.daily_tokens`.",
        ),
    ] = None,
    import_history: Annotated[
        bool | None, typer.Option("--import-history/--no-import-history", help="Import its past sessions.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Install the hooks and the MCP server into Codex or Claude Code."""
    require_consent(yes, dry_run, as_json)
    settings = load_settings()
    if rollback:
        if share_default or service or plugin or port or codex_provider or import_history:
            raise InvalidInput("--rollback undoes what was set up, so it takes no choices.")
        return carry_out(installing.plan_rollback(settings, agent), yes, dry_run, as_json)
    asking = not (yes or dry_run)
    if share_default is None:
        share_default = asking and not installing.default_is_shared(settings) and agrees(_SHARE_QUESTION)
    if service is None:
        service = asking and _lacks_server(settings) and manager_answers()
        service = service and agrees(_SERVICE_QUESTION)
    if codex_provider is None:
        codex_provider = asking and _could_use_codex(settings) and _wants_codex(settings)
    if import_history is None:
        import_history = asking and _wants_history(agent)
    port = port or installing.saved_port(settings)
    choices = installing.Choices(share_default, service, plugin, port, codex_provider)
    return _set_up(settings, agent, choices, import_history, yes=yes, dry_run=dry_run, as_json=as_json)


@group.command()
def install(
    watch: Watch = None,
    pull: Pull = None,
    workspace: Annotated[
        str, typer.Option("--workspace", "-w", help="Where a watched folder is imported to.")
    ] = DEFAULT_WORKSPACE,
    port: Port = None,
    start: Annotated[bool, typer.Option(help="Enable and start it, besides writing its file.")] = True,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Install a systemd user unit or a LaunchAgent."""
    require_consent(yes, dry_run, as_json)
    _require_one(watch, pull)
    settings = load_settings()
    if pull:
        service = services.pull_service(settings, pull)
    elif watch:
        with checked_input():
            workspace = WorkspaceRequest(workspace=workspace).workspace
        service = services.watch_service(settings, watch, workspace)
    else:
        service = services.server_service(settings, port or installing.saved_port(settings))
    carry_out(services.installing(service, start=start), yes, dry_run, as_json)


@group.command()
def remove(
    watch: Watch = None, pull: Pull = None, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Stop a service and remove its file."""
    require_consent(yes, dry_run, as_json)
    _require_one(watch, pull)
    name = services.watch_name(watch) if watch else services.pull_name(pull) if pull else services.SERVER
    carry_out(services.removing(name), yes, dry_run, as_json)


@group.command()
def status(as_json: Json = False) -> None:
    """List the installed services, and whether they run."""
    states = services.installed()
    if as_json:
        print_json({"services": [state.model_dump(mode="json") for state in states]})
    elif states:
        rows = ((state.name, "running" if state.running else "stopped", state.path) for state in states)
        show_table(("Service", "State", "File"), rows)
    else:
        say("No services. Add one with `memvault service install`.")


def _require_one(watch: Path | None, pull: Path | None) -> None:
    if watch and pull:
        raise InvalidInput("--watch and --pull are two services. Name one at a time.")


def _could_use_codex(settings: Settings) -> bool:
    return settings.provider.kind is ProviderKind.NONE and installing.provider_obstacle(settings) is None


def _wants_codex(settings: Settings) -> bool:
    terms = installing.provider_terms(settings)
    return agrees(
        f"Use your Codex login as provider, to draw more from sessions? Then {terms}.", default=False
    )


def _wants_history(agent: Agent) -> bool:
    files = len(installing.past_sessions(agent))
    return files > 0 and agrees(f"Import your past {agent.label} sessions ({counted(files, 'file')})?")


def _set_up(
    settings: Settings,
    agent: Agent,
    choices: installing.Choices,
    with_history: bool,
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    reports: list[HistoryReport] = []
    steps = installing.plan_setup(settings, agent, choices)
    if with_history:
        steps += installing.importing_past(settings.home, agent, reports.append)
    take_steps(steps, yes, dry_run, as_json)
    if reports and not as_json:
        show_report(reports[0])
    advice = [] if dry_run else _left_to_do(settings, agent, choices)
    if with_history and not installing.past_sessions(agent):
        advice.append("No past sessions were found. Name their folder to `memvault import-history`.")
    imported = {"history": reports[0].model_dump(mode="json")} if reports else None
    show_outcome(steps, dry_run, as_json, advice, imported)
    if any(report.refused for report in reports):
        raise typer.Exit(1)


def _left_to_do(settings: Settings, agent: Agent, choices: installing.Choices) -> list[str]:
    advice = []
    if choices.plugin:
        advice.append("Install the plugin memvault@memvault from this project's marketplace.")
    if agent is Agent.CODEX and (choices.plugin or untrusted_events(files_of(agent))):
        advice.append(HOW_TO_TRUST)
    if _lacks_server(settings):
        serve = f"memvault serve --port {choices.port}"
        advice.append(f"Hooks need the server: run `memvault service install`, or `{serve}`.")
    if not installing.default_is_shared(settings):
        advice.append("To let sessions recall the notes in `default`, run this again with --share-default.")
    if choices.codex_provider and settings.provider.kind is ProviderKind.NONE:
        advice.append("A server that was already running uses the provider once you restart it.")
    elif _could_use_codex(settings):
        advice.append("To use your Codex login as provider, run this again with --codex-provider.")
    return advice


def _lacks_server(settings: Settings) -> bool:
    return not settings.url and not services.path_of(services.SERVER).exists()
