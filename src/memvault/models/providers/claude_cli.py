"""The owner's logged-in Claude Code, as `claude -p` with no tools and none of the owner's customisations."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, JsonValue, NonNegativeInt, ValidationError

from memvault.models.providers.base import JsonSchema, Prompt, Usage
from memvault.models.providers.program import Program, inherited
from memvault.models.providers.service import Completion, cut_short, failure, refused
from memvault.models.providers.settings import ProviderSettings

NAME = "Claude Code"

_RENEWAL = "Run `claude auth login` as the user that runs memvault."
_LOGIN_VARIABLES = ("HOME", "USER", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or "@path" in stored text would send that file.
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
_PRINT = (
    "--print",
    "--output-format=json",
    "--safe-mode",
    "--setting-sources=",
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--max-turns=1",
)


class _Usage(BaseModel):
    input_tokens: NonNegativeInt = 0
    cache_creation_input_tokens: NonNegativeInt = 0
    cache_read_input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0

    @property
    def spent(self) -> Usage:
        cached = self.cache_creation_input_tokens + self.cache_read_input_tokens
        return Usage(self.input_tokens + cached, self.output_tokens)


class _Result(BaseModel):
    is_error: bool
    result: str = ""
    structured_output: JsonValue = None
    stop_reason: str | None = None
    api_error: str | None = None
    api_error_status: int | None = None
    usage: _Usage = _Usage()


class ClaudeCli:
    """The service that runs Claude Code once for each call."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.version = f"claude_cli/{settings.model or 'default'}"
        self._program = Program(NAME, settings.program or "claude", settings.timeout_seconds)
        chosen = {"model": settings.model, "effort": settings.reasoning}
        self._choices = [f"--{option}={value}" for option, value in chosen.items() if value]

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion:
        with TemporaryDirectory(prefix="memvault-claude-") as folder:
            instructions, empty = Path(folder, "instructions.md"), Path(folder, "empty")
            instructions.write_text(prompt.instructions, "utf-8")
            empty.mkdir()
            options = (
                f"--system-prompt-file={instructions}",
                f"--json-schema={json.dumps(schema)}",
                f"--settings={json.dumps({'env': _SWITCHES})}",
            )
            output = self._program.run(
                [*_PRINT, *self._choices, *options],
                folder=empty,
                environment=inherited(*_LOGIN_VARIABLES) | _SWITCHES,
                text=prompt.data,
            )
        return _completion(output)


def _completion(output: bytes) -> Completion:
    try:
        result = _Result.model_validate_json(output)
    except ValidationError:
        raise failure(NAME, None, "", renewal=_RENEWAL) from None
    usage = result.usage.spent
    if result.structured_output is not None:
        return Completion(json.dumps(result.structured_output), usage)
    if result.stop_reason == "refusal":
        raise refused(usage)
    if result.api_error == "max_output_tokens":
        raise cut_short(usage)
    if result.is_error and not usage.output_tokens:
        raise failure(NAME, result.api_error_status, result.result, renewal=_RENEWAL)
    return Completion(result.result, usage)
