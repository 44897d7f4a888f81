"""Settings: `MEMVAULT_*` variables first, then `config.toml` in the home. Read at entry points only."""

import os
import tomllib
from datetime import timedelta
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_cache_path
from pydantic import Field, PrivateAttr, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from memvault.core.vault.saved_server import load_saved_server
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.fields import LocalPath, describe_problems, local_path
from memvault.domain.policy import NAMES, FolderRule, PageSwitches, Retention
from memvault.domain.query import HalfLife
from memvault.domain.reading import ReadLimits
from memvault.domain.value import Value
from memvault.errors import InvalidInput, Unreadable
from memvault.models.providers.settings import ProviderSettings

OWN_HOSTS = ("localhost", "hindsight")
"""The second is the service's name in the stack."""

BEATS_PER_LEASE = 6

DEFAULT_HOME = "~/.memvault"
CONFIG_NAME = "config.toml"
_FOLDER_SETTINGS = ("model_cache", "embedder")


class GraphSettings(Value):
    """The table `graph`."""

    url: str | None = None
    """Where `graphd` is. Without it, the graph is walked in this process."""
    token_file: LocalPath | None = None
    """Holds the token that `graphd` asks for."""
    timeout_seconds: float = Field(2, gt=0, le=60)
    """How long a query waits for `graphd`, before it is answered in this process."""


class HindsightSettings(Value):
    """The table `hindsight`."""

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


class WorkerSettings(Value):
    """The table `workers`."""

    broker_url: str | None = None
    """The Redis through which a server wakes its workers. Without it, the server runs every job itself."""
    broker_password_file: LocalPath | None = None
    """A file that holds its password."""
    lease_seconds: float = Field(30, ge=1, le=3_600)
    """How long a job stays with a runner that has gone silent. Runners report at a sixth of this."""

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.lease_seconds)

    @property
    def beat(self) -> timedelta:
        """The time between a runner's signs of life."""
        return self.lease / BEATS_PER_LEASE

    @field_validator("broker_url")
    @classmethod
    def _is_a_redis_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("redis", "rediss") or not parts.hostname or parts.port == 0:
            raise ValueError("write it like redis://127.0.0.1:6379/0")
        if parts.password:
            raise ValueError("it takes no password; that goes in `workers.broker_password_file`")
        return url


class AdmissionMode(StrEnum):
    """Who admits a candidate."""

    AUTO = "auto"
    MANUAL = "manual"


class PageSettings(PageSwitches):
    """The table `pages`."""

    export_hours: float | None = Field(None, gt=0, le=8_760)
    """How often a server writes a complete, readable export to `export/` in the home."""


class BackupSettings(Value):
    """The table `backups`."""

    daily: bool = True
    """Whether a daily backup is kept in `backups/` in the home, on days when no other is made."""
    every_hours: float = Field(6, gt=0, le=8_760)
    """How often `backup schedule` backs up. With `--once` from cron, set it to cron's interval."""
    overdue_days: float = Field(7, ge=0, le=36_500)
    """With no schedule: how long changes may go without a backup. 0 switches overdue warnings off."""


class WarningSettings(Value):
    """The table `warnings`."""

    free_mib: int = Field(500, ge=0)
    """Less free disk than this is a warning, and fails `doctor`."""
    silent_days: float = Field(7, ge=0, le=36_500)
    """How long capture may be silent before a warning. 0 switches it off."""


