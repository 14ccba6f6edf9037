"""The page and the HTTP API. Nothing is imported here, so that `send` need not load aiohttp."""
