"""Python annotations as schemas."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from tools.surface.model import Schema, with_fields

_JSON_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def schema_of(annotation: Any, types: dict[str, Schema]) -> Schema:
    """Classes with fields are added to `types`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any or annotation is object:
        return {}
    if annotation is Self:
        return {"type": "Self"}
    if origin is Annotated:
        return schema_of(arguments[0], types)
    if origin in (Union, UnionType):
        return {"anyOf": [schema_of(each, types) for each in arguments]}
    if origin is Literal:
        return {"type": _JSON_NAMES[type(arguments[0])], "enum": list(arguments)}
    return _generic(origin, arguments, types) if origin else _plain(annotation, types)


def properties_of(kind: type) -> dict[str, Callable[..., Any]]:
    """The getters of its public properties, but for those that Pydantic brings."""
    return {
        name: getter
        for name, member in inspect.getmembers_static(kind)
        if isinstance(member, property | cached_property) and name[0] != "_" and name not in vars(BaseModel)
        if (getter := member.fget if isinstance(member, property) else member.func)
    }


def _generic(origin: type, arguments: tuple[Any, ...], types: dict[str, Schema]) -> Schema:
    named = {"type": origin.__name__}
    if origin.__name__ == "Callable":  # What the caller's function is handed must stay exactly as it is.
        return named | {"handed": [getattr(each, "__name__", str(each)) for each in arguments[0]]}
    if origin is tuple and arguments[-1] is not ...:
        return named | {"prefixItems": [schema_of(each, types) for each in arguments]}
    return named | {"items": schema_of(arguments[-1 if issubclass(origin, Mapping) else 0], types)}


def _plain(kind: Any, types: dict[str, Schema]) -> Schema:
    if hasattr(kind, "__supertype__"):
        return schema_of(kind.__supertype__, types)
    if issubclass(kind, Enum):
        values = [member.value for member in kind]
        return {"type": _JSON_NAMES[type(values[0])], "enum": values}
    if not (issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")):
        return {"type": _JSON_NAMES.get(kind, kind.__name__)}
    name = f"{kind.__module__.removeprefix('memvault.')}.{kind.__name__}"
    if name not in types:
        types[name] = {}  # It may hold itself.
        types[name] = _with_attributes(kind, types)
    return {"$ref": name}


def _with_attributes(kind: type, types: dict[str, Schema]) -> Schema:
    hints, required = get_type_hints(kind), []
    if issubclass(kind, BaseModel):
        hints = {name: hints[name] for name in kind.model_fields}
        required = [name for name, field in kind.model_fields.items() if field.is_required()]
    hints |= {name: get_type_hints(getter)["return"] for name, getter in properties_of(kind).items()}
    return with_fields({name: schema_of(hint, types) for name, hint in hints.items()}, required)
