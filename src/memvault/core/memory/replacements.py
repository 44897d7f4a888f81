"""The link job: which earlier memory a new takeaway or passage replaces, where no key tells.

The session model compares it with its nearest. A certain link ends the earlier one. A likely link leaves it
standing, marked as stale, until the owner rules on it.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple

from memvault.core.memory.catalogue import ruling_id
from memvault.core.memory.sentence_pairs import (
    LARGE_WORKSPACE_ROWS,
    LIKELY_OF_PASSAGES_MIN,
    NEAREST_COMPARED,
    PASSAGES_COMPARED,
    closest_sentences,
)
from memvault.core.memory.takeaways import takeaways_in
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.search.signals import neighbours
from memvault.core.vault.tasks import Linked, LinkTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.classification import Reliability
from memvault.domain.contract import OWNER_CONTRACT
from memvault.domain.entry import Entry
from memvault.domain.exchange import (
    COSINE_MIN,
    WEIGHT_MIN,
    Label,
    Pair,
    PairRelation,
    Takeaway,
    is_likely,
    is_sure,
)
from memvault.domain.job import Job
from memvault.domain.memory import Memory, Replacement, wording_of
from memvault.domain.names import Ruling, RulingKind
from memvault.domain.source import SAID_KINDS, Snapshot, Source, SourceKind
from memvault.models.catalogue import session_model_version
from memvault.store.ledger import Write
from memvault.text.prose import sentences, words

NEAREST_LOOKED_AT = 30


class _Rivals(NamedTuple):
    """An earlier memory, and a later one that may replace it."""

    old: Entry[Memory]
    new: Entry[Memory]
    cosine: float | None = None
    sentences: tuple[int, int] | None = None
    """Where one of them was imported, only a sentence of each is compared."""

    @classmethod
    def in_order(cls, known: Entry[Memory], arrival: Entry[Memory], cosine: float) -> "_Rivals":
        """History can arrive after what replaced it."""
        is_late = arrival.record.valid_from < known.record.valid_from
        return cls(arrival, known, cosine) if is_late else cls(known, arrival, cosine)

    @property
    def texts(self) -> Pair:
        old, new = self.old.record, self.new.record
        if self.sentences is None:
            return Pair(old.text, new.text, self.cosine)
        earlier, later = (
            sentences(m.text)[n].strip() for m, n in zip((old, new), self.sentences, strict=True)
        )
        return Pair(_headed(earlier, old, new), _headed(later, new, old), unread=(earlier, later))

    @property
    def is_named(self) -> bool:
        return self.old.subject in self.new.record.replaces


def link(vault: OpenVault, job: Job) -> Work[Linked] | Commit:
    scheduled = filter(None, (vault.ledger.at_any(MEMORY_KINDS, position) for position in job.positions))
    arrivals = filter(None, (_standing(vault, entry.subject) for entry in scheduled))
    rivalries = [
        own
        for entry in vault.precedence.giving_way(arrivals)
        for pairs in (_pairs, _passage_pairs)
        if (own := list(pairs(vault, job.workspace, entry)))
    ]
    if not rivalries:
        return nothing

    def commit(write: Write, linked: Linked) -> None:
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            for pair, relation in zip(chain(*rivalries), linked.relations, strict=True):
                if _standing(vault, pair.new.subject) and (
                    replacement := _replacement(vault, pair, relation)
                ):
                    _offer(writer, pair.old.subject, replacement)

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
    known = takeaways_in(vault, workspace)
    if memory_id in known.by_id and known.by_id[memory_id].record.weight >= WEIGHT_MIN:
        own = list(known.by_id).index(memory_id)
        cosines = known.vectors[:own] @ known.vectors[own]
        for index in cosines.argsort()[::-1][:NEAREST_LOOKED_AT]:
            if cosines[index] >= COSINE_MIN and (entry := _standing(vault, known.entries[index].subject)):
                yield entry, float(cosines[index])


def _passage_pairs(vault: OpenVault, workspace: str, arrival: Entry[Memory]) -> Iterator[_Rivals]:
    """Those in which one was imported. It is no takeaway, so the search index finds them."""
    is_said = _is_said(vault, arrival.record)
    if is_said and not _is_of(vault, arrival.record, (SourceKind.NOTE,)):
        return
    corpus = corpus_of(vault, workspace)
    allowed = Gate(corpus, OWNER_CONTRACT).allow(corpus.through, vault.ledger.now())
    near = (vault.ledger.at_any(MEMORY_KINDS, each) for each in neighbours(allowed, wording_of(arrival)))
    others = (each for each in near if each and not (is_said and _is_said(vault, each.record)))
    pairs = (
        _Rivals(old, new, sentences=closest)
        for other in others
        for old, new in ((other, arrival), (arrival, other))
        if _is_before(vault, old, new) and (closest := closest_sentences(old.record.text, new.record.text))
    )
    yield from islice(pairs, PASSAGES_COMPARED if allowed.count < LARGE_WORKSPACE_ROWS else 1)


def _is_before(vault: OpenVault, one: Entry[Memory], other: Entry[Memory]) -> bool:
    """Of undated text it is known only that it was written before its import."""
    first, second = one.record, other.record
    if second.said_at or _is_said(vault, second):
        if _time(first) != _time(second):
            return _time(first) < _time(second)
    elif first.said_at or _is_said(vault, first):
        return False
    elif _import_of(vault, first) != _import_of(vault, second):
        return first.valid_from < second.valid_from
    return first.evidence[0].source == second.evidence[0].source and wording_of(one) < wording_of(other)


def _time(memory: Memory) -> datetime:
    return memory.said_at or memory.valid_from


def _import_of(vault: OpenVault, passage: Memory) -> str | datetime:
    evidence = passage.evidence[0]
    snapshot = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(evidence.source, evidence.snapshot))
    return (snapshot.record.import_id if snapshot else None) or passage.valid_from


def _headed(sentence: str, memory: Memory, other: Memory) -> str:
    """Two documents can say the same of different things, which only their headings name."""
    own = [heading for heading in memory.context if heading not in other.context]
    is_document = memory.evidence[0].locator.message is None
    return f"{', '.join(own)}: {sentence}" if own and other.context and is_document else sentence


def _standing(vault: OpenVault, memory_id: str) -> Entry[Memory] | None:
    """It may have been replaced, which does not make it untrue of its own time."""
    entry = vault.ledger.latest_any(MEMORY_KINDS, memory_id)
    is_void = entry is None or entry.record.recallable_from is None or entry.record.is_revoked
    return None if is_void else entry


def _is_said(vault: OpenVault, memory: Memory) -> bool:
    """A document's claims follow its versions and their keys."""
    is_derived = isinstance(memory, Claim) and memory.derivation is not None
    return _is_of(vault, memory, SAID_KINDS) and not is_derived


