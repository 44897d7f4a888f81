"""Hindsight's JSON, as far as memvault reads or writes it."""

from typing import Any, Generic, TypeVar

from pydantic import AliasChoices, BaseModel, Field

T = TypeVar("T")


class Done(BaseModel):
    pass


class Page(BaseModel, Generic[T]):
    items: list[T] = Field(validation_alias=AliasChoices("items", "banks"))
    total: int


class Features(BaseModel):
    observations: bool
    """False where Hindsight has no model."""
    llm_trace: bool = False


class Version(BaseModel):
    features: Features


class Bank(BaseModel):
    bank_id: str
    name: str | None = None
    fact_count: int = 0
    last_write_at: str | None = None


class Item(BaseModel):
    document_id: str
    content: str
    timestamp: str
    tags: list[str]
    metadata: dict[str, str]


class Document(BaseModel):
    id: str
    memory_unit_count: int
    document_metadata: dict[str, Any] | None = None

    def number(self, name: str) -> int:
        """0 unless memvault wrote it."""
        written = str((self.document_metadata or {}).get(name))
        return int(written) if written.isdecimal() else 0


class Tokens(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    thoughts_tokens: int | None = None


class Retained(BaseModel):
    usage: Tokens | None = None


class Started(BaseModel):
    operation_id: str


class Operation(BaseModel):
    status: str


class Fact(BaseModel):
    text: str
    document_id: str | None = None
    source_fact_ids: list[str] | None = None


class Recalled(BaseModel):
    results: list[Fact]
    source_facts: dict[str, Fact] | None = None

    def documents_behind(self, fact: Fact) -> list[str]:
        """An observation has no document of its own, and counts only for those it was drawn from."""
        sources = ((self.source_facts or {}).get(each) for each in fact.source_fact_ids or ())
        return [each.document_id for each in (fact, *sources) if each and each.document_id]
