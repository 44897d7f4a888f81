"""Where operations run: in this process, or on a server. Everything above is the same for both."""

from functools import partial
from pathlib import Path
from typing import Protocol

from pydantic import SecretStr

from memvault.core.sources.api import OriginalRequest, Preview
from memvault.core.vault.saved_server import SavedServer, load_saved_server
from memvault.core.vault.settings import Settings
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.domain.reading import Format
from memvault.hook.connection import load_connection


class Backend(Protocol):
    """What carries out a connection's operations."""

    url: str | None
    """Of the server, if there is one."""

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT: ...

    def stage(self, content: bytes, file_format: Format) -> Preview: ...

    def original(self, request: OriginalRequest) -> bytes: ...

    def close(self) -> None: ...


def open_backend(settings: Settings) -> Backend:
    if settings.url:
        return open_remote(
            settings.home, settings.url, settings.token.get_secret_value() if settings.token else None
        )
    from memvault.client.local import LocalBackend  # A client of a server loads no store.
    from memvault.core.vault.opening import open_vault

    return LocalBackend(open_vault(settings))


def open_remote(home: Path, url: str, token: str | None) -> Backend:
    """If it is the saved server, an outage is explained: locked, stopped, or the tunnel."""
    from memvault.client.remote import RemoteBackend
    from memvault.client.tunnel import why_silent

    saved = saved_server_at(home, url)
    return RemoteBackend(url, token, explain=partial(why_silent, saved) if saved else None)


def saved_server_at(home: Path, url: str | None) -> SavedServer | None:
    saved = load_saved_server(home) if url else None
    return saved if saved and saved.url == url else None


def for_agents(settings: Settings) -> Settings:
    """The saved server's token is the owner's. An agent gets the agents' token in its place."""
    saved = saved_server_at(settings.home, settings.url)
    if not (saved and saved.owner and settings.token == SecretStr(saved.owner.secret)):
        return settings
    agents = load_connection(str(settings.home))
    token = (
        agents.token if agents and agents.url == saved.url else saved.agents.secret if saved.agents else None
    )
    return settings.model_copy(update={"token": SecretStr(token) if token else None})
