"""One JSON request to a model's HTTP service, bounded in time and size."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic import ValidationError

from memvault.domain.fields import MIB
from memvault.models.providers.base import BadReply, ProviderOutage, Shape
from memvault.models.providers.service import failure, retry_delay, timed_out, too_large

REPLY_BYTES_MAX = 4 * MIB
CONNECT_SECONDS = 10

_RENEWAL = "Set a valid key in `provider.api_key`, or in the file that `provider.api_key_file` names."


@dataclass(frozen=True)
class Endpoint:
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
