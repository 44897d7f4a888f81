"""Chat completions with a JSON schema: OpenAI, Ollama, llama.cpp and whatever else speaks them."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt

from memvault.models.providers.base import JsonSchema, Prompt, Usage
from memvault.models.providers.endpoint import Endpoint
from memvault.models.providers.service import Completion, cut_short, refused
from memvault.models.providers.settings import ProviderSettings

OPENAI_URL = "https://api.openai.com/v1"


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
    def __init__(self, settings: ProviderSettings) -> None:
        self.version = f"openai/{settings.model}"
        self._settings = settings
        key = settings.api_key
        self._endpoint = Endpoint(
            f"{settings.url or DEFAULT_URL}/chat/completions",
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
