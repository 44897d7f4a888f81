"""What conversations register."""

from memvault.core.vault.purge_rules import PurgeRules, Reached
from memvault.core.vault.registry import Feature
from memvault.domain.conversation import Conversation, Progress, Rating, WorldState


class Conversations(Feature):
    """Its records go with the conversation, the message or the memory that they are about."""

    def purge_rules(self) -> PurgeRules:
        return dict.fromkeys((Conversation, Progress, WorldState, Rating), Reached.WITH_ITS_SUBJECT)


FEATURE = Conversations()
