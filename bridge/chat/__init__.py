"""Where people talk to the bridge: Discord, the terminal, and speech in either."""
