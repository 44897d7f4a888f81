"""Which vault an agent on this machine talks to, and as whom. Nothing is opened before it is needed."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from memvault.client.backend import Backend, for_agents, open_remote
from memvault.core.vault.settings import Settings
from memvault.domain.contract import AGENT_CONTRACT, Caller
from memvault.domain.operation import Request
from memvault.errors import Unauthenticated, Unavailable
from memvault.features.access.api import WHOAMI, CallerReply
from memvault.hook.connection import load_connection
from memvault.store.home import Home
from memvault.transport.http import LOOPBACK_HOSTS

if TYPE_CHECKING:
    from memvault.core.vault.vault import OpenVault


class AgentBackends:
    """The back ends that an agent's calls may go to, each opened at first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = for_agents(settings)
        self._opening = threading.Lock()
        self._vault: OpenVault | None = None
        self._remotes: dict[tuple[str, str | None], Backend] = {}

    @property
    def is_set_up(self) -> bool:
        return bool(self._settings.url or load_connection(str(self._settings.home)))

    def connect(self, workspace: str) -> tuple[Backend, CallerReply]:
        """Chosen anew for each call, since a server can stop or start during a session."""
        url, token = self._settings.url, self._settings.token
        if url:
            return _introduced(self._remote(url, token.get_secret_value() if token else None))
        saved = load_connection(str(self._settings.home))
        if saved is None:
            contract = AGENT_CONTRACT.model_copy(
                update={"workspaces": (*AGENT_CONTRACT.workspaces, workspace)}
            )
            return _introduced(self._local(Caller("agent", contract)))
        try:
            return _introduced(self._remote(saved.url, saved.token))
        except Unavailable:
            if caller := self._embedded_caller(saved.url, saved.token):
                return _introduced(self._local(caller))
            raise

    def close(self) -> None:
        for remote in self._remotes.values():
            remote.close()
        if self._vault:
            self._vault.close()

    def _embedded_caller(self, url: str, token: str) -> Caller | None:
        """A tunnel is on loopback too, so the server is this home's only if this vault issued the token."""
        from memvault.features.access.tokens import authenticate

        if urlsplit(url).hostname in LOOPBACK_HOSTS and Home(self._settings.home).key_file.exists():
            with suppress(Unauthenticated):
                return authenticate(self._open_vault(), token)
        return None

    def _remote(self, url: str, token: str | None) -> Backend:
        with self._opening:
            if (url, token) not in self._remotes:
                self._remotes[url, token] = open_remote(self._settings.home, url, token)
            return self._remotes[url, token]

    def _local(self, caller: Caller) -> Backend:
        from memvault.client.local import LocalBackend

        return LocalBackend(self._open_vault(), caller)

    def _open_vault(self) -> "OpenVault":
        from memvault.core.vault.opening import open_vault

        with self._opening:
            self._vault = self._vault or open_vault(self._settings)
            return self._vault


def _introduced(backend: Backend) -> tuple[Backend, CallerReply]:
    return backend, backend.call(WHOAMI, Request())
