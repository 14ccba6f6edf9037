class Problem(Exception):
    """A request that is turned away. The text says why, and becomes the answer's `error`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
