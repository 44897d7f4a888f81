"""The REST service: a route for each operation, MCP over HTTP, and the probes. It alone opens the vault."""
