"""The owner's logged-in Codex CLI, reduced from an agent to a model.

No option keeps Codex from sending the AGENTS.md in its home, and none removes the tools that its catalogue
gives a model. So each call has a home of its own, with the login lent to it and a catalogue without tools.
"""

import base64
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from memvault.disk import take_lock
from memvault.domain.fields import local_path
from memvault.errors import MemvaultError
from memvault.models.providers.base import JsonSchema, LoginExpired, Prompt, ProviderOutage, Usage
from memvault.models.providers.program import Program
from memvault.models.providers.service import Completion, cut_short, failure
from memvault.models.providers.settings import ProviderSettings

RENEWAL = "Run `codex login`, or on a server `memvault provider login`, as the user that runs memvault."
FILE_NAME = "auth.json"
EARLY_SECONDS = 600
"""Codex renews a token some minutes before it expires."""

T = TypeVar("T")
Document = dict[str, Any]
_DOCUMENT = TypeAdapter(Document)

NAME = "Codex"
DEFAULT_MODEL = "gpt-5.6-luna"
DEFAULT_REASONING = "high"

_HOME_PREFIX = "memvault-codex-"
_CONFIG = """\
model_provider = "memvault"
model_catalog_json = "models.json"
model_instructions_file = "instructions.md"
web_search = "disabled"
project_doc_max_bytes = 0
project_root_markers = []
include_environment_context = false
include_permissions_instructions = false
check_for_update_on_startup = false
analytics.enabled = false
history.persistence = "none"
agents.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false
tools.experimental_request_user_input.enabled = false
tools.update_plan.enabled = false

[features]
apps = false
goals = false
hooks = false
image_generation = false
incremental_tools = false  # With no tools, it sends the instructions twice.
memories = false
plugins = false
shell_snapshot = false
shell_tool = false
sleep_tool = false
tool_suggest = false
unbounded_connection_retries = false
unified_exec = false
view_image = false

# Goes where the built-in entry goes, whose retries cannot be switched off.
[model_providers.memvault]
name = "OpenAI"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
"""
_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
}
_EXEC = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only")
_LOG_IN = ("login", "--device-auth", '--config=cli_auth_credentials_store="file"')
_HTTP_STATUS = re.compile(r"status\W{1,3}([345]\d\d)\b")


def login_file() -> Path:
    return local_path(os.environ.get("CODEX_HOME") or "~/.codex") / FILE_NAME


@dataclass(frozen=True)
class CodexLogin:
    """A Codex login that several processes share.

    Its refresh token works once, and two Codex processes that renew at the same time both present it. So a
    call gets the refresh token only while it holds `auth.lock`, which Hindsight also takes before it renews.
    """

    file: Path
    call_seconds: float

    def use(self, home: Path, call: Callable[[], T]) -> T:
        """Make a call whose Codex has its home in `home`."""
        seen = self._read()
        if not seen.get("tokens"):  # An API key is never renewed.
            return self._with_link(home, call)
        if _expiry(seen) > time.time() + self.call_seconds + EARLY_SECONDS:
            with suppress(LoginExpired):  # The vendor can end a token early.
                return _with_copy(home, seen, call)
        with self.locked():
            try:
                if self._read() == seen:
                    return self._with_link(home, call)
            except ProviderOutage:  # Codex can renew a refused token, and still give up on the call.
                if self._read() == seen:
                    raise
            renewed = self._read()
        return _with_copy(home, renewed, call)

    @contextmanager
    def locked(self) -> Iterator[None]:
        busy = ProviderOutage("Another process is still renewing the Codex login.")
        try:
            lock = take_lock(self.file.with_suffix(".lock"), wait_seconds=self.call_seconds, busy=busy)
        except OSError as error:
            cause = f"{self.file.parent} must be writable, for Codex to renew its login: {error.strerror}."
            raise LoginExpired(cause) from None
        try:
            yield
        finally:
            os.close(lock)

    def _read(self) -> Document:
        try:
            return _DOCUMENT.validate_json(self.file.read_bytes())
        except (OSError, ValidationError):
            in_file = 'If it uses the system keyring, first set `cli_auth_credentials_store = "file"` for it.'
            raise LoginExpired(f"Codex has no login in {self.file}. {RENEWAL} {in_file}") from None

    def _with_link(self, home: Path, call: Callable[[], T]) -> T:
        """A renewal is then saved at once, even if this process is killed."""
        link = home / FILE_NAME
        link.unlink(missing_ok=True)
        link.symlink_to(self.file)
        try:
            return call()
        finally:
            if link.exists() and not link.is_symlink():  # Renewed by replacing the link.
                shutil.copyfile(link, self.file)


