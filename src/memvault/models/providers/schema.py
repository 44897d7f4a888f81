"""A Pydantic shape as the subset of JSON Schema that every service's strict mode accepts."""

from typing import Any

from pydantic import BaseModel

JsonSchema = dict[str, Any]

# Services refuse bounds and defaults. The reply is still validated against the whole shape.
_PORTABLE_KEYWORDS = ("type", "description", "enum", "const")


def strict_schema(shape: type[BaseModel]) -> JsonSchema:
    """Every property is required and no other is allowed. The shape must not be recursive."""
    schema = shape.model_json_schema()
    return {"title": shape.__name__, **_strict(schema, schema.get("$defs", {}))}


def _strict(node: JsonSchema, definitions: dict[str, JsonSchema]) -> JsonSchema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    strict = {keyword: node[keyword] for keyword in _PORTABLE_KEYWORDS if keyword in node}
    if "anyOf" in node:
        strict["anyOf"] = [_strict(option, definitions) for option in node["anyOf"]]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if "properties" in node:
        properties = {name: _strict(value, definitions) for name, value in node["properties"].items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict
