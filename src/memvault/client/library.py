"""The Python library. It behaves the same on a local vault and on a server."""

import os
import threading
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import SecretStr

from memvault.app.settings import load_settings
from memvault.client.backend import open_backend
from memvault.client.identity import client_id
from memvault.client.importing.committing import Commit, discard_staged
from memvault.client.importing.plan import ImportPlan, ImportReport
from memvault.client.importing.planning import Planner, all_sources
from memvault.client.importing.progress import OnProgress, unobserved
from memvault.domain.classification import Sensitivity
from memvault.domain.errors import InvalidInput, Unavailable
from memvault.domain.source import SourceKind
from memvault.protocol import upkeep
from memvault.protocol.base import (
    DEFAULT_WORKSPACE,
    Operation,
    ReplyT,
    RequestT,
    WorkspaceRequest,
    checked_input,
)
from memvault.protocol.importing import Provenance
from memvault.protocol.recall import RECALL, Effort, RecallReply
from memvault.protocol.remembering import REMEMBER, RememberReply
from memvault.protocol.sources import SHOW_SOURCE, OriginalRequest, SourceInfo, SourceReply
from memvault.protocol.tokens import CREATE_TOKEN, LIST_TOKENS, REVOKE_TOKEN, NewToken, TokenInfo, TokensReply

PathLike = str | os.PathLike[str]
Time = datetime | date | str


class Vault:
    """The vault in `home`, or the server at `url`. What is left out comes from the settings.

    Every method works in `workspace`, and raises a `MemvaultError` that names its cause.
    """

    def __init__(
        self,
        home: PathLike | None = None,
        *,
        workspace: str | None = None,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        given = {"url": url, "token": SecretStr(token) if token else None}
        self.settings = load_settings(home).model_copy(update={k: v for k, v in given.items() if v})
        with checked_input():
            self.workspace = WorkspaceRequest(
                workspace=DEFAULT_WORKSPACE if workspace is None else workspace
            ).workspace
        self.backend = open_backend(self.settings)

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        effort: Effort | str = Effort.FAST,
        as_of: Time | None = None,
        known_at: Time | None = None,
        budget_tokens: int | None = None,
        explain: bool = False,
    ) -> RecallReply:
        """Find the memories that bear on `query`, each with its citations."""
        return self._call(
            RECALL,
            query=query,
            limit=limit,
            effort=effort,
            as_of=as_of,
            known_at=known_at,
            budget_tokens=budget_tokens,
            explain=explain,
        )

    def remember(
        self,
        text: str,
        *,
        valid_from: Time | None = None,
        sensitivity: Sensitivity | str | None = None,
        idempotency_key: str | None = None,
    ) -> RememberReply:
        """Keep a note. It can be recalled as soon as this returns."""
        return self._call(
            REMEMBER,
            text=text,
            valid_from=valid_from,
            sensitivity=sensitivity,
            idempotency_key=idempotency_key,
        )

    def plan_import(
        self,
        *paths: PathLike,
        origin: str | None = None,
        kind: SourceKind | str | None = None,
        owner: str | None = None,
        reason: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        progress: OnProgress = unobserved,
    ) -> ImportPlan:
        """Say what importing these files and folders would do. The vault's memory does not change."""
        with checked_input():
            provenance = Provenance.model_validate(
                {"kind": kind, "owner": owner, "reason": reason, "sensitivity": sensitivity}
            )
        return self._planner.plan(_absolute(paths), self.workspace, provenance, origin, progress)

    def commit_import(
        self, plan: ImportPlan, *, allow_missing: bool = False, progress: OnProgress = unobserved
    ) -> ImportReport:
        """Carry out a plan, refusing each file that changed since. Returns once it is all recallable."""
        with checked_input():
            return Commit(self.backend, plan, allow_missing=allow_missing, progress=progress).run()

    def discard_import(self, plan: ImportPlan) -> None:
        """Drop a plan's staged copies now. Otherwise they expire after a day."""
        discard_staged(self.backend, plan)

    def import_paths(
        self, *paths: PathLike, allow_missing: bool = False, **plan_options: Any
    ) -> ImportReport:
        """Plan and commit in one step. Takes the options of `plan_import`."""
        plan = self.plan_import(*paths, **plan_options)
        return self.commit_import(
            plan, allow_missing=allow_missing, progress=plan_options.get("progress", unobserved)
        )

    def watch(
        self, *paths: PathLike, stop: threading.Event | None = None, **import_options: Any
    ) -> Iterator[ImportReport | Unavailable]:
        """Import whenever the files change, until `stop` is set. Takes the options of `import_paths`."""
        from memvault.client.importing.watching import watch

        return watch(
            _absolute(paths),
            lambda: self.import_paths(*paths, **import_options),
            stop or threading.Event(),
            self.settings.home,
        )

    def sources(self) -> Iterator[SourceInfo]:
        """Every source, whatever its state."""
        return all_sources(self.backend, self.workspace)

    def source(self, source: str) -> SourceReply:
        """A source and its snapshots, by id or label."""
        return self._call(SHOW_SOURCE, source=source)

    def original(self, source: str, snapshot: str | None = None) -> bytes:
        """The exact bytes that were imported."""
        with checked_input():
            request = OriginalRequest(workspace=self.workspace, source=source, snapshot=snapshot)
        return self.backend.original(request)

    def create_token(
        self,
        name: str,
        *,
        owner: bool = False,
        workspaces: Sequence[str] = (),
        max_sensitivity: Sensitivity | str | None = None,
    ) -> NewToken:
        """An owner's token, or one that can only recall from `workspaces`."""
        return self._call(
            CREATE_TOKEN,
            name=name,
            owner=owner,
            workspaces=workspaces or [self.workspace],
            max_sensitivity=max_sensitivity,
        )

    def tokens(self) -> TokensReply:
        """Every token, without its secret."""
        return self._call(LIST_TOKENS)

    def revoke_token(self, name: str) -> TokenInfo:
        """It is refused from the next request on."""
        return self._call(REVOKE_TOKEN, name=name)

    def status(self) -> upkeep.StatusReply:
        """What the vault holds, and its waiting jobs."""
        return self._call(upkeep.STATUS)

    def doctor(self) -> upkeep.DoctorReply:
        """Check the set-up, and fetch the embedder if it is absent."""
        return self._call(upkeep.DOCTOR)

    def verify(self) -> upkeep.VerifyReply:
        """Check the chain, every snapshot and every citation."""
        return self._call(upkeep.VERIFY)

    def run_jobs(self, *, retry: bool = False) -> upkeep.RunJobsReply:
        """Run the jobs of every workspace until none is waiting."""
        reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest(retry=retry))
        while reply.remaining:
            reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest())
        return reply

    def rebuild(self) -> upkeep.RebuildReply:
        """Make the search index again from the ledger."""
        return self._call(upkeep.REBUILD)

    def close(self) -> None:
        self.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.backend, client_id(self.settings), self.settings.home)

    def _call(self, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        given = {name: value for name, value in fields.items() if value is not None}
        if issubclass(operation.request, WorkspaceRequest):
            given["workspace"] = self.workspace
        with checked_input():
            request = operation.request.model_validate(given)
        return self.backend.call(operation, request)


def _absolute(paths: Sequence[PathLike]) -> list[Path]:
    if not paths or not all(os.fspath(path) for path in paths):
        raise InvalidInput("paths: name at least one file or folder, and no empty one.")
    return [Path(path).expanduser().absolute() for path in paths]
