"""The base of everything that is stored or crosses a layer."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict


def field_descriptions(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field, inherited ones included."""
    return {
        field: description
        for each in reversed(model.__mro__)
        if issubclass(each, BaseModel) and each.__module__.startswith("memvault")
        for field, description in _descriptions_in(each.__module__).get(each.__name__, {}).items()
    }


@cache
def _descriptions_in(module: str) -> dict[str, dict[str, str]]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: _described(node) for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def _described(definition: ast.ClassDef) -> dict[str, str]:
    descriptions = {}
    for neighbours in pairwise(definition.body):
        match neighbours:
            case ast.AnnAssign(target=ast.Name(field)), ast.Expr(ast.Constant(str(description))):
                descriptions[field] = inspect.cleandoc(description)
    return descriptions


def _describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for field, description in field_descriptions(model).items():
        if field in schema.get("properties", {}):
            schema["properties"][field].setdefault("description", description)


class Value(BaseModel):
    """A frozen model that refuses unknown fields."""

    # A command pays only for the types it touches: validators are built at first use, and the source is
    # read for descriptions only when a JSON schema is wanted, unlike with `use_attribute_docstrings`.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        json_schema_extra=_describe_fields,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )
