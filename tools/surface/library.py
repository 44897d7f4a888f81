"""The names that `memvault` exports, with their methods. What these return is held with the routes."""

import inspect
from collections.abc import Callable, Iterator
from functools import cached_property
from inspect import Parameter
from typing import Any, Unpack, get_args, get_origin

from pydantic import BaseModel

import memvault
from memvault.client.shell.shell import Shell, ShellResult
from tools.surface.model import Entry, Schema, Surface, with_fields

INTERNAL = ("backend", "call", "call_in_thread", "but", "masked", "requiring", "news_since", "Shell.__init__")
"""The manual does not show these. No underscore marks them, since other modules of memvault use them."""
_SPECIAL = ("__init__", "__enter__", "__aenter__")
_UNTYPED: Schema = {"type": "string"}
"""The manual gives no types for the library, so a snapshot says none."""


def surface() -> Surface:
    exported = {name: getattr(memvault, name) for name in memvault.__all__}
    described = surface_of(exported | {"Shell": Shell, "Shell.run()": ShellResult})
    codes = {"code": {"enum": sorted(_codes(memvault.MemvaultError))}}
    return Surface(described.entries | {"MemvaultError": {"gives": with_fields(codes, [])}}, {})


def surface_of(public: dict[str, Any]) -> Surface:
    entries: dict[str, Entry] = {}
    for name, value in public.items():
        if inspect.isfunction(value):
            entries[name] = _entry(value, is_method=False)
            continue
        attributes = [*getattr(value, "model_fields", ())]
        for member, static in _members(value):
            if isinstance(static, property | cached_property):
                attributes.append(member)
            elif inspect.isfunction(function := getattr(static, "__func__", getattr(value, member))):
                entries[f"{name}.{member}"] = _entry(function, is_method=True)
        entries[name] = {"gives": with_fields(dict.fromkeys(attributes, _UNTYPED), [])}
    return Surface({name: entry for name, entry in entries.items() if name not in INTERNAL}, {})


def _members(owner: type) -> Iterator[tuple[str, Any]]:
    for name, static in inspect.getmembers_static(owner):
        is_pydantics = issubclass(owner, BaseModel) and hasattr(BaseModel, name)
        if (name[0] != "_" or name in _SPECIAL) and name not in INTERNAL and not is_pydantics:
            yield name, static


def _entry(function: Callable[..., Any], *, is_method: bool) -> Entry:
    fields: dict[str, Schema] = {}
    required, order = [], []
    for parameter in list(inspect.signature(function).parameters.values())[is_method:]:
        if get_origin(parameter.annotation) is Unpack:
            fields |= dict.fromkeys(get_args(parameter.annotation)[0].__annotations__, _UNTYPED)
        elif parameter.name not in INTERNAL:
            name = str(
                parameter.replace(annotation=Parameter.empty, default=Parameter.empty)
            )  # With its stars.
            has_plain_default = isinstance(parameter.default, str | int | float)
            fields[name] = _UNTYPED | ({"default": parameter.default} if has_plain_default else {})
            if parameter.default is Parameter.empty and name[0] != "*":
                required.append(name)
            if parameter.kind not in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
                order.append(name)
    facts = {"async": inspect.iscoroutinefunction(function)}
    return {"facts": facts, "order": order, "takes": with_fields(fields, required)}


def _codes(kind: type[memvault.MemvaultError]) -> set[str]:
    ours = (each for each in kind.__subclasses__() if each.__module__ == kind.__module__)
    return {kind.code}.union(*map(_codes, ours))
