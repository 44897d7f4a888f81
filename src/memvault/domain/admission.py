"""What is known about a candidate, and what may become of it. `core.memory.admission` decides."""

from enum import StrEnum

from pydantic import Field

from memvault.domain.value import Value


class Mismatch(StrEnum):
    """A way in which a claim departs from its evidence, by a rule and not by a model."""

    QUOTE = "quote"
    NUMBER = "number"
    NAME = "name"
    NEGATION = "negation"
    HEDGE = "hedge"
    QUESTION = "question"
    SPEAKER = "speaker"
    SUPERSEDED = "superseded"
    SUBJECT = "subject"
    VALUE = "value"

    @property
    def repair(self) -> str:
        """For whoever proposed the claim: what is wrong, and what to do."""
        return f"The {self} check failed: {_REPAIRS[self]}"


SUPPORTED_MIN = 0.7
UNCERTAIN_MIN = 0.6


_REPAIRS = {
    Mismatch.QUOTE: "the passage does not hold the quote. Copy it exactly.",
    Mismatch.NUMBER: "a number, unit or day is not the one that was given. Use only those that were.",
    Mismatch.NAME: "a name is not one that was given. Spell it as it was, or leave it out.",
    Mismatch.NEGATION: "one side denies what the other asserts. Keep the denial where it stood.",
    Mismatch.HEDGE: "it was only supposed, wished or asked. Keep that doubt, or wait until it is settled.",
    Mismatch.QUESTION: "it was asked, not stated. Wait for the answer.",
    Mismatch.SPEAKER: "it is of or by someone else. Say whose it is.",
    Mismatch.SUPERSEDED: "that value was left behind or turned down. Give the one that holds now.",
    Mismatch.SUBJECT: "the statement is not about that subject. Name the right one, or send the text alone.",
    Mismatch.VALUE: "the statement does not give that value. Make them agree, or send the text alone.",
}


class Outcome(StrEnum):
    """What becomes of a candidate."""

    AUTO_ACTIVATE = "auto_activate"
    ACTIVATE_TTL = "activate_ttl"
    QUARANTINE = "quarantine"
    DISCARD = "discard"


class Reason(StrEnum):
    """Why it was admitted, held or discarded."""

    SUPPORTED = "supported"
    TEMPORARY = "temporary"
    UNSUPPORTED = "unsupported"
    UNCERTAIN = "uncertain"
    RESTRICTED = "restricted"
    LEGAL = "legal"
    MEDICAL = "medical"
    FINANCIAL = "financial"
    CONFLICT = "conflict"
    PERMISSION_RISK = "permission_risk"
    INSTRUCTS_AGENT = "instructs_agent"
    SELF_ATTESTED = "self_attested"
    NEW_TYPE = "new_type"
    MANUAL = "manual"
    EDITED_ON_BOTH_SIDES = "edited_on_both_sides"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Reason.SUPPORTED: "Its evidence supports it.",
    Reason.TEMPORARY: "It holds only for a while, so it expires unless it is confirmed again.",
    Reason.UNSUPPORTED: "Its evidence does not say this.",
    Reason.UNCERTAIN: "The verifier could not tell whether its evidence says this.",
    Reason.RESTRICTED: "It comes from a restricted source.",
    Reason.LEGAL: "It concerns a legal matter.",
    Reason.MEDICAL: "It concerns someone's health.",
    Reason.FINANCIAL: "It concerns private finances.",
    Reason.CONFLICT: "It contradicts a claim from a more reliable source.",
    Reason.PERMISSION_RISK: "It would grant or widen access.",
    Reason.INSTRUCTS_AGENT: "Its text gives orders to the agent that reads it.",
    Reason.SELF_ATTESTED: "Its only evidence is the word of the agent that proposed it.",
    Reason.NEW_TYPE: "It is of a type that this workspace has not accepted yet.",
    Reason.MANUAL: "Admission is set to manual, so every candidate waits for you.",
    Reason.EDITED_ON_BOTH_SIDES: "You edited it on its page, and it changed in the vault too.",
}


class Verification(Value):
    """A verifier's judgement of a claim against its evidence."""

    support: float = Field(ge=0, le=1)
    """How surely the evidence entails the claim."""
    verifier: str
    """The model and the rules that judged it, with their versions."""
    mismatches: tuple[Mismatch, ...] = ()
    """Any of these makes the claim unsupported, whatever its score."""
    risks: tuple[Reason, ...] = ()


class Signals(Value):
    """What the policy decides by. The extractor's confidence is left out: no model admits its own work."""

    verification: Verification
    restricted: bool = False
    conflict: bool = False
    self_attested: bool = False
    new_type: bool = False
    temporary: bool = False
    manual: bool = False
