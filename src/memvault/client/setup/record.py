"""What set-up did, so that rollback undoes that and no more."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from memvault.client.setup.agents import Agent, AgentFiles
from memvault.client.setup.plan import read_text
from memvault.domain.errors import Damaged
from memvault.domain.value import Value
from memvault.store.files import replace_file

RECORD_NAME = "setup.json"


class Installed(Value):
    files: AgentFiles
    by_plugin: bool = False


class Record(Value):
    agents: dict[Agent, Installed] = Field(default_factory=dict)
    token_id: str | None = None
    shared_default: bool = False
    installed_service: bool = False
    chose_provider: bool = False


def load_record(home: Path) -> Record:
    path = home / RECORD_NAME
    try:
        return Record.model_validate_json(read_text(path) or "{}")
    except ValidationError:
        raise Damaged(f"{path} is damaged. Delete it, and run `memvault setup` again.") from None


def note(home: Path, **changes: Any) -> None:
    record = load_record(home).model_copy(update=changes)
    if record == Record():
        (home / RECORD_NAME).unlink(missing_ok=True)
    else:
        replace_file(home / RECORD_NAME, record.model_dump_json(indent=2).encode())
