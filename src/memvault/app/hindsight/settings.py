from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from memvault.domain.local_paths import LocalPath
from memvault.domain.value import Value

OWN_HOSTS = ("localhost", "hindsight")
"""The second is the service's name in the stack."""


class HindsightSettings(Value):
    url: str | None = None
    """Hindsight's API, on loopback or in the stack. Left out, nothing is sent."""
    api_key_file: LocalPath | None = None
    """Holds the key that Hindsight asks for."""
    deadline_seconds: float = Field(8, gt=0, le=120)
    """How long a `deep` recall waits for it."""
    budget_share: float = Field(0.5, gt=0, le=1)
    """The most that it may spend of `provider.daily_tokens`."""

    @field_validator("url")
    @classmethod
    def _is_near(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        has_extras = "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or has_extras:
            raise ValueError("write it like http://127.0.0.1:8888")
        if parts.hostname not in OWN_HOSTS and not _is_loopback(parts.hostname):
            raise ValueError("memory goes only to a Hindsight on loopback, or to the stack's `hindsight`")
        return f"{parts.scheme}://{parts.netloc}"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False
