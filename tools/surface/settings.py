"""The settings, and the names of the environment's variables."""

import re
from collections.abc import Iterator
from pathlib import Path

from memvault.core.vault.settings import Settings
from tools.surface import markdown
from tools.surface.model import Entry, Schema, Surface

_REPOSITORY = Path(__file__).parents[2]
_VARIABLES_BY_FILES = {
    "src/**/*.py": r'"(MEMVAULT_\w+)"',
    "services/**/*.py": r'"((?:MEMVAULT|GRAPHD)_\w+)"',
    "deploy/bootstrap": r"\$\{?(STACK_\w+)",
    "compose.yml": r"\$\{(STACK_\w+)",
}
_INTRODUCTION = """\
Each is a key of `config.toml` in the home, and a variable: `limits.text_mib` is `MEMVAULT_LIMITS__TEXT_MIB`.
[Settings](../operate/settings.md) says how they are read, and has the other variables."""


def surface() -> Surface:
    schema = Settings.model_json_schema()
    described = Surface({}, schema.pop("$defs"))
    naming = {fact: Settings.model_config.get(fact) for fact in ("env_prefix", "env_nested_delimiter")}
    variables: set[str] = set()
    for files, variable in _VARIABLES_BY_FILES.items():
        for path in _REPOSITORY.glob(files):
            variables.update(re.findall(variable, path.read_text("utf-8")))
    entries: dict[str, Entry] = {name: {} for name in variables}
    return Surface(entries | {"config.toml": {"facts": naming, "takes": schema}}, described.types)


def page() -> str:
    settings = surface()
    rows = [
        (
            f"`{name}`",
            field.get("description", ""),
            markdown.values_of(field, settings),
            markdown.default_of(field),
        )
        for name, field in _flat(settings.entries["config.toml"]["takes"], settings)
    ]
    return markdown.page(
        "Every setting", _INTRODUCTION, markdown.table(("Setting", "Meaning", "Values", "Default"), rows)
    )


def _flat(schema: Schema, settings: Surface, prefix: str = "") -> Iterator[tuple[str, Schema]]:
    for name, field in schema["properties"].items():
        if "properties" in (group := settings.resolved(field)):
            yield from _flat(group, settings, f"{prefix}{name}.")
        else:
            yield prefix + name, field
