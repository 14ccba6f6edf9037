"""How flashing fails."""


class FlashError(Exception):
    """The text, in English, says why and what to do. It never holds a secret."""
