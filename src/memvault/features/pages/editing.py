"""What an edited page means: corrections, new notes, and items for review where the vault changed too.

Each is found by comparing the page with the vault, so taking the same page again adds nothing.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from operator import attrgetter

from memvault.core.memory.corrections import bare_statement, correction_note, restate, withdraw
from memvault.core.memory.drafts import ClaimDraft
from memvault.core.memory.notes import Byline, record_note
from memvault.core.memory.passages import record_passages
from memvault.core.memory.write_requests import finish_jobs
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace, workspace_names
from memvault.domain.admission import Reason
from memvault.domain.claim import MEMORY_KINDS, Candidate, CandidateState, Claim, Dispute, HeldPassage
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, id_from_bytes
from memvault.domain.fields import checked_input
from memvault.domain.job import Priority
from memvault.domain.memory import Memory, Withdrawal
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.features.pages.api import EDIT_PAGE, EditPageRequest, Effect, Taken, TakenReply
from memvault.features.pages.layout import PlannedPage
from memvault.features.pages.markup import (
    MemoryBlock,
    additions,
    contested_in,
    memories_in,
    read_page,
    sides_of,
    wording,
)
from memvault.features.pages.plan import PagePlan, anchor_of, planner_of
from memvault.text.secrets.finding import mask_secrets

REASON = "edited on its page"

_WORD = re.compile(r"\w(?:\S*\w)?|\S")

_OUR_PROPERTY = re.compile(r"(workspace|domain|sensitivity|reliability|source|date): *\S*\s*")
_NOTHING_FORGOTTEN = "Deleting text forgets nothing, so it is back. See `memvault retract` and `forget`."
_NO_PROPERTIES = "Its properties only show the vault's. Change them with `memvault classify`."


@dataclass(frozen=True)
class Rewording:
    """What the owner made a memory say."""

    text: str
    value: str = ""
    """For a claim."""

    def is_said_by(self, memory: Memory) -> bool:
        value = memory.value if isinstance(memory, Claim) else ""
        said = wording(memory.text), wording(value)
        return said == (wording(mask_secrets(self.text)), wording(mask_secrets(self.value)))


def rewording_of(memory: Memory, block: MemoryBlock) -> Rewording | None:
    """Where only one of a claim's value and statement was changed, the other follows it."""
    is_restated = bool(block.text) and wording(block.text) != wording(memory.text)
    if not isinstance(memory, Claim):
        return Rewording(block.text) if is_restated else None
    if block.value and wording(block.value) != wording(memory.value):
        return Rewording(block.text if is_restated else _statement_with(memory, block.value), block.value)
    return Rewording(block.text, _value_in(memory, block.text)) if is_restated else None


def correct(writer: MemoryWriter, caller: Caller, entry: Entry[Memory], rewording: Rewording) -> str:
    old = entry.record
    if isinstance(old, Claim):
        edits = {"text": rewording.text, "value": rewording.value}
        new_id = restate(writer, caller, old, edits, old.valid_from, old.stated_end, entry.subject)
    else:
        note = correction_note(writer, caller, old, rewording.text, old.valid_from)
        passages = [passage.but(valid_to=old.valid_to, context=old.context) for passage in note.passages]
        new_id = record_passages(writer, note.source.subject, passages)[0][0].subject
    withdraw(writer, entry, Withdrawal(reason=REASON, corrected_by=new_id))
    return new_id


def current_side(vault: OpenVault, entry: Entry[Memory]) -> list[Entry[Memory]]:
    """What took its place, then what took the place of that."""
    chain = {entry.subject: entry}
    while (successor := entry.record.successor) and successor not in chain:
        found = vault.ledger.latest_any(MEMORY_KINDS, successor)
        if found is None:
            break
        chain[successor] = entry = found
    return list(chain.values())[1:]


