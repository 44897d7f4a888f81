"""World state and narrative time, as the provider rewrites them after a turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from memvault.app.conversations.chat import Chat
from memvault.app.conversations.judging import Spoken
from memvault.domain.conversation import NarrativeTime, WorldState
from memvault.domain.entry import Entry
from memvault.domain.errors import Unavailable
from memvault.models.conversing import PROMPT_VERSION, Said, Story, story_prompt
from memvault.models.providers.base import BadReply
from memvault.store.ledger import Write

MESSAGES_READ = 20
MESSAGE_CHARS_READ = 4_000


@dataclass(frozen=True)
class Retelling:
    story: Story
    writer: str
    last_state: Entry[WorldState] | None
    last_time: NarrativeTime | None

    def record(self, chat: Chat, write: Write, snapshot_id: str) -> None:
        """What was set while the provider was writing is newer than what it read, and stays."""
        if chat.world_state() == self.last_state:
            state = WorldState(world=self.story.world, writer=self.writer)
            write.append(snapshot_id, state, workspace=chat.workspace)
        progress = chat.progress()
        if progress.time == self.last_time:
            time = progress.time.followed_by(self.story.time) if progress.time else self.story.time
            write.append(chat.id, progress.but(time=time), workspace=chat.workspace)


def retell(chat: Chat, spoken: Sequence[Spoken], notices: list[str]) -> Retelling | None:
    provider = chat.provider("story") if chat.entry.record.follows_story else None
    if provider is None:
        return None
    state, time = chat.world_state(), chat.progress().time
    said = [
        Said(speaker=each.speaker, text=each.text[-MESSAGE_CHARS_READ:]) for each in spoken[-MESSAGES_READ:]
    ]
    try:
        story = provider.generate(
            story_prompt(state.record.world if state else None, time, said), Story
        ).value
        if state and state.record.world.place and not story.world.place:
            raise BadReply("the provider's world has no place")
    except (Unavailable, BadReply) as failure:
        notices.append(f"World state and narrative time are as they were: {str(failure).rstrip('.')}.")
        return None
    return Retelling(story, f"{provider.version} {PROMPT_VERSION}", state, time)
