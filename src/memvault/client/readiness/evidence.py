"""`readiness.json`: the last live run, and the owner's approval of it. It names no path, address or text."""

from datetime import datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from memvault.domain.fields import Line
from memvault.domain.value import Value
from memvault.store.database import explained_storage_errors
from memvault.store.files import replace_file

EVIDENCE_NAME = "readiness.json"
LIFETIME = timedelta(hours=24)


class Approval(Value):
    scope: Line
    """What is approved, in the owner's words."""
    reference: Line
    """Where the decision is written down."""
    approved_at: AwareDatetime


class Evidence(Value):
    vault: str
    """Its public key."""
    version: str
    made_at: AwareDatetime
    passed: dict[str, bool]
    approval: Approval | None = None
    """Kept inside the evidence, so that it comes after it and ends with it."""

    def objection(self, vault: str, version: str, now: datetime) -> str | None:
        if self.vault != vault:
            return "The last live run was of another vault."
        if self.version != version:
            return f"The last live run was of version {self.version}."
        if not self.made_at <= now < self.made_at + LIFETIME:
            return "The last live run has expired."
        failed = [step for step, passed in self.passed.items() if not passed]
        return f"The last live run failed at: {', '.join(failed)}." if failed else None


def load_evidence(home: Path) -> Evidence | None:
    """Damaged evidence is none."""
    try:
        return Evidence.model_validate_json((home / EVIDENCE_NAME).read_bytes())
    except (OSError, ValidationError):
        return None


def save_evidence(home: Path, evidence: Evidence) -> None:
    with explained_storage_errors():
        replace_file(home / EVIDENCE_NAME, evidence.model_dump_json(indent=2).encode())
