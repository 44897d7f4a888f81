"""The link job: each new takeaway is compared with its nearest, and the later may replace the earlier."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.claims.vocabulary import ruling_id
from memvault.app.vault import OpenVault
from memvault.app.workers.tasks import Linked, LinkTask
from memvault.app.workers.work import Commit, Work, nothing
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.classification import Reliability
from memvault.domain.entry import Entry
from memvault.domain.exchange import Label, Pair, Relation
from memvault.domain.job import Job
from memvault.domain.memory import Memory, Replacement
from memvault.domain.names import Ruling, RulingKind
from memvault.domain.prose import words
from memvault.domain.replacing import COSINE_MIN, NEAREST_COMPARED, is_likely, is_sure
from memvault.domain.source import SAID_KINDS, Source
from memvault.domain.takeaway import Takeaway
from memvault.models.catalogue import session_model_version
from memvault.store.ledger import Write

NEAREST_LOOKED_AT = 30
WEIGHT_MIN = 0.5
"""What may well be only talk replaces nothing."""


class _Rivals(NamedTuple):
    old: Entry[Memory]
    new: Entry[Memory]
    cosine: float | None = None

    @classmethod
    def in_order(cls, known: Entry[Memory], arrival: Entry[Memory], cosine: float) -> "_Rivals":
        """History can arrive after what replaced it."""
        is_late = arrival.record.valid_from < known.record.valid_from
        return cls(arrival, known, cosine) if is_late else cls(known, arrival, cosine)

    @property
    def texts(self) -> Pair:
        return Pair(self.old.record.text, self.new.record.text, self.cosine)

    @property
    def is_named(self) -> bool:
        return self.old.subject in self.new.record.replaces


def link(vault: OpenVault, job: Job) -> Work[Linked] | Commit:
    scheduled = filter(None, (vault.ledger.at_any(MEMORY_KINDS, position) for position in job.positions))
    arrivals = filter(None, (_standing(vault, entry.subject) for entry in scheduled))
    rivalries = [own for entry in arrivals if (own := list(_pairs(vault, job.workspace, entry)))]
    if not rivalries:
        return nothing

    def commit(write: Write, linked: Linked) -> None:
        with claim_book(vault, write, job.workspace, job.priority) as book:
            for pair, relation in zip(chain(*rivalries), linked.relations, strict=True):
                if _standing(vault, pair.new.subject) and (
                    replacement := _replacement(vault, pair, relation)
                ):
                    _offer(book, pair.old.subject, replacement)

    texts = (tuple(pair.texts for pair in pairs) for pairs in rivalries)
    return Work(LinkTask(rivalries=tuple(texts)), commit)


def _pairs(vault: OpenVault, workspace: str, arrival: Entry[Memory]) -> Iterator[_Rivals]:
    for named in filter(None, (_standing(vault, each) for each in arrival.record.replaces)):
        if named.workspace == workspace:
            yield _Rivals(named, arrival)
    if _is_said(vault, arrival.record):
        nearest = (
            _Rivals.in_order(other, arrival, cosine)
            for other, cosine in _nearest(vault, workspace, arrival.subject)
            if other.subject not in arrival.record.replaces and _is_said(vault, other.record)
        )
        wordings = set()  # The copies of one note take one place, and go together.
        for rivals in filter(_may_replace, nearest):
            wordings.add((*words(rivals.old.record.text), *words(rivals.new.record.text)))
            if len(wordings) > NEAREST_COMPARED:
                break
            yield rivals


def _nearest(vault: OpenVault, workspace: str, memory_id: str) -> Iterator[tuple[Entry[Memory], float]]:
    """Of those that were read before it. One that came later does its own comparing."""
    known = vault.takeaways.of(workspace)
    if memory_id in known.by_id and known.by_id[memory_id].record.weight >= WEIGHT_MIN:
        own = list(known.by_id).index(memory_id)
        cosines = known.vectors[:own] @ known.vectors[own]
        for index in cosines.argsort()[::-1][:NEAREST_LOOKED_AT]:
            if cosines[index] >= COSINE_MIN and (entry := _standing(vault, known.entries[index].subject)):
                yield entry, float(cosines[index])


def _standing(vault: OpenVault, memory_id: str) -> Entry[Memory] | None:
    """It may have been replaced, which does not make it untrue of its own time."""
    entry = vault.ledger.latest_any(MEMORY_KINDS, memory_id)
    is_void = entry is None or entry.record.recallable_from is None or entry.record.is_revoked
    return None if is_void else entry


def _is_said(vault: OpenVault, memory: Memory) -> bool:
    """A document's claims follow its versions and their keys."""
    source = vault.ledger.latest(Source, memory.evidence[0].source)
    is_derived = isinstance(memory, Claim) and memory.derivation is not None
    return source is not None and source.record.kind in SAID_KINDS and not is_derived


