"""The routes, as the server's OpenAPI document describes them."""

from contextlib import closing, nullcontext
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from memvault.core.vault.opening import open_vault
from memvault.core.vault.operations import OPERATIONS
from memvault.core.vault.settings import load_settings
from memvault_api.service import create_service
from tools.surface import markdown
from tools.surface.model import Entry, Schema, Surface, with_fields

_RIGHTS = {f"{each.method} {each.path}": each.right.value for each in OPERATIONS}
_INTRODUCTION = """\
A `GET` takes its fields in the query, and a `POST` as a JSON object. Those in bold are required. Right is
what the token's [contract](../guides/access.md#tokens-and-contracts) must give. `/openapi.json` has every
type, limit and default, and [Programming](../guides/programming.md#server) the tokens and errors."""


def surface() -> Surface:
    return surface_of(_document())


def surface_of(document: dict[str, Any]) -> Surface:
    routes = Surface({}, document["components"]["schemas"])
    entries = {name: _entry(name, operation, routes) for name, operation in _operations(document).items()}
    return Surface(entries, routes.types)


def page() -> str:
    routes = surface()
    rows = [
        (
            markdown.code(name),
            operation["summary"],
            routes.entries[name]["facts"]["right"] or "",
            _fields_taken(routes.entries[name]["takes"], operation),
            _fields_given(operation["responses"]["200"], routes),
        )
        for name, operation in _operations(_document()).items()
    ]
    return markdown.page(
        "Routes", _INTRODUCTION, markdown.table(("Route", "Does", "Right", "Takes", "Gives"), rows)
    )


@cache
def _document() -> dict[str, Any]:
    with TemporaryDirectory() as home, closing(open_vault(load_settings(home))) as vault:
        return create_service(vault, lambda: True, lambda _: nullcontext()).openapi()


def _operations(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        f"{method.upper()} {path}": operation
        for path, by_method in sorted(document["paths"].items())
        for method, operation in by_method.items()
    }


def _entry(name: str, operation: dict[str, Any], routes: Surface) -> Entry:
    parameters = operation.get("parameters", [])
    body = routes.alternatives(_content(operation.get("requestBody", {})))[0]
    fields = {each["name"]: each["schema"] for each in parameters} | body.get("properties", {})
    required = [*(each["name"] for each in parameters if each["required"]), *body.get("required", ())]
    # The routes that carry a file's bytes are not operations, and are the owner's.
    right = _RIGHTS.get(name, "manage") if "security" in operation else None
    return {
        "facts": {"id": operation["operationId"], "right": right},
        "takes": with_fields(fields, required),
        "gives": _content(operation["responses"]["200"]),
    }


def _content(message: dict[str, Any]) -> Schema:
    return next((each["schema"] for each in message.get("content", {}).values()), {})


def _fields_taken(takes: Schema, operation: dict[str, Any]) -> str:
    required = takes.get("required", ())
    shown = [f"**`{name}`**" for name in takes["properties"] if name in required]
    shown += [f"`{name}`" for name in takes["properties"] if name not in required]
    has_bytes = _content(operation.get("requestBody", {})).get("format") == "binary"
    return ", ".join(shown + ["bytes"] * has_bytes)


def _fields_given(reply: dict[str, Any], routes: Surface) -> str:
    schema = routes.resolved(_content(reply))
    return "bytes" if schema.get("format") == "binary" else markdown.code(*schema.get("properties", ()))
