"""The MCP server: tools over the library, each call bound to one workspace."""
