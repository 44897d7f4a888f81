"""Withholding again, in a restored vault, what the owner withheld after its backup. Nothing is loosened."""

import secrets
from collections.abc import Iterable, Iterator

from memvault.core.memory.dialogue.sessions import follow_revocation
from memvault.core.memory.passages import standing_passages
from memvault.core.memory.revocations import as_revoked, kept_for_file, kept_revocation, record_revocation
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.action import Action, ActionState
from memvault.domain.claim import Claim
from memvault.domain.contract import Token
from memvault.domain.entry import Entry, Record
from memvault.domain.forgetting import Revocation
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.policy import NAMES, HeldPolicy
from memvault.domain.restriction import Restriction
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.backups.telling import RESTRICTED_KINDS
from memvault.store.ledger import Write


def restrict_again(vault: OpenVault, restrictions: Iterable[Restriction]) -> int:
    """Returns how many of them the backup lacked."""
    applied = 0
    with vault.ledger.writing("restrict again", secrets.token_hex(16)) as write:
        for entry, restriction in _targets(vault, write, restrictions):
            before = write.head
            with memory_writer(vault, write, entry.workspace or "", Priority.SESSION) as writer:
                _restrict(writer, entry, restriction)
            applied += write.head != before
    return applied


def bar_again(vault: OpenVault, revocations: Iterable[Revocation]) -> None:
    """The words of what was revoked, so that no agent brings them back."""
    with vault.ledger.writing("bar again", secrets.token_hex(16)) as write:
        for revocation in revocations:
            if target := vault.ledger.latest_any(RESTRICTED_KINDS, revocation.target):
                with memory_writer(vault, write, target.workspace or "", Priority.SESSION) as writer:
                    record_revocation(writer, revocation)


def tighten_policy(vault: OpenVault, later: HeldPolicy) -> None:
    """Of the backup's policy and the later one, each part is the one that destroys and shows less."""

    def safer(restored: HeldPolicy) -> HeldPolicy:
        values = {name: restored.policy.value(name) for name in NAMES}
        return later.but(policy=later.policy.tightened(values))

    vault.policies.revise(safer)


def _targets(
    vault: OpenVault, write: Write, restrictions: Iterable[Restriction]
) -> Iterator[tuple[Entry[Record], Restriction]]:
    """One whose subject the backup lacks is kept. The backup may still hold the same under another id."""
    has_kept = False
    for restriction in restrictions:
        if entry := vault.ledger.latest_any(RESTRICTED_KINDS, restriction.subject):
            yield entry, restriction
        elif not vault.store.keyring.was_destroyed(restriction.subject):
            for name in filter(None, (restriction.place, *restriction.marks)):
                has_kept = bool(write.append(name, restriction.but(marks=())))
    for workspace in workspace_names(vault) if has_kept else ():
        for source in [each for each in vault.ledger.current(Source, workspace) if each.parent]:
            passages = standing_passages(vault, source.subject)
            texts = (each.record.text for each in passages)
            for kept in kept_for_file(vault, workspace, source.parent or "", texts):
                yield vault.ledger.latest(Source, source.subject) or source, kept
            for passage in passages:
                if revocation := kept_revocation(vault, workspace, passage.record):
                    yield passage, revocation


def _restrict(writer: MemoryWriter, entry: Entry[Record], restriction: Restriction) -> None:
    match entry.record:
        case Token(revoked=False) | SessionEvent(revoked=False) if restriction.revoked:
            writer.write.revise(entry, entry.record.but(revoked=True))
        case Action(is_closed=False) as action if restriction.revoked:
            writer.write.revise(entry, action.but(state=ActionState.DECLINED))
        case Source() as source if (restricted := restriction.applied_to(source)) != source:
            writer.source_changed_state(writer.write.revise(entry, restricted))
        case Memory(is_revoked=False) as memory if restriction.revoked:
            revoked = as_revoked(memory)
            if isinstance(revoked, Claim):
                writer.put(entry.subject, revoked)
            else:
                writer.revise_passage(entry.holding(memory), revoked)
                follow_revocation(writer, revoked)
