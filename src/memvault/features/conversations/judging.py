"""The judge: the provider while it can be had, else the session model.

It labels words, and never changes them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from memvault.core.memory.sentence_pairs import NEAREST_COMPARED
from memvault.core.vault.provider import MeteredProvider
from memvault.domain.conversation import JudgedMessage, MemoryType, Part, Role, Verdict
from memvault.domain.entry import IdKind, new_id
from memvault.domain.exchange import Pair, is_likely, is_sure
from memvault.domain.memory import verbatim_parts
from memvault.errors import Unavailable
from memvault.features.conversations.chat import current_on
from memvault.features.conversations.prompts import PROMPT_VERSION, PieceRating, Ratings, Said, judge_prompt
from memvault.features.conversations.rating import UNJUDGED, ChatJudge, clauses, on_subject, runs, subject_of
from memvault.features.conversations.reading import Memories
from memvault.models.providers.base import BadReply
from memvault.readers.passages import split_span
from memvault.text.prose import words

PIECES_IN_A_CALL = 40
PIECES_LOOKED_BACK = 400
"""Within one request, whose pieces are not in the index yet."""
KNOWN_FOR_A_PIECE = 8
RIVAL_COSINE_MIN = 0.25
PAIRS_IN_A_REQUEST = 600

Rate = Callable[[str, Role], Verdict]


@dataclass(frozen=True)
class Spoken:
    """A message that is yet to be judged."""

    role: Role
    speaker: str
    listener: str
    time: datetime
    text: str

    def in_parts(self, parts: Iterable[Part]) -> JudgedMessage:
        return JudgedMessage(role=self.role, speaker=self.speaker, time=self.time, parts=tuple(parts))


@dataclass
class Piece:
    """A sentence or a clause that is being judged, or a fact that is known."""

    id: str
    speaker: str
    text: str
    verdict: Verdict
    replaces: dict[str, bool] = field(default_factory=dict)
    """By id, whether that is certain."""

    @property
    def said(self) -> Said:
        return Said(speaker=self.speaker, text=self.text.strip(), subject=self.verdict.subject)

    def take_over_from(self, old: "Piece") -> None:
        """With its subject and importance, which the words that tell of a change often leave out."""
        self.replaces[old.id] = True
        importance = max(self.verdict.importance, old.verdict.importance)
        subject = self.verdict.subject or old.verdict.subject
        self.verdict = self.verdict.model_copy(update={"subject": subject, "importance": importance})


@dataclass
class Judged:
    """Messages with their verdicts, and what they replace."""

    messages: list[JudgedMessage] = field(default_factory=list)
    replaces: dict[str, dict[str, bool]] = field(default_factory=dict)
    """By a part's id, the memories that it replaces besides those on its subject, and whether for certain."""
    notices: list[str] = field(default_factory=list)


def judge(memories: Memories, spoken: Sequence[Spoken]) -> Judged:
    judged, rate = Judged(), _local_judge(memories)
    by_message = [list(_pieces(message, rate)) for message in spoken]
    pieces, provider = [piece for each in by_message for piece in each], memories.chat.provider("judge")
    pairs_left = PAIRS_IN_A_REQUEST
    for start in range(0, len(pieces), PIECES_IN_A_CALL):
        earlier = pieces[max(0, start - PIECES_LOOKED_BACK) : start]
        batch = pieces[start : start + PIECES_IN_A_CALL]
        try:
            if provider:
                _by_provider(provider, memories, earlier, batch)
                continue
        except (Unavailable, BadReply) as failure:
            provider = None
            judged.notices.append(f"Judged by the local model: {str(failure).rstrip('.')}.")
        try:
            for index, piece in enumerate(batch):
                if piece.verdict.type.is_standing and pairs_left > 0:
                    pairs_left -= _find_change(memories, piece, [*earlier, *batch[:index]])
        except Unavailable as cause:
            pairs_left = 0
            judged.notices.append(
                f"Only a known subject could tell what is replaced, and all is a fact: {cause}."
            )
    for message, its_pieces in zip(spoken, by_message, strict=True):
        judged.messages.append(message.in_parts(_parts(its_pieces, judged.replaces)))
    return judged


def _local_judge(memories: Memories) -> Rate:
    try:
        return cache(ChatJudge(memories.chat.vault.session_model.fetch()).rate)
    except Unavailable:  # The search for changes meets it too, and says so.
        return lambda _text, _role: UNJUDGED


