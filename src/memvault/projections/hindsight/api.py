"""The calls to Hindsight. Its error bodies quote content, so only a status is passed on."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from memvault.domain.errors import InvalidInput, Unavailable
from memvault.projections.hindsight import shapes
from memvault.projections.hindsight.shapes import Bank, Document, Features, Item, Recalled, Tokens
from memvault.protocol.tls import verification_for

PAGE_ITEMS = 500
CONNECT_SECONDS_MAX = 3
CALL_SECONDS_MAX = 30
RECALLED_TOKENS_MAX = 4_096
_BANKS = "/v1/default/banks"

Shape = TypeVar("Shape", bound=BaseModel)


class Unanswered(Unavailable):
    """It may still carry the request out."""


class Refused(Unavailable):
    """It answered with an error, which may lie with what was sent."""


class Overloaded(Unavailable):
    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class HindsightApi:
    def __init__(self, url: str, api_key: Callable[[], str | None]) -> None:
        self._url = url
        self._api_key = api_key
        # No proxy and no redirect leads elsewhere.
        self._http = httpx2.Client(base_url=url, verify=verification_for(url), trust_env=False)

    def close(self) -> None:
        self._http.close()

    def features(self) -> Features:
        return self._required(shapes.Version, "GET", "/version").features

    def banks(self, prefix: str) -> Iterator[Bank]:
        banks = self._pages(shapes.Page[Bank], _BANKS, q=prefix)
        return (bank for bank in banks if bank.bank_id.startswith(prefix))

    def name_bank(self, bank: str, name: str) -> None:
        self._required(shapes.Done, "PUT", f"{_BANKS}/{bank}", json={"name": name})

    def configure(self, bank: str, *, uses_provider: bool) -> None:
        """Whatever model Hindsight has, it calls none unless memvault asks it to."""
        updates = {
            "retain_extraction_mode": "concise" if uses_provider else "chunks",
            "enable_observations": uses_provider,
            "enable_auto_consolidation": False,
        }
        self._required(shapes.Done, "PATCH", f"{_BANKS}/{bank}/config", json={"updates": updates})

    def delete_bank(self, bank: str) -> None:
        self._call(shapes.Done, "DELETE", f"{_BANKS}/{bank}", seconds=10 * CALL_SECONDS_MAX)

    def documents(self, bank: str) -> Iterator[Document]:
        return self._pages(shapes.Page[Document], f"{_BANKS}/{bank}/documents", time_field="created_at")

    def last_written(self, bank: str, count: int) -> shapes.Page[Document]:
        page = self._call(shapes.Page[Document], "GET", f"{_BANKS}/{bank}/documents", params={"limit": count})
        return page or shapes.Page[Document](items=[], total=0)

    def retain(self, bank: str, items: Sequence[Item], seconds: float) -> Tokens:
        """Never queued: a delete would miss a queued document, which would then appear."""
        body = {"items": [item.model_dump(mode="json") for item in items], "async": False}
        retained = self._required(shapes.Retained, "POST", f"{_BANKS}/{bank}/memories", seconds, json=body)
        return retained.usage or Tokens()

    def delete_document(self, bank: str, document: str) -> None:
        self._call(shapes.Done, "DELETE", f"{_BANKS}/{bank}/documents/{quote(document, safe='')}")

    def recall(self, bank: str, query: str, any_of_tags: Sequence[str], seconds: float) -> Recalled:
        if not any_of_tags:  # To Hindsight, no tags mean no filter.
            return Recalled(results=[])
        body = {
            "query": query,
            "tags": list(any_of_tags),
            "tags_match": "any_strict",  # Plain `any` lets untagged memory through.
            "max_tokens": RECALLED_TOKENS_MAX,
            "include": {"entities": None, "source_facts": {}},
        }
        recalled = self._call(Recalled, "POST", f"{_BANKS}/{bank}/memories/recall", seconds, json=body)
        return recalled or Recalled(results=[])

    def consolidate(self, bank: str) -> str:
        return self._required(shapes.Started, "POST", f"{_BANKS}/{bank}/consolidate", json={}).operation_id

    def is_running(self, bank: str, operation: str) -> bool:
        known = self._call(shapes.Operation, "GET", f"{_BANKS}/{bank}/operations/{operation}")
        return known is not None and known.status in ("pending", "processing")

    def model_calls(self, bank: str, operation: str, since: datetime) -> Iterator[Tokens]:
        wanted = {"operation": operation, "call_type": "llm", "start_date": since.isoformat()}
        return self._pages(shapes.Page[Tokens], f"{_BANKS}/{bank}/llm-requests", **wanted)

    def _pages(self, shape: type[shapes.Page[Shape]], path: str, **params: str) -> Iterator[Shape]:
        offset = 0
        while page := self._call(
            shape, "GET", path, params={**params, "limit": PAGE_ITEMS, "offset": offset}
        ):
            yield from page.items
            offset += PAGE_ITEMS
            if offset >= page.total:
                return

    def _required(
        self, shape: type[Shape], method: str, path: str, seconds: float = CALL_SECONDS_MAX, **content: Any
    ) -> Shape:
        if (reply := self._call(shape, method, path, seconds, **content)) is None:
            raise Unavailable(f"{self._url} answered 404, not as Hindsight does.")
        return reply

    def _call(
        self, shape: type[Shape], method: str, path: str, seconds: float = CALL_SECONDS_MAX, **content: Any
    ) -> Shape | None:
        """`None` where the bank or the document does not exist."""
        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS_MAX))
        try:
            response = self._http.request(method, path, headers=self._login(), timeout=timeout, **content)
        except httpx2.ReadTimeout:
            raise Unanswered(f"Hindsight at {self._url} did not answer within {seconds:g} s.") from None
        except httpx2.RequestError as error:
            raise Unavailable(
                f"Hindsight at {self._url} cannot be reached ({type(error).__name__})."
            ) from None
        if response.status_code == httpx2.codes.NOT_FOUND:
            return None
        if not response.is_success:
            raise _failure(response)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise Unavailable(f"{self._url} did not answer as Hindsight does.") from None

    def _login(self) -> dict[str, str]:
        key = self._api_key()
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidInput("hindsight.api_key_file: it holds characters that no key has.")
        return {"Authorization": f"Bearer {key}"} if key else {}


def _failure(response: httpx2.Response) -> Unavailable:
    if response.status_code in (httpx2.codes.UNAUTHORIZED, httpx2.codes.FORBIDDEN):
        return Unavailable("Hindsight refuses the key. See the setting `hindsight.api_key_file`.")
    if response.status_code in (httpx2.codes.TOO_MANY_REQUESTS, httpx2.codes.SERVICE_UNAVAILABLE):
        pause = response.headers.get("Retry-After", "")
        return Overloaded("Hindsight is overloaded.", int(pause) if pause.isdecimal() else 0)
    return Refused(f"Hindsight answered {response.status_code}.")
