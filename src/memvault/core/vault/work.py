"""A job once its input has been read: what to compute, with which models, and how to commit the result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from memvault.core.vault.provider import MeteredProvider
from memvault.core.vault.tasks import Models, R, Task
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import Job
from memvault.store.ledger import Write

Commit = Callable[[Write], None]
"""All there is to a job that has nothing to compute."""


@dataclass(frozen=True)
class Work(Generic[R]):
    """A task, and what to do with its result."""

    task: Task[R]
    commit: Callable[[Write, R], None]
    """Time has passed, so it first rechecks all that the task was made from."""


Prepare = Callable[[OpenVault, Job], Work[Any] | Commit]
"""The first step of a job, which reads its input from the vault."""


def nothing(write: Write) -> None:
    """The commit of a job that events have overtaken."""


def models_of(vault: OpenVault, task: Task[Any]) -> Models:
    return Models(
        vault.embedder,
        vault.multilingual,
        vault.entailer,
        vault.session_model,
        lambda: MeteredProvider(vault, task.purpose),
        vault.precedence.giving_way,
    )
