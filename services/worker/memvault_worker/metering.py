"""The provider as a worker uses it: the server admits each call, and is told what it cost."""

from contextlib import suppress
from dataclasses import dataclass

from memvault.client.backend import Backend
from memvault.errors import MemvaultError
from memvault.features.workers.api import RESERVE, SETTLE, ReserveRequest, SettleRequest
from memvault.models.providers.base import BadReply, Generated, Prompt, Provider, Shape, Usage


@dataclass(frozen=True)
class LeasedProvider:
    provider: Provider
    api: Backend
    lease: str

    @property
    def version(self) -> str:
        return self.provider.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        self.api.call(RESERVE, ReserveRequest(lease=self.lease, tokens=prompt.estimated_tokens))
        try:
            generated = self.provider.generate(prompt, shape)
        except BadReply as bad:
            self._settle(bad.usage)
            raise
        self._settle(generated.usage)
        return generated

    def _settle(self, usage: Usage) -> None:
        request = SettleRequest(
            lease=self.lease, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens
        )
        with suppress(MemvaultError):  # The estimate stays charged, and the reply is still worth handing in.
            self.api.call(SETTLE, request)
