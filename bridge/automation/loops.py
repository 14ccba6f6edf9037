"""Telling rules that feed each other from rules that a busy person keeps setting off."""

from collections import deque

_LIMITS = ((2, 20, 10), (1, 40, 10), (2, 50, 60), (1, 100, 60))
"""A loop is at least this many rules, moving one device this often, within these seconds."""


class Loops:
    def __init__(self) -> None:
        self._moves: dict[str, deque[tuple[float, str]]] = {}

    def moved(self, device: str, rule: str, now: float) -> list[str]:
        """The rules of the loop that this move completes, if it does."""
        moves = self._moves.setdefault(device, deque(maxlen=max(n for _, n, _ in _LIMITS)))
        moves.append((now, rule))
        for rules, times, seconds in _LIMITS:
            if len(moves) >= times and now - moves[-times][0] <= seconds:
                names = list(dict.fromkeys(name for _, name in list(moves)[-times:]))
                if len(names) >= rules:
                    moves.clear()
                    return names
        return []

    def forget(self, rule: str) -> None:
        for moves in self._moves.values():
            if any(name == rule for _, name in moves):
                moves.clear()
