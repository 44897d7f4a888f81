"""What every part of the library stands on: the settings, a workspace and a back end."""

import os
from datetime import date, datetime
from typing import Any, Self

from pydantic import SecretStr

from memvault.client.backend import Backend, open_backend, saved_server_at
from memvault.core.vault.settings import Settings, load_settings
from memvault.domain.fields import checked_input
from memvault.domain.operation import DEFAULT_WORKSPACE, Operation, ReplyT, RequestT, WorkspaceRequest
from memvault.hook.project import find_project

PathLike = str | os.PathLike[str]
Time = datetime | date | str


class Connection:
    """An open way to one workspace of a vault, here or on a server."""

    def __init__(
        self,
        home: PathLike | None = None,
        *,
        workspace: str | None = None,
        url: str | None = None,
        token: str | None = None,
        backend: Backend | None = None,
    ) -> None:
        self.settings = _settings(home, url, token)
        project = find_project(os.curdir) if workspace is None else None
        self.in_project = project is not None and not project.excluded
        usual = project.workspace if project and self.in_project else DEFAULT_WORKSPACE
        with checked_input():
            self.workspace = WorkspaceRequest(workspace=usual if workspace is None else workspace).workspace
        self.backend = backend or open_backend(self.settings)

    def close(self) -> None:
        self.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def call(self, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        """Send any operation, in this workspace. A field that is None takes its default."""
        given = {name: value for name, value in fields.items() if value is not None}
        if issubclass(operation.request, WorkspaceRequest):
            given["workspace"] = self.workspace
        with checked_input():
            request = operation.request.model_validate(given)
        return self.backend.call(operation, request)


def _settings(home: PathLike | None, url: str | None, token: str | None) -> Settings:
    settings = load_settings(home)
    if url and url != settings.url and saved_server_at(settings.home, settings.url):
        settings = settings.model_copy(update={"token": None})  # It is for the saved server alone.
    given = {"url": url, "token": SecretStr(token) if token else None}
    return settings.model_copy(update={name: value for name, value in given.items() if value})