def _with_copy(home: Path, login: Document, call: Callable[[], T]) -> T:
    copy = home / FILE_NAME
    copy.unlink(missing_ok=True)
    tokens = login.get("tokens")
    copy.write_text(json.dumps(login | {"tokens": tokens and {**tokens, "refresh_token": ""}}))
    return call()


def _expiry(login: Document) -> float:
    """Of the access token. Zero if it does not say."""
    try:
        claims = login["tokens"]["access_token"].split(".")[1]
        return float(json.loads(base64.urlsafe_b64decode(claims + "=="))["exp"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return 0


class _Catalogue(BaseModel):
    models: list[dict[str, object]]


class _Item(BaseModel):
    type: str = ""
    text: str = ""


class _Usage(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0


class _Error(BaseModel):
    message: str = ""


class _Event(BaseModel):
    type: str
    item: _Item = _Item()
    usage: _Usage = _Usage()
    error: _Error = _Error()


class Codex:
    """The service that runs Codex once for each call."""

    def __init__(self, settings: ProviderSettings) -> None:
        self._model = settings.model or DEFAULT_MODEL
        self._reasoning = settings.reasoning or DEFAULT_REASONING
        self._program = Program(NAME, settings.program or "codex", settings.timeout_seconds)
        self._login = CodexLogin(login_file(), settings.timeout_seconds)
        self.version = f"codex/{self._model}"

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion:
        with TemporaryDirectory(prefix=_HOME_PREFIX) as folder:
            home = Path(folder)
            (home / "empty").mkdir()
            (home / "models.json").write_text(self._catalogue_without_tools(home), "utf-8")
            (home / "instructions.md").write_text(prompt.instructions, "utf-8")
            (home / "schema.json").write_text(json.dumps(schema))
            (home / "config.toml").write_text(_CONFIG)
            options = (
                f"--model={self._model}",
                f"--config=model_reasoning_effort={json.dumps(self._reasoning)}",
                f"--output-schema={home / 'schema.json'}",
            )
            return self._login.use(
                home, lambda: _completion(self._run(home, *_EXEC, *options, "-", text=prompt.data))
            )

    def log_in(self) -> Path:
        """By a code that the owner enters on another device. Until that succeeds, the old login stays."""
        file = self._login.file
        try:
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=_HOME_PREFIX, dir=file.parent) as home:
                new = Path(home) / FILE_NAME
                if not (self._program.converse(_LOG_IN, {"HOME": home, "CODEX_HOME": home}) and new.exists()):
                    raise MemvaultError("Codex did not log in, so nothing was changed.")
                with self._login.locked():
                    return new.replace(file)
        except OSError as error:
            raise MemvaultError(f"{file} cannot be written: {error.strerror}. See CODEX_HOME.") from None

    def _catalogue_without_tools(self, home: Path) -> str:
        try:
            catalogue = _Catalogue.model_validate_json(self._run(home, "debug", "models", "--bundled"))
        except ValidationError:
            raise ProviderOutage(
                "Codex does not list its models. Update it, or check `provider.program`."
            ) from None
        return json.dumps({"models": [model | _WITHOUT_TOOLS for model in catalogue.models]})

    def _run(self, home: Path, *arguments: str, text: str = "") -> bytes:
        environment = {"HOME": str(home), "CODEX_HOME": str(home)}
        return self._program.run(arguments, folder=home / "empty", environment=environment, text=text)


def _completion(output: bytes) -> Completion:
    text = ""
    for event in _events(output):
        match event.type, event.item.type:
            case "item.completed", "agent_message":
                text = event.item.text
            case "turn.completed", _:
                return Completion(text, Usage(event.usage.input_tokens, event.usage.output_tokens))
            case "turn.failed", _:
                raise _failure(event.error.message)
    raise _failure("")


def _events(output: bytes) -> Iterator[_Event]:
    for line in output.splitlines():
        with suppress(ValidationError):
            yield _Event.model_validate_json(line)


def _failure(complaint: str) -> MemvaultError:
    if "max_output_tokens" in complaint:
        return cut_short()
    if status := _HTTP_STATUS.search(complaint):
        return failure(NAME, int(status[1]), complaint, renewal=RENEWAL)
    return failure(NAME, None, complaint, renewal=RENEWAL)
