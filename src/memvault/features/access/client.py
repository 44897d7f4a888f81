from collections.abc import Sequence

from memvault.client.connection import Connection
from memvault.core.memory.api import STAGE_TYPE, TYPES, TypesReply
from memvault.core.sources.api import CLASSIFY, ClassifyReply
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.freshness import Use
from memvault.domain.names import TypeStage
from memvault.features.access import api as governing


class Governing(Connection):
    def classify(
        self,
        pattern: str,
        *,
        sensitivity: Sensitivity | str | None = None,
        domain: Domain | str | None = None,
        reliability: Reliability | str | None = None,
    ) -> ClassifyReply:
        """Set these for a source, or for every one under a folder or pattern of labels. Imports keep them."""
        return self._call(
            CLASSIFY,
            pattern=pattern,
            classes={"sensitivity": sensitivity, "domain": domain, "reliability": reliability},
        )

    def readers(self, id: str) -> governing.ReadersReply:
        """Who was served a memory, and when."""
        return self._call(governing.READERS, id=id)

    def list_types(self) -> TypesReply:
        """The types of claim, each with its stage."""
        return self._call(TYPES)

    def stage_type(self, type: str, stage: TypeStage | str) -> TypesReply:
        """Make a type experimental, stable or deprecated."""
        return self._call(STAGE_TYPE, type=type, stage=stage)

    def request_action(
        self,
        content: str,
        *,
        use: Use | str | None = None,
        memories: Sequence[str] = (),
        idempotency_key: str | None = None,
    ) -> governing.ActionView:
        """Ask the owner's leave to send or do exactly `content`."""
        return self._call(
            governing.REQUEST_ACTION,
            content=content,
            use=use,
            memories=memories,
            idempotency_key=idempotency_key,
        )

    def list_actions(self) -> governing.ActionsReply:
        """The caller's own actions; for the owner, all."""
        return self._call(governing.LIST_ACTIONS)

    def confirm_action(self, id: str, sha256: str) -> governing.ActionView:
        """`sha256` is that of the content which the owner read."""
        return self._call(governing.DECIDE_ACTION, id=id, sha256=sha256)

    def decline_action(self, id: str) -> governing.ActionView:
        """This also takes back a confirmation that has not been used."""
        return self._call(governing.DECIDE_ACTION, id=id)

    def redeem_action(self, id: str, content: str) -> governing.ActionView:
        """Call just before acting. It succeeds once, for that content, while its memories are fresh."""
        return self._call(governing.REDEEM_ACTION, id=id, content=content)