def _may_replace(pair: _Rivals) -> bool:
    old, new = pair.old.record, pair.new.record
    if old.has_ended(new.valid_from) or new.own_end or words(old.text) == words(new.text):
        return False
    are_owners = all(
        isinstance(each, Claim) and each.by_owner and not each.is_a_sentence for each in (old, new)
    )
    if are_owners or pair.old.parent == pair.new.parent:  # Their keys have told already.
        return False
    return _places(old).isdisjoint(_places(new))


def _places(memory: Memory) -> set[tuple[str, str | None]]:
    """What was said in one breath stands together."""
    return {(evidence.source, evidence.locator.message) for evidence in memory.evidence}


def _replacement(vault: OpenVault, pair: _Rivals, relation: Relation) -> Replacement | None:
    if not (pair.is_named or is_likely(relation)):
        return None
    old, new = pair.old.record, pair.new.record
    if _is_an_agents(new) and not _is_an_agents(old) and _is_an_order(vault, pair.old.subject):
        return None
    is_owners_word = new.by_owner if isinstance(new, Claim) else new.speaker is None
    is_certain = is_sure(relation) or (pair.is_named and (is_owners_word or is_likely(relation)))
    return Replacement(
        by=pair.new.subject,
        at=new.valid_from,
        is_certain=is_certain and (_is_an_agents(old) or not _is_an_agents(new)),
        chance=1 if pair.is_named else round(relation.replaces + relation.amends, 3),
        judge="its writer" if pair.is_named else session_model_version(),
    )


def _is_an_agents(memory: Memory) -> bool:
    is_inferred = isinstance(memory, Claim) and memory.reliability is Reliability.INFERENCE
    return memory.speaker == "assistant" or is_inferred


def _is_an_order(vault: OpenVault, memory_id: str) -> bool:
    """An agent can report that a fact has changed, but cannot lift a rule."""
    takeaway = vault.ledger.latest(Takeaway, memory_id)
    return takeaway is not None and takeaway.record.label in (Label.RULE, Label.PERSONAL)


def _offer(book: ClaimBook, old_id: str, replacement: Replacement) -> None:
    """The owner's ruling on a pair is final, and a surer link is not given up for a weaker one."""
    old, ruled = book.memory(old_id), Ruling(kind=RulingKind.UPDATE, name=old_id, target=replacement.by)
    if (
        old is None
        or old_id == replacement.by
        or book.vault.ledger.has(Ruling, ruling_id(book.vault, book.workspace, ruled))
    ):
        return
    known = old.replacement
    if known and known.at < replacement.at:  # What came between them is on the same matter too.
        _offer(book, known.by, replacement.model_copy(update={"is_certain": False}))
    if known is None or _strength(replacement) > _strength(known):
        book.replace(old_id, replacement)


def _strength(replacement: Replacement) -> tuple[bool, float]:
    """Of two that are certain, the first ended it."""
    return (
        replacement.is_certain,
        -replacement.at.timestamp() if replacement.is_certain else replacement.chance,
    )
