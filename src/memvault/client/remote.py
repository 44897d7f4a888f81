"""A vault behind a server. It raises the same errors as a local one."""

from collections.abc import Callable
from typing import Any

import httpx2
from pydantic import ValidationError

from memvault.core.sources.api import ORIGINAL_PATH, STAGE_PATH, OriginalRequest, Preview
from memvault.domain.operation import ErrorReply, Operation, ReplyT, RequestT
from memvault.domain.reading import Format
from memvault.errors import InvalidInput, MemvaultError, Unavailable, error_from_code
from memvault.text.secrets.finding import mask_secrets
from memvault.transport.http import verification_for

TIMEOUT = httpx2.Timeout(connect=10, read=900, write=300, pool=60)
_JSON = {"Content-Type": "application/json"}
_BYTES = {"Content-Type": "application/octet-stream"}


class RemoteBackend:
    """The back end that sends operations to a server, over HTTP."""

    def __init__(
        self,
        url: str,
        token: str | None,
        timeout: httpx2.Timeout | float = TIMEOUT,
        *,
        explain: Callable[[], str] | None = None,
    ) -> None:
        """`explain` finds out why the server does not answer."""
        self._explain = explain
        self.url: str | None = url
        self._shown_url = mask_secrets(url)
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidInput("token: it holds characters that no token has.")
        base_url = url if "://" in url else f"http://{url}"
        try:
            self._http = httpx2.Client(
                base_url=base_url,
                verify=verification_for(base_url),
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=timeout,
                trust_env=False,  # A proxy from the environment must not see the token or the content.
            )
        except httpx2.InvalidURL:
            raise InvalidInput(f"url: {self._shown_url!r} is not a URL.") from None

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        if operation.method == "GET":
            body = self._send(
                "GET", operation.path, params=request.model_dump(mode="json", exclude_none=True)
            )
        else:
            body = self._send(
                "POST", operation.path, content=request.model_dump_json(exclude_none=True), headers=_JSON
            )
        return self._parse(operation.reply, body)

    def stage(self, content: bytes, file_format: Format) -> Preview:
        body = self._send("POST", STAGE_PATH, params={"format": file_format}, content=content, headers=_BYTES)
        return self._parse(Preview, body)

    def original(self, request: OriginalRequest) -> bytes:
        return self._send("POST", ORIGINAL_PATH, content=request.model_dump_json(), headers=_JSON)

    def close(self) -> None:
        self._http.close()

    def _send(self, method: str, path: str, **arguments: Any) -> bytes:
        try:
            response = self._http.request(method, path, **arguments)
        except httpx2.TransportError as error:
            if self._explain and not isinstance(error, httpx2.TimeoutException):
                raise Unavailable(self._explain()) from None
            cause = str(error) or type(error).__name__
            raise Unavailable(
                f"The server at {self._shown_url} cannot be reached ({cause}). Is it running?"
            ) from None
        if response.is_success:
            return response.content
        try:
            detail = ErrorReply.model_validate_json(response.content).error
        except ValidationError:
            raise Unavailable(
                f"{self._shown_url} answered {response.status_code}, not as memvault does."
            ) from None
        raise error_from_code(detail.code, detail.message)

    def _parse(self, reply: type[ReplyT], body: bytes) -> ReplyT:
        try:
            return reply.model_validate_json(body, extra="ignore")
        except ValidationError:
            raise MemvaultError(
                f"{self._shown_url} did not answer as this version of memvault does."
            ) from None
