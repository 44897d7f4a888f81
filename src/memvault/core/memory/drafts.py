"""Making a claim out of words that come from outside: from the owner, an agent or a model."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints, model_validator

from memvault.domain.claim import Claim, Relation, cited_snapshot
from memvault.domain.classification import Reliability
from memvault.domain.entry import Entry
from memvault.domain.fields import MASKED, NOT_BLANK, WELL_FORMED, Name, ValueText
from memvault.domain.memory import Evidence, Memory, verbatim_parts
from memvault.domain.names import CORE_TYPES, SENTENCE_KEYS
from memvault.domain.reading import PASSAGE_CHARS_MAX
from memvault.domain.source import Source, SourceKind
from memvault.domain.value import Value
from memvault.text.secrets.finding import MASK, find_secrets

Statement = Annotated[str, StringConstraints(max_length=PASSAGE_CHARS_MAX), WELL_FORMED, NOT_BLANK, MASKED]
MaskedName = Annotated[Name, MASKED]


class DraftRelation(Value):
    """A relation between two entities, as a draft states it."""

    subject: MaskedName
    predicate: MaskedName
    object: Annotated[ValueText, MASKED]


class ClaimDraft(Value):
    """The words of a claim, checked and masked, before it has evidence or a time."""

    statement: Statement
    subject: MaskedName
    key: MaskedName
    value: Annotated[ValueText, MASKED]
    type: Name = CORE_TYPES[0]
    entities: tuple[MaskedName, ...] = Field((), max_length=50)
    relations: tuple[DraftRelation, ...] = Field((), max_length=50)
    uncertainty: Annotated[str, StringConstraints(max_length=500), WELL_FORMED, MASKED] | None = None

    @model_validator(mode="after")
    def _holds_no_secret(self) -> "ClaimDraft":
        if self.value == MASK or (MASK not in self.value and _is_a_secret(self.key, self.value)):
            raise ValueError(
                "value: it is a secret, and secrets are never remembered. Name where it is kept instead"
            )
        return self

    def as_claim(
        self, evidence: tuple[Evidence, ...], source: Source, valid_from: datetime, now: datetime
    ) -> Claim:
        return Claim(
            text=self.statement,
            subject=self.subject,
            key=self.key,
            value=self.value,
            type=self.type,
            entities=self.entities,
            relations=tuple(Relation(**dict(relation)) for relation in self.relations),
            uncertainty=self.uncertainty or None,
            evidence=evidence,
            reliability=source.reliability,
            valid_from=valid_from,
            learned_at=now,
        )


def _is_a_secret(key: str, value: str) -> bool:
    """Only if the key ends in a secret's name: a token's lifetime is none, nor is a rule for passwords."""
    name = re.sub(r"[\s.-]+", "_", key)
    is_plain = re.fullmatch(r"[\w ,]+", value) is not None
    return bool(find_secrets(f'{name}="{value}"') and (not is_plain or find_secrets(f"{name}: {value}")))


def sentence_draft(text: str, claim_type: str) -> ClaimDraft:
    """A statement that names no subject and key is kept whole, beside the others of its type."""
    key = f"stated_{claim_type}"
    about = {"subject": "project", "key": key if key in SENTENCE_KEYS else "stated_fact"}
    return ClaimDraft(statement=text.strip(), value=text.strip(), type=claim_type, **about)


def claim_from_passage(
    draft: ClaimDraft, passage: Entry[Memory], source: Source, quote: str, valid_from: datetime, now: datetime
) -> Claim:
    record = passage.record
    claim = draft.as_claim((evidence_from(passage, source, quote),), source, valid_from, now)
    by_agent = source.kind is SourceKind.SESSION and record.speaker == "assistant"
    return claim.but(
        reliability=Reliability.INFERENCE if by_agent else claim.reliability,
        speaker=record.speaker,
        session=record.session,
        said_at=record.said_at,
    )


def evidence_from(passage: Entry[Memory], source: Source, quote: str) -> Evidence:
    """A part of a passage, as a claim cites it."""
    place = passage.record.evidence[0]
    snapshot = cited_snapshot(passage.record, place, source)
    return place.model_copy(update={"snapshot": snapshot, "excerpt": quote, "passage": passage.subject})


def find_quote(quote: str, masked_text: str) -> str | None:
    """The slice of the text that `quote` copies. Only white space may differ, since models rewrap lines."""
    match = re.search(r"\s+".join(map(re.escape, quote.split())), masked_text)
    parts = verbatim_parts(match[0]) if match else []
    whole = verbatim_parts(masked_text)
    # A quote that starts or ends inside a mask would cite words that the source does not hold.
    return (
        match[0] if match and parts and all(any(part in piece for piece in whole) for part in parts) else None
    )
