"""Anthropic's Messages API, with structured output."""

from typing import Any

from pydantic import BaseModel, NonNegativeInt

from memvault.models.providers.base import BadReply, JsonSchema, Prompt, Usage
from memvault.models.providers.endpoint import Endpoint
from memvault.models.providers.service import Completion, cut_short, refused
from memvault.models.providers.settings import ProviderSettings

ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_VERSION = "2023-06-01"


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
