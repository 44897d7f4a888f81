from collections.abc import Mapping, Sequence

from memvault.client.library.connection import Connection
from memvault.protocol.policy import (
    CONFIRM_CLOCK,
    SET_POLICY,
    SHOW_CLOCK,
    SHOW_POLICY,
    ClockReply,
    PolicyReply,
)


class Policies(Connection):
    def policy(self) -> PolicyReply:
        """Retention, classification and the pages' switches, as the ledger holds them."""
        return self._call(SHOW_POLICY)

    def set_policy(
        self,
        values: Mapping[str, str | float | bool] | None = None,
        *,
        rules: Sequence[Mapping[str, str]] = (),
        lift: Sequence[str] = (),
    ) -> PolicyReply:
        """`values` and `rules` are written as the settings are. `lift` removes the rules for these paths."""
        as_text = {name: str(value) for name, value in (values or {}).items()}  # JSON has no `inf`.
        return self._call(SET_POLICY, values=as_text, rules=rules, lift=lift)

    def clock(self, *, confirm: bool = False) -> ClockReply:
        """The vault's clock, and any doubt about it. `confirm` says that it is right."""
        return self._call(CONFIRM_CLOCK if confirm else SHOW_CLOCK)
