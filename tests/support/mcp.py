import os
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from tests.support.servers import PATIENCE_SECONDS


class Agent:
    """The official client, without the `await`s."""

    def __init__(self, portal, client):
        self.portal, self.client, self.answered = portal, client, set()

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def __call__(self, tool, meta=None, *, fails=False, **arguments):
        try:
            result = self.portal.call(partial(self.client.call_tool, tool, arguments, meta=meta))
        except MCPError as error:
            if fails is None and error.code == types.INVALID_PARAMS:  # This caller has no such tool.
                return error.message
            raise
        [content] = result.content
        assert fails in (None, result.is_error), content.text
        if not fails:
            self.answered.add(tool)
        return content.text


@contextmanager
def connected(transport, **options):
    with start_blocking_portal() as portal:
        client = Client(transport, read_timeout_seconds=PATIENCE_SECONDS, **options)
        with portal.wrap_async_context_manager(client):
            yield Agent(portal, client)


def over_stdio(*arguments, env=(), **options):
    command = ["-m", "memvault", "mcp", *map(str, arguments)]
    started = StdioServerParameters(command=sys.executable, args=command, env=os.environ | dict(env))
    return connected(started, **{"mode": "legacy"} | options)


def over_http(server, token, query="", **options):
    @asynccontextmanager
    async def transport():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE_SECONDS) as http,
            streamable_http_client(f"{server.url}/mcp{query}", http_client=http) as streams,
        ):
            yield streams

    return connected(transport(), **options)
