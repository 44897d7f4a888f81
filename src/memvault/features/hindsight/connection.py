"""The calls to Hindsight, with its JSON as far as memvault reads it, and the names of a vault's banks.

Its error bodies quote content, so only a status is passed on.
"""

import weakref
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from memvault.core.vault.settings import read_secret
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import IdKind
from memvault.errors import InvalidInput, Unavailable
from memvault.features.hindsight.api import OutgoingDocument
from memvault.transport.http import verification_for

T = TypeVar("T")

PAGE_ITEMS = 500
CONNECT_SECONDS_MAX = 3
CALL_SECONDS_MAX = 30
RECALLED_TOKENS_MAX = 4_096
_BANKS = "/v1/default/banks"

Shape = TypeVar("Shape", bound=BaseModel)


class Done(BaseModel):
    """A reply of which nothing is read."""


class ItemPage(BaseModel, Generic[T]):
    """One page of a listing."""

    items: list[T] = Field(validation_alias=AliasChoices("items", "banks"))
    total: int


class Features(BaseModel):
    """What this Hindsight can do."""

    observations: bool
    """False where Hindsight has no model."""
    llm_trace: bool = False


class ServerVersion(BaseModel):
    """The reply to `/version`."""

    features: Features


class Bank(BaseModel):
    """A bank, as it is listed."""

    bank_id: str
    name: str | None = None
    fact_count: int = 0
    last_write_at: str | None = None


class Document(BaseModel):
    """A document, as it is listed."""

    id: str
    memory_unit_count: int
    document_metadata: dict[str, Any] | None = None

    def number(self, name: str) -> int:
        """0 unless memvault wrote it."""
        written = str((self.document_metadata or {}).get(name))
        return int(written) if written.isdecimal() else 0


class Tokens(BaseModel):
    """What a call to the provider used."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    thoughts_tokens: int | None = None


class Retained(BaseModel):
    """The reply to sending documents."""

    usage: Tokens | None = None


class Started(BaseModel):
    """The reply to starting work in the background."""

    operation_id: str


class BackgroundOperation(BaseModel):
    """How such work stands."""

    status: str


class Fact(BaseModel):
    """One result of a recall."""

    text: str
    document_id: str | None = None
    source_fact_ids: list[str] | None = None


class Recalled(BaseModel):
    """The results of a recall, and the facts that they were drawn from."""

    results: list[Fact]
    source_facts: dict[str, Fact] | None = None

    def documents_behind(self, fact: Fact) -> list[str]:
        """An observation has no document of its own, and counts only for those it was drawn from."""
        sources = ((self.source_facts or {}).get(each) for each in fact.source_fact_ids or ())
        return [each.document_id for each in (fact, *sources) if each and each.document_id]


class Unanswered(Unavailable):
    """Hindsight did not answer in time. It may still carry the request out."""


class Refused(Unavailable):
    """Hindsight answered with an error, which may lie with what was sent."""


class Overloaded(Unavailable):
    """Hindsight asks for a pause."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class HindsightApi:
    """One Hindsight server."""

    def __init__(self, url: str, api_key: Callable[[], str | None]) -> None:
        self._url = url
        self._api_key = api_key
        # No proxy and no redirect leads elsewhere.
        self._http = httpx2.Client(base_url=url, verify=verification_for(url), trust_env=False)

    def close(self) -> None:
        self._http.close()

    def features(self) -> Features:
        return self._required(ServerVersion, "GET", "/version").features

    def banks(self, prefix: str) -> Iterator[Bank]:
        banks = self._pages(ItemPage[Bank], _BANKS, q=prefix)
        return (bank for bank in banks if bank.bank_id.startswith(prefix))

    def name_bank(self, bank: str, name: str) -> None:
        self._required(Done, "PUT", f"{_BANKS}/{bank}", json={"name": name})

    def configure(self, bank: str, *, uses_provider: bool) -> None:
        """Whatever model Hindsight has, it calls none unless memvault asks it to."""
        updates = {
            "retain_extraction_mode": "concise" if uses_provider else "chunks",
            "enable_observations": uses_provider,
            "enable_auto_consolidation": False,
        }
        self._required(Done, "PATCH", f"{_BANKS}/{bank}/config", json={"updates": updates})

    def delete_bank(self, bank: str) -> None:
        self._call(Done, "DELETE", f"{_BANKS}/{bank}", seconds=10 * CALL_SECONDS_MAX)

    def documents(self, bank: str) -> Iterator[Document]:
        return self._pages(ItemPage[Document], f"{_BANKS}/{bank}/documents", time_field="created_at")

    def last_written(self, bank: str, count: int) -> ItemPage[Document]:
        page = self._call(ItemPage[Document], "GET", f"{_BANKS}/{bank}/documents", params={"limit": count})
        return page or ItemPage[Document](items=[], total=0)

    def retain(self, bank: str, items: Sequence[OutgoingDocument], seconds: float) -> Tokens:
        """Never queued: a delete would miss a queued document, which would then appear."""
        body = {"items": [item.model_dump(mode="json") for item in items], "async": False}
        retained = self._required(Retained, "POST", f"{_BANKS}/{bank}/memories", seconds, json=body)
        return retained.usage or Tokens()

    def delete_document(self, bank: str, document: str) -> None:
        self._call(Done, "DELETE", f"{_BANKS}/{bank}/documents/{quote(document, safe='')}")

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
        return self._required(Started, "POST", f"{_BANKS}/{bank}/consolidate", json={}).operation_id

    def is_running(self, bank: str, operation: str) -> bool:
        known = self._call(BackgroundOperation, "GET", f"{_BANKS}/{bank}/operations/{operation}")
        return known is not None and known.status in ("pending", "processing")

    def model_calls(self, bank: str, operation: str, since: datetime) -> Iterator[Tokens]:
        wanted = {"operation": operation, "call_type": "llm", "start_date": since.isoformat()}
        return self._pages(ItemPage[Tokens], f"{_BANKS}/{bank}/llm-requests", **wanted)

    def _pages(self, shape: type[ItemPage[Shape]], path: str, **params: str) -> Iterator[Shape]:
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


@per_vault
def api_of(vault: OpenVault) -> HindsightApi:
    settings = vault.settings.hindsight
    if settings.url is None:
        raise InvalidInput("No Hindsight is set. See the setting `hindsight.url`.")

    def api_key() -> str | None:
        path = settings.api_key_file
        return read_secret(path, "hindsight.api_key_file").get_secret_value() if path else None

    api = HindsightApi(settings.url, api_key)
    weakref.finalize(vault.store, api.close)
    return api


def bank_prefix(vault: OpenVault) -> str:
    """Each vault has its own, so that several can share one Hindsight."""
    return f"memvault-{vault.store.id_for(IdKind.GROUP, 'hindsight')[-8:]}-"


def bank_of(vault: OpenVault, workspace: str) -> str:
    return bank_prefix(vault) + workspace
