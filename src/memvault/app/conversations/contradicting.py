"""Finding a change that no word announces, by asking the local entailment model."""

from contextlib import suppress

from memvault.app.vault import OpenVault
from memvault.domain.conversing.rating import is_about_oneself, may_exclude
from memvault.domain.errors import TooLarge, Unavailable

COSINE_MIN = 0.45
RIVALS_MAX = 2
CONTRADICTION_MIN = 0.9
STATEMENT_CHARS_MAX = 300
PAIRS_IN_A_REQUEST = 200


class Contradictions:
    """For one request, whose time it bounds."""

    def __init__(self, vault: OpenVault) -> None:
        self._entailer, self._pairs_left = vault.entailer, PAIRS_IN_A_REQUEST
        self.version = ""

    @staticmethod
    def can_read(text: str) -> bool:
        """The model takes two texts to be about one person, which is safe only of the speaker."""
        return len(text) <= STATEMENT_CHARS_MAX and is_about_oneself(text)

    def exclude_each_other(self, old: str, new: str) -> bool:
        """One way round is not enough: that way, it finds "I quit chess" to contradict "I play bridge"."""
        if old == new or not (self._pairs_left and may_exclude(old, new)):
            return False
        self._pairs_left -= 1
        with suppress(Unavailable, TooLarge):
            model = self._entailer.get()  # A message never waits for a download.
            self.version = model.version
            return all(model.contradiction(a, b) >= CONTRADICTION_MIN for a, b in ((new, old), (old, new)))
        return False
