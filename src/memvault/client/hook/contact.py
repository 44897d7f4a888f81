"""What a client owes a vault when in touch with it: check its history, and let go of what it forgot."""

from collections.abc import Callable

from memvault.client.hook.briefs import destroy_briefs, destroy_outdated_briefs
from memvault.client.hook.checking import Document
from memvault.client.hook.keeping import Kept
from memvault.client.hook.witness import Seen, Witness, after_seeing
from memvault.domain.statements import Era, vault_mark

Post = Callable[[str, Document], Document]

CHECKPOINT_PATH, FATES_PATH = "/v1/checkpoint", "/v1/capture/fates"


class Contact:
    """Errors of `post` pass through. Each step counts the kept events that it put back in line."""

    def __init__(self, home: str, url: str, post: Post) -> None:
        self._home, self._post = home, post
        self._kept = Kept(home)
        self.witness = Witness(home, url)

    def follow(self, era: Era, deadline: float | None = None) -> int:
        """After any reply that names its era. It asks nothing of the server, unless the era is new."""
        destroy_outdated_briefs(self._home, era)
        is_behind = self._kept.is_behind(era, is_trusted=not self.witness.seen().alarm)
        return self.check(deadline) if is_behind else 0

    def check(self, deadline: float | None = None) -> int:
        return self._check_against(self.witness.seen(), deadline)

    def accept(self) -> int:
        """Trust the vault as it is now. Call after a check, which leaves every kept event in doubt."""
        before = self.witness.seen().checkpoint
        missing = self._check_against(Seen(), None)
        now = self.witness.seen().checkpoint
        if before and now and before["public_key"] != now["public_key"]:
            # No purge of the earlier vault could reach these again, and they are not for this one.
            self._kept.discard(vault_mark(before["public_key"]))
            destroy_briefs(self._home, vault_mark(before["public_key"]))
        return missing

    def _check_against(self, seen: Seen, deadline: float | None) -> int:
        since_size = seen.checkpoint["size"] if seen.checkpoint else 0
        reply = self._post(CHECKPOINT_PATH, {"since_size": since_size})
        era = Era.of(reply["era"])
        destroy_outdated_briefs(self._home, era)
        seen = after_seeing(seen, reply)
        self.witness.save(seen)
        return review_kept(self._home, era, self._post, deadline, is_trusted=not seen.alarm)


def review_kept(home: str, era: Era, post: Post, deadline: float | None, *, is_trusted: bool) -> int:
    def ask(events: list[dict[str, str]]) -> list[str]:
        return list(post(FATES_PATH, {"events": events})["fates"])

    return Kept(home).review(era, ask, deadline, is_trusted=is_trusted)
