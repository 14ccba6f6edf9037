"""An MCP server for a running bridge. It is a client of the HTTP API, and so has its checks.

The SDK is an extra and slow to import, so nothing here is imported until it is asked for.
"""

from importlib.util import find_spec

NOT_INSTALLED = 'MCP is an extra. In pintalk\'s folder, run: pip install ".[mcp]"'


def is_installed() -> bool:
    return find_spec("mcp") is not None
