"""The policy in the ledger: one record, outside any workspace."""

import secrets
from collections.abc import Callable, Sequence

from memvault.domain.entry import IdKind
from memvault.domain.policy import STRICTEST, FolderRule, HeldPolicy
from memvault.domain.recovery import WAY_OUT, Restoration
from memvault.errors import Damaged
from memvault.store.ledger import Write
from memvault.store.store import Store


class Policies:
    """Reads and revises the policy. While damage hides it, the strictest holds."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def _subject(self) -> str:
        return self._store.id_for(IdKind.POLICY)  # Loading an export changes it.

    def held(self) -> HeldPolicy:
        entry = self._store.ledger.latest(HeldPolicy, self._subject)
        if entry is None and self._store.ledger.is_withheld_alone(HeldPolicy, self._subject):
            return HeldPolicy(policy=STRICTEST)
        return entry.record if entry else HeldPolicy()

    def revise(
        self,
        change: Callable[[HeldPolicy], HeldPolicy],
        on_new_rules: Callable[[Write, Sequence[FolderRule]], None] | None = None,
    ) -> None:
        """`on_new_rules` adds to the same write. With nothing to change, it takes no write lock."""
        if change(held := self.held()) != held:
            if self._store.ledger.is_withheld(HeldPolicy, self._subject):
                raise Damaged(f"The vault's policy is damaged, and cannot be changed. {WAY_OUT}")
            with self._store.ledger.writing("policy", secrets.token_hex(16)) as write:
                revised = change(held := self.held())
                write.append(self._subject, revised)
                if on_new_rules and revised.policy.rules != held.policy.rules:
                    on_new_rules(write, revised.policy.rules)

    def home_mark(self) -> str:
        """It is another after a restore, and in a copy."""
        store = self._store
        folder, restored = store.directory.resolve(), store.outline.hash_of_last([Restoration])
        return store.id_for(IdKind.POLICY, folder.as_uri(), str(folder.stat().st_ino), restored.hex())