def _pieces(message: Spoken, rate: Rate) -> Iterator[Piece]:
    """They join back into the message, and each has words to cite."""
    texts = [""]
    for clause in clauses(message.text, lambda side: rate(side, message.role).type.is_standing):
        starts = [start for start, _ in split_span(clause, 0, len(clause))][1:]
        for text in (clause[a:b] for a, b in zip([0, *starts], [*starts, len(clause)], strict=True)):
            if verbatim_parts(text) and verbatim_parts(texts[-1]):
                texts.append(text)
            else:
                texts[-1] += text
    first_person = Role.USER if message.speaker == Role.SYSTEM else message.speaker  # An app quotes its user.
    for text in texts:
        subject = subject_of(text, first_person, message.listener)
        verdict = on_subject(rate(text, message.role), subject, message.role, first_person)
        yield Piece(new_id(IdKind.MEMORY), message.speaker, text, verdict)


def _parts(pieces: Sequence[Piece], replaces: dict[str, dict[str, bool]]) -> Iterator[Part]:
    for run in runs([piece.text for piece in pieces], [piece.verdict for piece in pieces]):
        members = [pieces[index] for index in run]
        leader = max(members, key=lambda piece: (bool(piece.verdict.subject), piece.verdict.importance))
        replaces[leader.id] = {old: sure for piece in members for old, sure in piece.replaces.items()}
        yield Part(**dict(leader.verdict), id=leader.id, text="".join(piece.text for piece in members))


def _known_near(memories: Memories, piece: Piece) -> Iterator[Piece]:
    on_its_subject = (
        memories.viewer.find(each.subject) for each in current_on(memories.chat, piece.verdict.subject)
    )
    for entry in (
        *filter(None, on_its_subject),
        *memories.nearest(piece.text, KNOWN_FOR_A_PIECE, standing=True),
    ):
        verdict = memories.chat.rating(entry.subject).verdict
        if verdict.type in (MemoryType.FACT, MemoryType.PREFERENCE) and memories.current.holds(
            entry.position
        ):
            yield Piece(entry.subject, entry.record.speaker or Role.SYSTEM, entry.record.text, verdict)


def _find_change(memories: Memories, piece: Piece, earlier: Sequence[Piece]) -> int:
    """Has the session model compare it with the speaker's nearest facts, and returns how many those were."""
    model = memories.chat.vault.session_model.fetch()
    near = {
        rival.id: rival
        for cosine, rival in _rivals(memories, piece, earlier)
        if cosine >= RIVAL_COSINE_MIN and words(rival.text) != words(piece.text)
    }
    rivals = list(near.values())[:NEAREST_COMPARED]
    pairs = [Pair(rival.text.strip(), piece.text.strip()) for rival in rivals]
    for rival, relation in zip(rivals, model.relations(pairs), strict=True):
        if is_sure(relation):
            piece.take_over_from(rival)
        elif is_likely(relation):
            piece.replaces[rival.id] = False
    return len(pairs)


def _rivals(memories: Memories, piece: Piece, earlier: Sequence[Piece]) -> list[tuple[float, Piece]]:
    """The speaker's facts that its subject does not settle, each with its cosine, the nearest first."""
    rivals = (
        (memories.cosine(piece.text, rival.text), rival)
        for rival in (*_known_near(memories, piece), *earlier)
        if rival.verdict.type.is_standing
        and (piece.speaker == rival.speaker or Role.SYSTEM in (piece.speaker, rival.speaker))
        and not (rival.verdict.subject and piece.verdict.subject)
    )
    return sorted(rivals, key=lambda pair: -pair[0])


def _by_provider(
    provider: MeteredProvider, memories: Memories, earlier: Sequence[Piece], batch: Sequence[Piece]
) -> None:
    telling = (piece for piece in batch if piece.verdict.type is not MemoryType.CHATTER)
    known = [*{fact.id: fact for piece in telling for fact in _known_near(memories, piece)}.values()]
    known += [piece for piece in earlier if piece.verdict.type.is_standing][-PIECES_IN_A_CALL:]
    prompt = judge_prompt([fact.said for fact in known], [piece.said for piece in batch])
    ratings = {rating.index: rating for rating in provider.generate(prompt, Ratings).value.ratings}
    numbered = [*known, *batch]
    indexes = range(len(known), len(numbered))
    if not ratings.keys() >= set(indexes):
        raise BadReply("the provider left a piece unrated")
    verdicts = [_verdict(ratings[index], provider) for index in indexes]
    for index, verdict in zip(indexes, verdicts, strict=True):
        numbered[index].verdict = verdict
        numbered[index].replaces = {
            numbered[each].id: True for each in ratings[index].replaces if 0 <= each < index
        }


def _verdict(rating: PieceRating, provider: MeteredProvider) -> Verdict:
    subject = " ".join("".join(filter(str.isprintable, rating.subject or "")).split())
    return Verdict(
        type=MemoryType(rating.type),
        importance=rating.importance,
        subject=subject or None,
        judge=f"{provider.version} {PROMPT_VERSION}",
    )
