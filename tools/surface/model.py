"""Every interface is described in the same terms, so that one check serves them all."""

from dataclasses import dataclass
from typing import Any, TypedDict

Schema = dict[str, Any]
"""JSON Schema."""


class Entry(TypedDict, total=False):
    """A command, route, tool, setting or Python name."""

    takes: Schema
    gives: Schema
    order: list[str]
    """The arguments that can be given by position."""
    facts: dict[str, Any]
    """Whatever else must stay as it is."""


@dataclass(frozen=True)
class Surface:
    """One interface: its entries, and the types that they share."""

    entries: dict[str, Entry]
    types: dict[str, Schema]
    """What a `$ref` leads to. Their names are not part of the promise."""

    def resolved(self, schema: Schema) -> Schema:
        if "$ref" not in schema:
            return schema
        beside = {keyword: value for keyword, value in schema.items() if keyword != "$ref"}
        return self.types[schema["$ref"].rpartition("/")[2]] | beside

    def alternatives(self, schema: Schema) -> list[Schema]:
        schema = self.resolved(schema)
        if not (options := schema.get("anyOf") or schema.get("oneOf")):
            return [schema]
        beside = {keyword: value for keyword, value in schema.items() if keyword not in ("anyOf", "oneOf")}
        return [each for option in options for each in self.alternatives(option | beside)]


def with_fields(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
