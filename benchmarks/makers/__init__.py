"""How well the offline routers follow what makers say."""
