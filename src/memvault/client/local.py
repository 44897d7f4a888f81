"""A vault on this machine. Whoever can read its master key is its owner."""

from memvault.core.sources.api import OriginalRequest, Preview
from memvault.core.vault.dispatch import perform
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.domain.reading import Format


class LocalBackend:
    """The back end that carries out operations in this process, as `caller`."""

    url: str | None = None

    def __init__(self, vault: OpenVault, caller: Caller = LOCAL_OWNER) -> None:
        self.vault = vault
        self._caller = caller

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        return perform(self.vault, self._caller, operation, request)

    def stage(self, content: bytes, file_format: Format) -> Preview:
        from memvault.core.sources.preview import stage  # As a handler is: a command loads only what it runs.

        return stage(self.vault, self._caller, content, file_format)

    def original(self, request: OriginalRequest) -> bytes:
        from memvault.core.sources.browsing import original

        return original(self.vault, self._caller, request)

    def close(self) -> None:
        self.vault.close()