def send_to_review(
    writer: MemoryWriter,
    caller: Caller,
    entry: Entry[Memory],
    rival: Entry[Memory] | None,
    rewording: Rewording,
) -> str | None:
    """Returns the item's id, unless the same edit was sent before."""
    old, now = entry.record, writer.write.now
    # The id outlives a purge, and this key no export.
    key = writer.vault.store.keyring.key_for_purpose("edits")
    item_id = id_from_bytes(
        IdKind.MEMORY, key.fingerprint(entry.subject, wording(rewording.text), rewording.value)
    )
    if any(writer.vault.ledger.has(kind, item_id) for kind in (Candidate, HeldPassage)):
        return None
    note, reasons = correction_note(writer, caller, old, rewording.text, now), (Reason.EDITED_ON_BOTH_SIDES,)
    if not isinstance(old, Claim):
        for number, passage in enumerate(note.passages):
            held = HeldPassage(
                passage=passage.but(context=old.context),
                reasons=reasons,
                rival=rival.subject if rival else None,
            )
            held_id = writer.vault.store.id_for(IdKind.MEMORY, item_id, str(number)) if number else item_id
            writer.write.append(held_id, held, workspace=writer.workspace, parent=note.source.subject)
        return item_id
    with checked_input():
        subject = writer.vocabulary.subject(old.subject, entry.subject)
        draft = ClaimDraft(
            statement=rewording.text, subject=subject, key=old.key, value=rewording.value, type=old.type
        )
    disputes = (Dispute(other=rival.subject, starts_at=now, is_challenger=True),) if rival else ()
    claim = draft.as_claim(note.evidence, note.source.record, now, now).but(disputes=disputes)
    candidate = Candidate(
        claim=claim,
        proposer=caller.name,
        state=CandidateState.QUARANTINED,
        reasons=reasons,
        rival=rival.subject if rival else None,
    )
    writer.write.append(item_id, candidate, workspace=writer.workspace, parent=writer.slot_of(item_id, claim))
    writer.link(item_id, claim)
    return item_id


def _statement_with(claim: Claim, value: str) -> str:
    is_plain = claim.text.count(claim.value) == 1
    return claim.text.replace(claim.value, value) if is_plain else bare_statement(claim, value)


