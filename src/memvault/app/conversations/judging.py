"""The judge: the provider while it can be had, else local rules. It labels words, and never changes them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memvault.app.conversations.contradicting import COSINE_MIN, RIVALS_MAX, Contradictions
from memvault.app.conversations.reading import Memories
from memvault.app.conversations.transcript import current_on
from memvault.app.provider import MeteredProvider
from memvault.domain.conversation import JudgedMessage, MemoryType, Part, Role, Verdict
from memvault.domain.conversing.cutting import clauses, runs
from memvault.domain.conversing.rating import RULES_VERSION, Change, change_told, rate, share_a_topic
from memvault.domain.errors import Unavailable
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import verbatim_parts
from memvault.models.conversing import PROMPT_VERSION, PieceRating, Ratings, Said, judge_prompt
from memvault.models.providers.base import BadReply
from memvault.readers.splitting import split_span

PIECES_IN_A_CALL = 40
PIECES_LOOKED_BACK = 400
"""Within one request, whose pieces are not in the index yet."""
KNOWN_FOR_A_PIECE = 8
CHANGED_COSINE_MIN = {Change.STATED: 0.42, Change.HINTED: 0.62}


@dataclass(frozen=True)
class Spoken:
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
    replaces: list[str] = field(default_factory=list)

    @property
    def said(self) -> Said:
        return Said(speaker=self.speaker, text=self.text.strip(), subject=self.verdict.subject)

    def take_over_from(self, old: "Piece") -> None:
        """With its subject and importance, which the words that tell of a change often leave out."""
        self.replaces.append(old.id)
        importance = max(self.verdict.importance, old.verdict.importance)
        subject = self.verdict.subject or old.verdict.subject
        self.verdict = self.verdict.model_copy(update={"subject": subject, "importance": importance})


@dataclass
class Judged:
    messages: list[JudgedMessage] = field(default_factory=list)
    replaces: dict[str, list[str]] = field(default_factory=dict)
    """By a part's id, the memories that it makes untrue, besides those on its subject."""
    notices: list[str] = field(default_factory=list)


def judge(memories: Memories, spoken: Sequence[Spoken]) -> Judged:
    judged, by_message = Judged(), [list(_pieces(message)) for message in spoken]
    pieces, provider = [piece for each in by_message for piece in each], memories.chat.provider("judge")
    contradictions = Contradictions(memories.chat.vault)
    for start in range(0, len(pieces), PIECES_IN_A_CALL):
        earlier = pieces[max(0, start - PIECES_LOOKED_BACK) : start]
        batch = pieces[start : start + PIECES_IN_A_CALL]
        try:
            if provider:
                _by_provider(provider, memories, earlier, batch)
                continue
        except (Unavailable, BadReply) as failure:
            provider = None
            judged.notices.append(f"Judged by local rules: {str(failure).rstrip('.')}.")
        for index, piece in enumerate(batch):
            _find_change(memories, contradictions, piece, [*earlier, *batch[:index]])
    for message, its_pieces in zip(spoken, by_message, strict=True):
        judged.messages.append(message.in_parts(_parts(its_pieces, judged.replaces)))
    return judged


def _pieces(message: Spoken) -> Iterator[Piece]:
    """They join back into the message, and each has words to cite."""
    texts = [""]
    for clause in clauses(message.text):
        starts = [start for start, _ in split_span(clause, 0, len(clause))][1:]
        for text in (clause[a:b] for a, b in zip([0, *starts], [*starts, len(clause)], strict=True)):
            if verbatim_parts(text) and verbatim_parts(texts[-1]):
                texts.append(text)
            else:
                texts[-1] += text
    first_person = Role.USER if message.speaker == Role.SYSTEM else message.speaker  # An app quotes its user.
    for text in texts:
        verdict = rate(text, message.role, first_person, message.listener)
        yield Piece(new_id(IdKind.MEMORY), message.speaker, text, verdict)


def _parts(pieces: Sequence[Piece], replaces: dict[str, list[str]]) -> Iterator[Part]:
    for run in runs([piece.text for piece in pieces], [piece.verdict for piece in pieces]):
        members = [pieces[index] for index in run]
        leader = max(members, key=lambda piece: (bool(piece.verdict.subject), piece.verdict.importance))
        replaces[leader.id] = [replaced for piece in members for replaced in piece.replaces]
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


def _find_change(
    memories: Memories, contradictions: Contradictions, piece: Piece, earlier: Sequence[Piece]
) -> None:
    """A statement replaces the speaker's near fact if it tells of a change, or if both cannot be true."""
    change, is_readable = change_told(piece.text), contradictions.can_read(piece.text)
    if not (piece.verdict.type.is_standing and (change or is_readable)):
        return
    rivals = _rivals(memories, piece, earlier)
    if change:
        near = (rival for cosine, rival in rivals if cosine >= CHANGED_COSINE_MIN[change])
        if changed := next((rival for rival in near if share_a_topic(piece.text, rival.text)), None):
            piece.take_over_from(changed)
            return
    readable = [r for cosine, r in rivals if cosine >= COSINE_MIN and contradictions.can_read(r.text)]
    for rival in readable[:RIVALS_MAX] if is_readable else ():
        if contradictions.exclude_each_other(rival.text.strip(), piece.text.strip()):
            piece.take_over_from(rival)
            judge = f"{RULES_VERSION} {contradictions.version}"
            piece.verdict = piece.verdict.model_copy(update={"judge": judge})
            return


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
        numbered[index].replaces = [
            numbered[each].id for each in ratings[index].replaces if 0 <= each < index
        ]


def _verdict(rating: PieceRating, provider: MeteredProvider) -> Verdict:
    subject = " ".join("".join(filter(str.isprintable, rating.subject or "")).split())
    return Verdict(
        type=MemoryType(rating.type),
        importance=rating.importance,
        subject=subject or None,
        judge=f"{provider.version} {PROMPT_VERSION}",
    )