def _is_of(vault: OpenVault, memory: Memory, kinds: tuple[SourceKind, ...]) -> bool:
    source = vault.ledger.latest(Source, memory.evidence[0].source)
    return source is not None and source.record.kind in kinds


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


def _replacement(vault: OpenVault, pair: _Rivals, relation: PairRelation) -> Replacement | None:
    if not (pair.is_named or is_likely(relation)):
        return None
    old, new = pair.old.record, pair.new.record
    if _is_an_agents(new) and not _is_an_agents(old) and _is_an_order(vault, pair.old.subject):
        return None
    chance = round(relation.replaces + relation.amends, 3)
    if pair.sentences and not pair.is_named:
        if chance < LIKELY_OF_PASSAGES_MIN:
            return None
        return Replacement(
            by=pair.new.subject,
            at=_time(new),
            is_certain=False,  # Only the owner ends what was imported.
            chance=chance,
            judge=session_model_version(),
            sentence=pair.sentences[0],
        )
    is_owners_word = new.by_owner if isinstance(new, Claim) else new.speaker is None
    is_certain = is_sure(relation) or (pair.is_named and (is_owners_word or is_likely(relation)))
    return Replacement(
        by=pair.new.subject,
        at=new.valid_from,
        is_certain=is_certain and (_is_an_agents(old) or not _is_an_agents(new)),
        chance=1 if pair.is_named else chance,
        judge="its writer" if pair.is_named else session_model_version(),
    )


def _is_an_agents(memory: Memory) -> bool:
    is_inferred = isinstance(memory, Claim) and memory.reliability is Reliability.INFERENCE
    return memory.speaker == "assistant" or is_inferred


def _is_an_order(vault: OpenVault, memory_id: str) -> bool:
    """An agent can report that a fact has changed, but cannot lift a rule."""
    takeaway = vault.ledger.latest(Takeaway, memory_id)
    return takeaway is not None and takeaway.record.label in (Label.RULE, Label.PERSONAL)


def _offer(writer: MemoryWriter, old_id: str, replacement: Replacement) -> None:
    """The owner's ruling on a pair is final, and a surer link is not given up for a weaker one."""
    old, ruled = writer.memory(old_id), Ruling(kind=RulingKind.UPDATE, name=old_id, target=replacement.by)
    if (
        old is None
        or old_id == replacement.by
        or writer.vault.ledger.has(Ruling, ruling_id(writer.vault, writer.workspace, ruled))
    ):
        return
    known = old.replacement
    if known and known.at < replacement.at and known.sentence is replacement.sentence is None:
        # What came between them is on the same matter too, unless they are passages, which hold several.
        _offer(writer, known.by, replacement.model_copy(update={"is_certain": False}))
    if known is None or _strength(replacement) > _strength(known):
        writer.replace(old_id, replacement)


def _strength(replacement: Replacement) -> tuple[bool, float]:
    """Of two that are certain, the first ended it."""
    return (
        replacement.is_certain,
        -replacement.at.timestamp() if replacement.is_certain else replacement.chance,
    )
