"""The services that are reached over HTTP: OpenAI's chat completions, and Anthropic's Messages API."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from memvault.domain.fields import MIB
from memvault.models.providers.base import BadReply, JsonSchema, Prompt, ProviderOutage, Shape, Usage
from memvault.models.providers.service import (
    Completion,
    cut_short,
    failure,
    refused,
    retry_delay,
    timed_out,
    too_large,
)
from memvault.models.providers.settings import ProviderSettings

REPLY_BYTES_MAX = 4 * MIB
CONNECT_SECONDS = 10

_RENEWAL = "Set a valid key in `provider.api_key`, or in the file that `provider.api_key_file` names."

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_VERSION = "2023-06-01"


@dataclass(frozen=True)
class Endpoint:
    """An address that takes one JSON request at a time, bounded in time and size."""

    url: str
    headers: Mapping[str, str] = field(repr=False)
    timeout_seconds: float

    @property
    def name(self) -> str:
        return urlsplit(self.url).netloc

    def post(self, request: Mapping[str, Any], envelope: type[Shape]) -> Shape:
        try:
            response, body = self._exchange(request)
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise timed_out(self.name, self.timeout_seconds) from None
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            advice = "Check that it is running, and `provider.url`."
            raise ProviderOutage(
                f"{self.name} cannot be reached ({type(error).__name__}). {advice}"
            ) from None
        if not response.is_success:
            delay = retry_delay(response.headers.get("Retry-After", ""), datetime.now(UTC))
            complaint = body.decode(errors="replace")
            raise failure(self.name, response.status_code, complaint, renewal=_RENEWAL, retry_after=delay)
        try:
            return envelope.model_validate_json(body)
        except ValidationError:
            raise BadReply(f"{self.name} answered, but not with a model's reply.") from None

    def _exchange(self, request: Mapping[str, Any]) -> tuple[httpx2.Response, bytes]:
        deadline = time.monotonic() + self.timeout_seconds
        with httpx2.stream(
            "POST",
            self.url,
            json=request,
            headers=self.headers,
            timeout=httpx2.Timeout(self.timeout_seconds, connect=CONNECT_SECONDS),
            follow_redirects=False,
            trust_env=self._may_use_proxy,
        ) as response:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > REPLY_BYTES_MAX:
                    raise too_large(self.name)
                if time.monotonic() > deadline:  # The client's time-out starts again with each chunk.
                    raise timed_out(self.name, self.timeout_seconds)
        return response, bytes(body)

    @property
    def _may_use_proxy(self) -> bool:
        """Only under TLS, where a proxy from the environment sees neither the key nor the text."""
        return urlsplit(self.url).scheme == "https"


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _ChatUsage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _ChatReply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _ChatUsage | None = None


class ChatCompletions:
    """Chat completions with a JSON schema: OpenAI, Ollama, llama.cpp and whatever else speaks them."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.version = f"openai/{settings.model}"
        self._settings = settings
        key = settings.api_key
        self._endpoint = Endpoint(
            f"{settings.url or OPENAI_URL}/chat/completions",
            {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            settings.timeout_seconds,
        )

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion:
        reply = self._endpoint.post(self._request(prompt, schema), _ChatReply)
        choice, reported = reply.choices[0], reply.usage or _ChatUsage()
        usage = Usage(reported.prompt_tokens or 0, reported.completion_tokens or 0)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise refused(usage)
        if choice.finish_reason == "length":
            raise cut_short(usage)
        return Completion(choice.message.content or "", usage)

    def _request(self, prompt: Prompt, schema: JsonSchema) -> dict[str, Any]:
        request = {
            "model": self._settings.model,
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.data},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": schema["title"], "strict": True, "schema": schema},
            },
            self._limit_name: self._settings.reply_tokens,
        }
        if self._settings.reasoning:
            request["reasoning_effort"] = self._settings.reasoning
        return request

    @property
    def _limit_name(self) -> str:
        """OpenAI's reasoning models refuse the older name, which is the one that other servers know."""
        host = urlsplit(self._endpoint.url).hostname or ""
        is_openai = host.endswith((".openai.com", ".openai.azure.com"))
        return "max_completion_tokens" if is_openai else "max_tokens"


class _Block(BaseModel):
    type: str
    text: str = ""


class _MessagesUsage(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0


class _MessagesReply(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _MessagesUsage = _MessagesUsage()


class AnthropicMessages:
    """Anthropic's Messages API, with structured output."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.version = f"anthropic/{settings.model}"
        self._settings = settings
        headers = {"anthropic-version": ANTHROPIC_VERSION}
        if settings.api_key:
            headers["x-api-key"] = settings.api_key.get_secret_value()
        base_url = (settings.url or ANTHROPIC_URL).removesuffix("/v1")
        self._endpoint = Endpoint(f"{base_url}/v1/messages", headers, settings.timeout_seconds)

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion:
        reply = self._endpoint.post(self._request(prompt, schema), _MessagesReply)
        usage = Usage(reply.usage.input_tokens, reply.usage.output_tokens)
        if reply.stop_reason == "refusal":
            raise refused(usage)
        if reply.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise cut_short(usage)
        if reply.stop_reason == "schema_enforcement_failed":
            raise BadReply("The model's reply did not keep to the schema.", usage)
        return Completion("".join(block.text for block in reply.content if block.type == "text"), usage)

    def _request(self, prompt: Prompt, schema: JsonSchema) -> dict[str, Any]:
        output_config: dict[str, Any] = {"format": {"type": "json_schema", "schema": schema}}
        if self._settings.reasoning:
            output_config["effort"] = self._settings.reasoning
        return {
            "model": self._settings.model,
            "max_tokens": self._settings.reply_tokens,
            "system": prompt.instructions,
            "messages": [{"role": "user", "content": prompt.data}],
            "output_config": output_config,
        }
