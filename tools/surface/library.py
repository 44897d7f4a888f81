"""The library's public names, with their signatures."""

import inspect
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from pydantic import BaseModel

import memvault
from memvault.client.shell.shell import Shell
from memvault.features.pages.client import Migration
from tools.surface.model import Entry, Schema, Surface, with_fields
from tools.surface.python_types import properties_of, schema_of

INTERNAL = ("backend", "Query.masked", "Query.requiring", "ImportReport.news_since", "Shell.__init__")
"""No underscore marks these, since other modules of memvault use them."""
_SPECIAL = ("__init__", "__enter__", "__exit__", "__aenter__", "__aexit__")
_IMPORTED_LATE = {"Migration": Migration, "Shell": Shell}


def surface() -> Surface:
    public = {name: getattr(memvault, name) for name in memvault.__all__}
    described = surface_of(public | {"Shell": Shell})
    described.entries["MemvaultError.code"] = {"gives": {"enum": sorted(_codes(memvault.MemvaultError))}}
    return described


def surface_of(public: dict[str, Any]) -> Surface:
    entries: dict[str, Entry] = {}
    types: dict[str, Schema] = {}
    for name, value in public.items():
        if inspect.isfunction(value):
            entries[name] = _entry(value, "function", types)
            continue
        entries[name] = {"gives": schema_of(value, types)}
        for member, kind, function in _members(value):
            if f"{name}.{member}" not in INTERNAL:
                entries[f"{name}.{member}"] = _entry(function, kind, types)
    return Surface(entries, types)


def _members(owner: type) -> Iterator[tuple[str, str, Callable[..., Any]]]:
    for name, getter in properties_of(owner).items():
        yield name, "property", getter
    for name, member in inspect.getmembers_static(owner):
        is_public = name[0] != "_" or name in _SPECIAL
        function = member.__func__ if isinstance(member, classmethod) else member
        is_inherited = issubclass(owner, BaseModel) and (name in vars(BaseModel) or name == "but")
        if is_public and inspect.isfunction(function) and not is_inherited:
            yield name, "class method" if isinstance(member, classmethod) else "method", function


def _entry(function: Callable[..., Any], kind: str, types: dict[str, Schema]) -> Entry:
    hints = get_type_hints(function, localns=_IMPORTED_LATE)
    given = list(inspect.signature(function).parameters.values())[kind != "function" :]
    fields: dict[str, Schema] = {}
    required, order = [], []
    for parameter in (each for each in given if each.name not in INTERNAL):
        hint, name = hints[parameter.name], str(parameter).partition(":")[0]  # With its stars.
        if get_origin(hint) is Unpack:
            fields |= {key: schema_of(each, types) for key, each in get_type_hints(*get_args(hint)).items()}
            continue
        fields[name] = schema_of(hint, types)
        if parameter.default is not Parameter.empty:
            default = "a function" if callable(parameter.default) else parameter.default
            fields[name] |= {} if default is None else {"default": default}
        elif name[0] != "*":
            required.append(name)
        if parameter.kind not in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
            order.append(name)
    return {
        "facts": {"kind": f"async {kind}" if inspect.iscoroutinefunction(function) else kind},
        "order": order,
        "takes": with_fields(fields, required),
        "gives": schema_of(hints["return"], types),
    }


def _codes(kind: type[memvault.MemvaultError]) -> set[str]:
    ours = (each for each in kind.__subclasses__() if each.__module__ == kind.__module__)
    return {kind.code}.union(*map(_codes, ours))
