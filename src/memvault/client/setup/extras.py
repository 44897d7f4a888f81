"""What set-up offers besides the hooks: the owner's Codex login as provider, and their past sessions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import which

from memvault.app.settings import CONFIG_NAME, Settings
from memvault.client.histories.importing import import_history
from memvault.client.histories.plan import HistoryReport
from memvault.client.library import Vault
from memvault.client.setup import toml_text
from memvault.client.setup.agents import Agent, files_of
from memvault.client.setup.plan import Step, file_steps
from memvault.client.setup.record import load_record, note
from memvault.domain.errors import InvalidInput
from memvault.models.providers.codex_login import login_file
from memvault.models.providers.settings import ProviderKind
from memvault.protocol.base import DEFAULT_WORKSPACE

_TABLE = ("provider",)
_HISTORY_FOLDERS = {Agent.CODEX: ("sessions", "archived_sessions"), Agent.CLAUDE: ("projects",)}


def provider_obstacle(settings: Settings) -> str | None:
    """Why the Codex login cannot become the provider, and the way out."""
    provider = settings.provider
    if settings.url:
        return "The server calls the provider. Set `provider.kind` there."
    if provider.kind not in (ProviderKind.NONE, ProviderKind.CODEX) or provider.url:
        return f"Another provider is set. Remove its settings from {settings.home / CONFIG_NAME} first."
    if not which(provider.program or "codex"):
        return "The program codex was not found. Put it on the PATH, or set `provider.program`."
    if not login_file().is_file():
        return f"Codex has no login in {login_file()}. Run `codex login` first."
    return None


def provider_terms(settings: Settings) -> str:
    budget = f"{settings.provider.daily_tokens:,}"
    return f"what is said in them goes to OpenAI, for up to {budget} tokens a day of your plan"


def choosing_provider(settings: Settings) -> list[Step]:
    if obstacle := provider_obstacle(settings):
        raise InvalidInput(obstacle)
    if settings.provider.kind is ProviderKind.CODEX:
        return []
    steps = file_steps(
        f"Use your Codex login as provider for sessions: {provider_terms(settings)}",
        settings.home / CONFIG_NAME,
        lambda text: toml_text.set_values(text, _TABLE, {"kind": ProviderKind.CODEX.value}),
    )
    remember = partial(note, settings.home, chose_provider=True)
    return steps and [Step("Note the provider, for rollback", remember), *steps]


def dropping_provider(home: Path) -> list[Step]:
    """Only one that set-up chose, and that the owner has not changed since."""
    if not load_record(home).chose_provider:
        return []
    return [
        *file_steps("Stop using your Codex login as provider", home / CONFIG_NAME, _without_codex),
        Step("Note that set-up chose no provider", partial(note, home, chose_provider=False)),
    ]


def past_sessions(agent: Agent) -> list[Path]:
    """The agent's own files of them."""
    folders = (files_of(agent).hooks.parent / name for name in _HISTORY_FOLDERS[agent])
    files = (file for folder in folders for file in folder.rglob("*.jsonl*"))
    return sorted(file for file in files if file.is_file() and file.stat().st_size)


def importing_past(home: Path, agent: Agent, report_to: Callable[[HistoryReport], object]) -> list[Step]:
    def take() -> None:
        with Vault(home, workspace=DEFAULT_WORKSPACE) as vault:
            report_to(import_history(vault, files))

    files = past_sessions(agent)
    count = "1 file" if len(files) == 1 else f"{len(files):,} files"
    summary = f"Import {count} of past sessions into their projects"
    return [Step(summary, take, files_of(agent).hooks.parent)] if files else []


def _without_codex(text: str) -> str:
    is_codex = (toml_text.table(text, _TABLE) or {}).get("kind") == ProviderKind.CODEX
    return toml_text.remove_value(text, _TABLE, "kind") if is_codex else text
