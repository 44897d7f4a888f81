from pydantic import Field

from memvault.domain.local_paths import LocalPath
from memvault.domain.value import Value


class GraphSettings(Value):
    url: str | None = None
    """Where `graphd` is. Without it, the graph is walked in this process."""
    token_file: LocalPath | None = None
    """Holds the token that `graphd` asks for."""
    timeout_seconds: float = Field(2, gt=0, le=60)
    """How long a query waits for `graphd`, before it is answered in this process."""
