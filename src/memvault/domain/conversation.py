"""A conversation of a chat app: its persona, its story's world and time, and how its memories are rated."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import AwareDatetime, BeforeValidator, Field, StringConstraints

from memvault.domain.entry import Record
from memvault.domain.fields import WELL_FORMED, Moment, Name
from memvault.domain.value import Value
from memvault.text.secrets.finding import mask_secrets

MESSAGE_CHARS_MAX = 32_000
MESSAGES_MAX = 200
"""In one request."""

_MASKED_FIRST = BeforeValidator(lambda text: mask_secrets(text) if isinstance(text, str) else text)
"""A mask can be longer than its secret, and what is stored must pass the limit again when it is read."""
Label = Annotated[Name, _MASKED_FIRST]
Phrase = Annotated[str, StringConstraints(max_length=300), _MASKED_FIRST, WELL_FORMED]
Prose = Annotated[str, StringConstraints(max_length=4_000), _MASKED_FIRST, WELL_FORMED]
Importance = Annotated[float, Field(ge=0, le=1)]
Day = Annotated[int, Field(ge=1, le=10**9)]


class Role(StrEnum):
    """Who wrote a message."""

    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    """The app itself."""


class Persona(Value):
    """Whom the assistant plays."""

    name: Label
    description: Prose = ""
    traits: tuple[Phrase, ...] = Field((), max_length=30)
    backstory: Prose = ""
    boundaries: tuple[Phrase, ...] = Field((), max_length=30)


class Character(Value):
    """Someone who is present in a story."""

    name: Label
    position: Phrase = ""
    physical_state: Phrase = ""


class World(Value):
    """Where a story stands: its place, its action and its characters."""

    place: Phrase = ""
    ongoing_action: Phrase = ""
    characters: tuple[Character, ...] = Field((), max_length=12)
    last_action_possible: bool = True


class TimeOfDay(StrEnum):
    """A part of a story's day."""

    DAWN = "dawn"
    MORNING = "morning"
    NOON = "noon"
    AFTERNOON = "afternoon"
    EVENING = "evening"
    NIGHT = "night"


class NarrativeTime(Value):
    """The day and the time within a story."""

    day: Day = 1
    time_of_day: TimeOfDay = TimeOfDay.MORNING

    def followed_by(self, told: Self) -> Self:
        """What to believe of a model's reading. It may forget to count a night, and cannot go back a day."""
        if told.day < self.day:
            return self
        was_late = self.time_of_day in (TimeOfDay.EVENING, TimeOfDay.NIGHT)
        if told.day == self.day and was_late and told.time_of_day in (TimeOfDay.DAWN, TimeOfDay.MORNING):
            return told.model_copy(update={"day": self.day + 1})
        return told


class MemoryType(StrEnum):
    """What a part of a message is, which decides how long it lasts."""

    FACT = "fact"
    PREFERENCE = "preference"
    EVENT = "event"
    CHATTER = "chatter"
    KNOWLEDGE = "knowledge"
    """Consolidated from events, which it cites."""

    @property
    def is_standing(self) -> bool:
        return self not in (MemoryType.EVENT, MemoryType.CHATTER)


class Verdict(Value):
    """What a memory of a conversation was judged to be."""

    type: MemoryType
    importance: Importance
    subject: Label | None = None
    """What has one value at a time, such as `user: home`."""
    judge: Name
    """The version of the rules or of the provider, or `app`."""


class Part(Verdict):
    """A slice of a message that is one memory. Joined, the parts are the message."""

    id: Name
    text: Annotated[str, StringConstraints(max_length=MESSAGE_CHARS_MAX), WELL_FORMED]
    valid_to: AwareDatetime | None = None
    superseded_by: Name | None = None


class JudgedMessage(Value):
    """A message, cut into parts that have their verdicts."""

    role: Role
    speaker: Label
    time: Moment
    parts: tuple[Part, ...] = Field(min_length=1)

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


class Conversation(Record):
    """One chat. Its subject is the source that holds its messages, in a workspace that holds nothing else."""

    entry_kind = "conversation"

    name: str
    creator: str
    created_at: AwareDatetime
    persona: Persona | None = None
    follows_story: bool = True
    """Whether the provider rewrites world state and narrative time."""


class Progress(Record):
    """What changes at every turn, and holds no words."""

    entry_kind = "progress"

    messages: int = 0
    time: NarrativeTime | None = None


class WorldState(Record):
    """A story's world at one turn. A provider's is under the turn's snapshot, and is purged with it."""

    entry_kind = "world_state"

    world: World
    writer: str


class Rating(Record):
    """A memory's verdict.

    Its subject is the memory. Its parent stands for the verdict's subject, or is what superseded it.
    """

    entry_kind = "rating"

    verdict: Verdict
    role: Role
    message: int
    """The message's number, from 1."""
    margins: tuple[str, str] = ("", "")
    """The white space around the memory in its message."""
    superseded_by: str | None = None


UNRATED = Rating(
    verdict=Verdict(type=MemoryType.FACT, importance=0.9, judge="owner"), role=Role.SYSTEM, message=0
)
"""For what the owner puts in a conversation's workspace in other ways, such as a correction."""


def own_workspace(source_id: str) -> str:
    """It tells nothing, since a workspace's name shows in places that a purge does not reach."""
    return f"conversation-{source_id.partition('_')[2]}"
