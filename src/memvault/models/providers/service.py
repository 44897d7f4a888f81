"""What holds whichever service answers: no secret goes out, no unchecked reply comes in, all is counted."""

import json
import re
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import ValidationError

from memvault.models.providers.base import (
    BadReply,
    Generated,
    JsonSchema,
    Prompt,
    Shape,
    Usage,
    strict_schema,
)
from memvault.text.prose import estimate_tokens
from memvault.text.secrets.finding import mask_secrets

_FENCE = re.compile(r"^```\w*[ \t]*\n(.*)```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage
    """Zero where the service reports none."""


class Service(Protocol):
    """One way to reach a model. It raises the errors of `Provider`."""

    @property
    def version(self) -> str: ...

    def complete(self, prompt: Prompt, schema: JsonSchema) -> Completion: ...


@dataclass(frozen=True)
class Guarded:
    service: Service

    @property
    def version(self) -> str:
        return self.service.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        prompt = Prompt(prompt.instructions, _masked_data(prompt.data))
        schema = strict_schema(shape)
        sent_tokens = estimate_tokens(prompt.instructions + prompt.data + json.dumps(schema))
        try:
            completion = self.service.complete(prompt, schema)
        except BadReply as failure:
            failure.usage = _or_estimated(failure.usage, sent_tokens, 0)
            raise
        usage = _or_estimated(completion.usage, sent_tokens, estimate_tokens(completion.text))
        try:
            return Generated(shape.model_validate_json(_unwrapped(completion.text)), usage)
        except ValidationError as error:
            fault = error.errors()[0]["type"]  # The error's text and place could quote the reply.
            raise BadReply(f"The model's reply is not a valid {shape.__name__} ({fault}).", usage) from None


def _masked_data(data: str) -> str:
    """Masks each string by itself, since JSON's escapes hide the quotes and line ends around a secret."""
    try:
        document = json.loads(data)
    except ValueError:
        return mask_secrets(data)
    masked = _masked(document)
    return data if masked == document else json.dumps(masked, ensure_ascii=False)


def _masked(node: Any) -> Any:
    match node:
        case str():
            return mask_secrets(node)
        case list():
            return [_masked(item) for item in node]
        case dict():
            return {mask_secrets(name): _masked(value) for name, value in node.items()}
    return node


def _unwrapped(text: str) -> str:
    """Without the think block and the code fence that local models put around their JSON."""
    text = text.strip()
    if not text.startswith("{") and "</think>" in text:
        text = text.partition("</think>")[2].strip()
    fenced = None if text.startswith("{") else _FENCE.search(text)
    return fenced[1] if fenced else text


def _or_estimated(reported: Usage, input_tokens: int, output_tokens: int) -> Usage:
    return Usage(reported.input_tokens or input_tokens, reported.output_tokens or output_tokens)