def _value_in(claim: Claim, statement: str) -> str:
    """The words that took the value's place; where that is unclear, the whole statement."""
    if claim.is_a_sentence:
        return statement
    value = re.compile(rf"(?<!\w){re.escape(claim.value)}(?!\w)", re.IGNORECASE)
    found = value.search(claim.text)
    if found is None or value.search(statement):  # It never said the value, or still says it.
        return claim.value
    before, after = _WORD.findall(claim.text[: found.start()]), _WORD.findall(claim.text[found.end() :])
    new = list(_WORD.finditer(statement))
    matcher = SequenceMatcher(None, [*before, None, *after], [word[0] for word in new], autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if (change, start, end) == ("replace", len(before), len(before) + 1):
            return statement[new[new_start].start() : new[new_end - 1].end()]
    return statement.removesuffix(".")


@handles(EDIT_PAGE)
def edit_page(vault: OpenVault, caller: Caller, request: EditPageRequest) -> TakenReply:
    taken: list[Taken] = []
    notices: list[str] = []
    sides = sides_of(request.text)
    for side in sides:
        edit = _Edit(
            vault, caller, request, side, contested_in(sides), planner_of(vault).plan(request.restricted)
        )
        edit.take()
        taken += edit.taken
        notices += edit.notices
    for workspace in {each.workspace for each in taken}:
        notices += finish_jobs(vault, workspace)
    return TakenReply(
        taken=tuple(taken),
        notices=tuple(dict.fromkeys(notices)),
        holds_purged=any(map(vault.store.keyring.was_destroyed, memories_in(request.text))),
    )


@dataclass
class _Edit:
    """One side of an edited page, as it is taken in."""

    vault: OpenVault
    caller: Caller
    request: EditPageRequest
    text: str
    contested: set[str]
    plan: PagePlan
    taken: list[Taken] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def take(self) -> None:
        page = self.plan.page_with_id(self.request.page, self.request.path)
        current = self.plan.text(page.path) if page else ""
        shown = {each: entry for each in memories_in(self.text) if (entry := self._memory(each))}
        read = read_page(self.text, lambda each: shown[each].record.text if each in shown else "")
        if not self.request.marks and len(shown) < len(memories_in(self.text)):
            # The lines around a purged memory would be taken for the owner's, and bring it back.
            raise InvalidInput("it shows memory that this vault lacks; copy your words out, and delete it")
        refused = [text for block in read.blocks if (text := self._take_block(block))]
        written = {*self.request.marks, *map(self.plan.mark, current.split("\n"))}
        written.update(self.plan.mark(line) for e in shown.values() for line in e.record.text.split("\n"))
        added = additions(read.other_lines, lambda line: self._is_ours(line, written))
        for text in dict.fromkeys((*refused, *added)):
            self._take_note(text, page, list(shown.values()))

    def _is_ours(self, line: str, written: set[str]) -> bool:
        if self.plan.mark(line) in written:
            return True
        if is_property := bool(_OUR_PROPERTY.fullmatch(line)) and self._is_in_front_matter(line):
            self.notices.append(_NO_PROPERTIES)
        return is_property

    def _is_in_front_matter(self, line: str) -> bool:
        return self.text.find(line) < self.text.find("\nmemvault:")

    def _take_block(self, block: MemoryBlock) -> str | None:
        """Returns its text if that could not be taken as a correction, and is to be a note instead."""
        entry = self._memory(block.memory)
        if entry is None:
            if not self.vault.store.keyring.was_destroyed(block.memory):
                self.notices.append(
                    f"This vault has no memory {block.memory}, so its quotation was not read."
                )
            return None
        if not (block.text or block.value):
            self.notices.append(_NOTHING_FORGOTTEN)
            return None
        if (rewording := rewording_of(entry.record, block)) is None:
            return None
        workspace = workspace_names(self.vault)[entry.workspace or ""]
        try:
            with self._writer(workspace) as writer:
                outcome = self._reword(writer, block.memory, rewording)
        except InvalidInput as error:
            self.notices.append(f"The edit of {block.memory} is no correction. {error}")
            return block.text if block.text != entry.record.text else block.value
        if outcome:
            self._report(outcome[0], workspace, outcome[1])
        return None

    def _reword(
        self, writer: MemoryWriter, memory_id: str, rewording: Rewording
    ) -> tuple[Effect, str] | None:
        entry = self._memory(memory_id)  # Again, now that nobody else can write.
        if entry is None:
            return None
        stands = not (entry.record.has_ended(writer.write.now) or entry.record.is_revoked)
        if stands and memory_id not in self.contested:
            return Effect.CORRECTED, correct(writer, self.caller, entry, rewording)
        successors = [entry] if stands else current_side(self.vault, entry)
        if any(rewording.is_said_by(each.record) for each in successors):
            return None
        item = send_to_review(writer, self.caller, entry, successors[-1] if successors else None, rewording)
        return (Effect.TO_REVIEW, item) if item else None

    def _take_note(self, text: str, page: PlannedPage | None, shown: list[Entry[Memory]]) -> None:
        workspace = (page and page.workspace) or planner_of(self.vault).workspace_of(self.request.path)
        sensitivity, domain = self._classes(page, shown)
        try:
            with self._writer(workspace) as writer:
                byline = Byline(self.caller.name, Reliability.DIRECT_NOTE, sensitivity, domain)
                note = record_note(writer, text, byline, writer.write.now)
                writer.write.revise(
                    note.source, note.source.record.but(links=(anchor_of(self.request.page),))
                )
                context = (page.about,) if page and page.about else ()
                passages = [passage.but(context=context) for passage in note.passages]
                added, _ = record_passages(writer, note.source.subject, passages)
        except InvalidInput as error:
            self.notices.append(f"A line was not kept. {error}")
            return
        self._report(Effect.NOTED, workspace, added[0].subject)

    def _classes(
        self, page: PlannedPage | None, shown: list[Entry[Memory]]
    ) -> tuple[Sensitivity, Domain | None]:
        """A note is as guarded as what stood around it."""
        ids = {evidence.source for entry in shown for evidence in entry.record.evidence}
        sources = [entry.record for each in ids if (entry := self.vault.ledger.latest(Source, each))]
        sensitivities = (self.vault.policy.default_sensitivity, *(each.sensitivity for each in sources))
        domains = [page.domain] if page and page.domain else [each.domain for each in sources]
        by_rank = attrgetter("rank")
        return max(sensitivities, key=by_rank), max(domains, key=by_rank, default=None)

    @contextmanager
    def _writer(self, workspace: str) -> Iterator[MemoryWriter]:
        with (
            self.vault.ledger.writing("page edit", secrets.token_hex(16)) as write,
            memory_writer(
                self.vault, write, ensure_workspace(self.vault, write, workspace), Priority.AWAITED
            ) as writer,
        ):
            yield writer

    def _memory(self, memory_id: str) -> Entry[Memory] | None:
        return self.vault.ledger.latest_any(MEMORY_KINDS, memory_id)

    def _report(self, effect: Effect, workspace: str, memory_id: str) -> None:
        self.taken.append(Taken(path=self.request.path, effect=effect, workspace=workspace, id=memory_id))
