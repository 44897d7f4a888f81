"""The MCP server: tools over the library, each call bound to one workspace.

A capability defines its tools in its `tools.py`, and `catalogue.py` lists them. A tool is called with a
`ToolCall`: the vault, as its caller may see it. What an agent is shown of the tools is written out in
`listing.json` by `make reference`, so that `greeting.py` can answer before anything is imported. Stored text
reaches an agent only quoted, inside a frame.
"""
