"""`pintalk mcp`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import Failure
from bridge.cli.send import find_bridge


def mcp(
    simulated: Annotated[bool, typer.Option("--sim", help="Talk to the simulator.")] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The set-up that the bridge runs.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The --data of that bridge.")
    ] = None,
) -> None:
    """Serve MCP on standard input and output, for the bridge that runs here with --http."""
    from bridge.mcp import NOT_INSTALLED, is_installed

    if not is_installed():
        raise Failure(NOT_INSTALLED)
    from mcp.server.stdio import stdio_server

    from bridge.mcp.server import mcp_server
    from bridge.web.client import Client, SendError

    def bridge(context: object) -> Client:
        """Looked for at each call, since it may have been restarted."""
        try:
            return Client(find_bridge(data, config, simulated=simulated))
        except Failure as failure:
            raise SendError(str(failure)) from None

    async def serve() -> None:
        server = mcp_server(bridge)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(serve())
