"""Where operations run: in this process, or on a server. Everything above is the same for both."""

from typing import Protocol

from memvault.app.settings import Settings
from memvault.domain.reading import Format
from memvault.protocol.base import Operation, ReplyT, RequestT
from memvault.protocol.importing import Preview
from memvault.protocol.sources import OriginalRequest


class Backend(Protocol):
    url: str | None
    """Of the server, if there is one."""

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT: ...

    def stage(self, content: bytes, file_format: Format) -> Preview: ...

    def original(self, request: OriginalRequest) -> bytes: ...

    def close(self) -> None: ...


def open_backend(settings: Settings) -> Backend:
    if settings.url:
        from memvault.client.remote import RemoteBackend

        return RemoteBackend(settings.url, settings.token.get_secret_value() if settings.token else None)
    from memvault.app.vault import OpenVault
    from memvault.client.local import LocalBackend

    return LocalBackend(OpenVault(settings))