class Settings(BaseSettings):
    """All that can be set for one home. `load_settings` reads it."""

    model_config = SettingsConfigDict(
        env_prefix="MEMVAULT_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        use_attribute_docstrings=True,
    )

    home: LocalPath = Path(DEFAULT_HOME)
    """Holds all local state but the model cache. Only from the environment."""
    url: str | None = None
    """A server to use instead of the local vault."""
    token: SecretStr | None = None
    """The bearer token for that server."""
    token_file: LocalPath | None = None
    """A file that holds it, where `token` is not set."""
    passphrase: SecretStr | None = None
    """For a master key that is kept under one."""
    client: str | None = None
    """This machine's name in the identity of its files. Derived from the machine when left out."""
    model_cache: LocalPath = Field(default_factory=lambda: user_cache_path("memvault") / "models")
    """Where downloaded models are kept. It defaults to the user's cache folder."""
    embedder: LocalPath | None = None
    """A folder with `tokenizer.json` and `model.onnx` of a mean-pooled model, to serve every language."""
    default_sensitivity: Sensitivity = Sensitivity.MEDIUM
    """For a source that is given none."""
    default_domain: Domain = Domain.PROFESSIONAL
    """For a source that is given none."""
    rules: tuple[FolderRule, ...] = ()
    """Sensitivity, domain and reliability by folder."""
    admission: AdmissionMode = AdmissionMode.AUTO
    """With `manual`, every candidate waits for the owner."""
    temporary_days: float = Field(7, gt=0, le=36_500)
    """How long a temporary fact stands before it is revalidated."""
    half_life_days: HalfLife | None = None
    """Makes confidence fade with the age of its evidence."""
    allowed_hosts: tuple[str, ...] = ()
    """Host names that the server answers to, besides loopback."""
    pages: PageSettings = Field(default_factory=PageSettings)
    retention: Retention = Field(default_factory=Retention)
    backups: BackupSettings = Field(default_factory=BackupSettings)
    warnings: WarningSettings = Field(default_factory=WarningSettings)
    graph: GraphSettings = Field(default_factory=GraphSettings)
    hindsight: HindsightSettings = Field(default_factory=HindsightSettings)
    workers: WorkerSettings = Field(default_factory=WorkerSettings)
    limits: ReadLimits = Field(default_factory=ReadLimits)
    provider: ProviderSettings = Field(default_factory=ProviderSettings)
    _config: tuple[Path, bytes] | None = PrivateAttr(None)
    """The file that they were read from, and what it held."""

    def written_policy(self) -> dict[str, Any] | None:
        """The parts of the policy that the owner wrote, by name.

        `None` if these settings no longer speak for the home: they are another's, or its file has changed.
        """
        config = self.home / CONFIG_NAME
        if self._config and self._config != (config, _config_bytes(config)):
            return None
        written = {}
        for name in NAMES:
            table, _, field = name.rpartition(".")
            holder = getattr(self, table) if table else self
            if field in holder.model_fields_set:
                written[name] = getattr(holder, field)
        return written

    @property
    def temporary_for(self) -> timedelta:
        return timedelta(days=self.temporary_days)

    @property
    def passphrase_text(self) -> str | None:
        return self.passphrase.get_secret_value() if self.passphrase else None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(home: str | os.PathLike[str] | None = None) -> Settings:
    folder = local_path(home or os.environ.get("MEMVAULT_HOME") or DEFAULT_HOME)
    config = folder / CONFIG_NAME
    content = _config_bytes(config)
    try:
        settings = Settings(**_parsed(config, content)).model_copy(update={"home": folder})
        settings._config = (config, content)
        return _with_saved_server(_with_provider_key(_with_token(settings)))
    except ValidationError as error:
        problem = describe_problems(error.errors())
    except SettingsError as error:
        problem = str(error)
    raise InvalidInput(f"A setting in {config} or a MEMVAULT_ variable is wrong. {problem}")


def read_secret(path: Path, setting: str) -> SecretStr:
    """A secret that is kept in a file of its own, however an editor saved it."""
    from memvault.text.decoding import decode

    try:
        secret = decode(path.read_bytes()).text.strip()
    except OSError as error:
        raise InvalidInput(f"{setting}: {path} cannot be read: {error.strerror}.") from None
    except Unreadable:
        raise InvalidInput(f"{setting}: {path} is not text.") from None
    if not secret:
        raise InvalidInput(f"{setting}: {path} is empty.")
    return SecretStr(secret)


def _with_token(settings: Settings) -> Settings:
    if settings.token or not settings.token_file:
        return settings
    return settings.model_copy(update={"token": read_secret(settings.token_file, "token_file")})


def _with_provider_key(settings: Settings) -> Settings:
    provider = settings.provider
    if provider.api_key or not provider.api_key_file:
        return settings
    key = read_secret(provider.api_key_file, "provider.api_key_file")
    return settings.model_copy(update={"provider": ProviderSettings(**dict(provider) | {"api_key": key})})


def _with_saved_server(settings: Settings) -> Settings:
    """Its token goes with it, and never to a server that a setting names."""
    saved = None if settings.url else load_saved_server(settings.home)
    if saved is None:
        return settings
    token = settings.token or (SecretStr(saved.owner.secret) if saved.owner else None)
    return settings.model_copy(update={"url": saved.url, "token": token})


def _config_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None


def _parsed(path: Path, content: bytes) -> dict[str, Any]:
    if not content:
        return {}
    from memvault.text.decoding import decode

    try:
        config = _anchored(tomllib.loads(decode(content).text), path.parent)
    except (ValueError, RecursionError, Unreadable) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.") from None
    if "home" in config:
        raise InvalidInput(f"{path} cannot set `home`. Set MEMVAULT_HOME instead.")
    # Passed on, a name such as `_env_file` would be taken for an option of the settings library.
    if unknown := sorted(config.keys() - Settings.model_fields.keys()):
        raise InvalidInput(f"{path} has an unknown setting: {', '.join(unknown)}.")
    return config


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A relative path starts at the file's own folder, wherever the command is run."""
    anchored = dict(table)
    for name, value in table.items():
        if isinstance(value, dict):
            anchored[name] = _anchored(value, folder)
        elif value and isinstance(value, str) and (name.endswith("_file") or name in _FOLDER_SETTINGS):
            anchored[name] = str(local_path(value, folder))
    return anchored
