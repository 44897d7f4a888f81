"""Every interface is described in the same terms, so that one check serves them all."""

import json
from dataclasses import dataclass
from typing import Any, TypedDict

Schema = dict[str, Any]
"""JSON Schema. The library's types go by their Python names where JSON has none."""

_PROSE = ("title", "description", "discriminator")
_BY_NAME = ("properties", "patternProperties")
_LITERAL = ("default", "const", "enum")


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

    def snapshot(self) -> dict[str, Any]:
        """As plain data, without prose."""
        entries = {
            name: {
                part: _bare(value) if part in ("takes", "gives") else value for part, value in each.items()
            }
            for name, each in sorted(self.entries.items())
        }
        types = {name: _bare(schema) for name, schema in sorted(self.types.items())}
        return dict(json.loads(json.dumps({"entries": entries, "types": types})))


def with_fields(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _bare(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_bare(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {keyword: value for keyword, value in schema.items() if keyword not in _PROSE}
    for keyword, value in kept.items():
        if keyword in _BY_NAME:
            kept[keyword] = {name: _bare(each) for name, each in value.items()}
        elif keyword not in _LITERAL:
            kept[keyword] = value.rpartition("/")[2] if keyword == "$ref" else _bare(value)
    return kept
