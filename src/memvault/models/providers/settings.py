"""The owner's choice of provider. Every command imports this."""

from enum import StrEnum
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, SecretStr, field_validator, model_validator

from memvault.domain.fields import LocalPath
from memvault.domain.value import Value


class ProviderKind(StrEnum):
    """The ways to reach a generative model."""

    NONE = "none"
    CODEX = "codex"
    OPENAI = "openai"
    ANTHROPIC = "anthropic"
    CLAUDE_CLI = "claude_cli"


class ProviderSettings(Value):
    """Which generative model is used, and within what limits."""

    kind: ProviderKind = ProviderKind.NONE
    """Who extracts claims. With `none`, no text is sent anywhere."""
    model: str | None = None
    """Required for `openai` and `anthropic`. For `codex` it defaults to `gpt-5.6-luna`."""
    reasoning: str | None = Field(None, pattern=r"^[a-z]+$")
    """Reasoning effort, such as `low`. It defaults to `high` for `codex`, else to the model's own."""
    url: str | None = None
    """The base URL for `openai` or `anthropic`. It defaults to the vendor's."""
    api_key: SecretStr | None = None
    """For `openai` or `anthropic`. A local server needs none."""
    api_key_file: LocalPath | None = None
    """A file that holds it, where `api_key` is not set."""
    program: str | None = None
    """The path of the `codex` or `claude` program, if it is not on the PATH."""
    timeout_seconds: float = Field(300, gt=0, le=86_400)
    """Time allowed for one call."""
    reply_tokens: PositiveInt = 16_000
    """Most that `openai` or `anthropic` may generate in one call, reasoning included."""
    daily_tokens: PositiveInt = 1_000_000
    """Most tokens to spend in a UTC day."""
    may_see_restricted: bool = False
    """Whether restricted text may be sent to the provider."""

    @property
    def destination(self) -> str | None:
        """Where text goes."""
        chosen = (self.kind, self.model, self.url)
        return None if self.kind is ProviderKind.NONE else " ".join(filter(None, chosen))

    @field_validator("url")
    @classmethod
    def _is_a_base_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write it like http://127.0.0.1:11434/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("it takes no login and no query; a key goes in `provider.api_key`")
        return url.rstrip("/")

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, secret: SecretStr | None) -> SecretStr | None:
        key = secret.get_secret_value().strip() if secret else ""
        if not (key.isascii() and key.isprintable()):
            raise ValueError("it holds characters that no key has")
        return SecretStr(key) if key else None

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind in (ProviderKind.OPENAI, ProviderKind.ANTHROPIC) and not self.model:
            raise ValueError(f"`{self.kind}` needs `provider.model`")
        if self.kind in (ProviderKind.CODEX, ProviderKind.CLAUDE_CLI) and self.url:
            # Ignoring it would send the text to the vendor, while the owner believes that it stays local.
            raise ValueError(f"`{self.kind}` goes where its login leads, and takes no `provider.url`")
        return self
