"""The commands, with their arguments and flags."""

import textwrap
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, get_args

import typer

from memvault.cli.main import PANELS, app
from memvault.hook.main import AGENTS
from tools.surface import markdown
from tools.surface.model import Entry, Schema, Surface, with_fields

_SCHEMA_BY_TYPE: dict[type, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    Path: {"type": "string", "format": "path"},
}
_EVERYWHERE = ("--json", "--workspace")
_INTRODUCTION = """\
`--json` prints one JSON document. `--workspace`, or `-w`, defaults to the current project's workspace, else
to `default`. TIME is RFC 3339, and a bare date is 00:00 UTC. [Programming](../guides/programming.md#command)
has the exit statuses, and [Codex and Claude Code](../start/agents.md#the-hook-and-its-spool)
the program `memvault-hook`."""


def surface() -> Surface:
    hook = with_fields({"AGENT": {"type": "string", "enum": list(AGENTS)}}, ["AGENT"])
    return Surface(surface_of(app).entries | {"memvault-hook": {"takes": hook, "order": ["AGENT"]}}, {})


def surface_of(program: typer.Typer) -> Surface:
    commands = _walk(typer.main.get_command(program), "memvault")
    return Surface({words: _entry(command) for words, command in commands}, {})


def page() -> str:
    root: Any = typer.main.get_command(app)
    contents = [(panel, ", ".join(f"[{name}](#{name})" for name in names)) for panel, names in PANELS.items()]
    blocks = [_INTRODUCTION, markdown.table(("To", "Commands"), contents)]
    for name in root.list_commands(None):
        for words, command in _walk(root.get_command(None, name), name):
            blocks += _section(words, command)
    return markdown.page("Commands", *blocks)


def _walk(command: Any, words: str) -> Iterator[tuple[str, Any]]:
    yield words, command
    for name in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from _walk(command.get_command(None, name), f"{words} {name}")


def _entry(command: Any) -> Entry:
    fields = {name: _schema(each) for each in command.params for name in _names(each)}
    return {
        "order": [_names(each)[0] for each in command.params if _is_argument(each)],
        "takes": with_fields(fields, [_names(each)[0] for each in command.params if each.required]),
    }


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _names(parameter: Any) -> list[str]:
    if _is_argument(parameter):
        return [(parameter.metavar or parameter.name.upper()).strip("[].")]
    return [*parameter.opts, *parameter.secondary_opts]


def _is_repeated(parameter: Any) -> bool:
    return bool(parameter.multiple or parameter.nargs == -1)


def _schema(parameter: Any) -> Schema:
    annotation = parameter.type_descriptor.annotation
    annotation = get_args(annotation)[0] if _is_repeated(parameter) else annotation
    one = _schema_of(annotation) | {
        bound: value
        for bound, value in (("minimum", parameter.min), ("maximum", parameter.max))
        if value is not None
    }
    schema: Schema = {"anyOf": [one, {"type": "array", "items": one}]} if _is_repeated(parameter) else one
    default = str(parameter.default) if isinstance(parameter.default, Path) else parameter.default
    return schema if default is None else schema | {"default": default}


def _schema_of(annotation: Any) -> Schema:
    if issubclass(annotation, Enum):
        return {"type": "string", "enum": [member.value for member in annotation]}
    return _SCHEMA_BY_TYPE.get(annotation, _SCHEMA_BY_TYPE[Path])  # The rest are files that Typer opens.


def _section(words: str, command: Any) -> list[str]:
    shown = [each for each in command.params if not each.hidden]
    usage = " ".join(["memvault", words, *map(_usage, shown)])
    rows = [_row(each) for each in shown if _names(each)[0] not in _EVERYWHERE]
    return [
        f"{'###' if ' ' in words else '##'} {words}",
        *map(markdown.prose, (command.help or "").split("\n\n")),
        "" if hasattr(command, "commands") and not shown else f"```text\n{_wrapped(usage)}\n```",
        markdown.table(("", "Meaning", "Values", "Default"), [row for row in rows if any(row[1:])]),
    ]


def _wrapped(usage: str) -> str:
    lines = textwrap.wrap(usage, 100, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ")


def _usage(parameter: Any) -> str:
    """With NUL for a space at which no line may break."""
    text = _names(parameter)[0]
    if not _is_argument(parameter) and not parameter.is_flag:
        text += f"\0{parameter.metavar or text[2:].upper().replace('-', '_')}"
    return (text if parameter.required else f"[{text}]") + "..." * _is_repeated(parameter)


def _row(parameter: Any) -> tuple[str, ...]:
    schema = _schema(parameter)
    values = markdown.values_of(schema.get("anyOf", [schema])[0], Surface({}, {}))
    default = "" if parameter.default is False else markdown.default_of(schema)
    return (
        markdown.code(*_names(parameter)),
        parameter.help or "",
        "" if values in ("string", "boolean") else values,
        parameter.show_default if isinstance(parameter.show_default, str) else default,
    )
