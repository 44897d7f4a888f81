"""The MCP tools."""

from pydantic.json_schema import models_json_schema

from memvault.client.mcp.catalogue import TOOLS
from memvault.client.mcp.tool import Tool
from tools.surface import markdown
from tools.surface.model import Entry, Surface

_INTRODUCTION = """\
Each tool is shown with the description that an agent reads. Arguments in bold are required. One that needs a
right is neither listed nor known without it.
[Codex and Claude Code](../start/agents.md#the-agents-tools) says which project and vault they work on."""


def surface() -> Surface:
    schemas, shared = models_json_schema([(tool.arguments, "validation") for tool in TOOLS])
    entries: dict[str, Entry] = {
        tool.name: {
            "facts": {"right": tool.needs, "external": tool.is_external, "read_only": tool.read_only},
            "takes": schemas[tool.arguments, "validation"],
        }
        for tool in TOOLS
    }
    return Surface(entries, shared["$defs"])


def page() -> str:
    tools = surface()
    contents = [
        (f"[{tool.name}](#{tool.name})", tool.title, _needs(tool), "Yes" if tool.read_only else "No")
        for tool in TOOLS
    ]
    blocks = [_INTRODUCTION, markdown.table(("Tool", "Does", "Needs", "Read-only"), contents)]
    for tool in TOOLS:
        takes = tools.resolved(tools.entries[tool.name]["takes"])
        rows = [
            (
                f"**`{name}`**" if name in takes.get("required", ()) else f"`{name}`",
                field.get("description", ""),
                markdown.values_of(field, tools),
                markdown.default_of(field),
            )
            for name, field in takes["properties"].items()
        ]
        arguments = markdown.table(("Argument", "Meaning", "Values", "Default"), rows)
        blocks += [f"## {tool.name}", markdown.prose(tool.description), arguments]
    return markdown.page("MCP tools", *blocks)


def _needs(tool: Tool) -> str:
    return " and ".join([f"`{tool.needs}`"] * bool(tool.needs) + ["an external use"] * tool.is_external)
