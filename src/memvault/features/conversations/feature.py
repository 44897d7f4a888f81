"""What conversations register."""

from memvault.core.vault.registry import Feature, PurgeRules, Reached
from memvault.domain.conversation import Conversation, Progress, Rating, WorldState


class ConversationsFeature(Feature):
    """What a purge takes: each record goes with the conversation, message or memory that it is about."""

    def purge_rules(self) -> PurgeRules:
        return dict.fromkeys((Conversation, Progress, WorldState, Rating), Reached.WITH_ITS_SUBJECT)


FEATURE = ConversationsFeature()
