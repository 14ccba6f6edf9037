"""Our boards and other makers' gear, as the one set of devices that the engine commands."""

import asyncio
from collections.abc import Awaitable, Callable

from bridge.boards import Fleet
from bridge.commands import DeviceState, Move, Note
from bridge.devices.backend import Backend
from bridge.devices.reports import Answer, Event, Presence
from bridge.gear.fleet import GearFleet


class Backends:
    def __init__(self, boards: Fleet, gear: GearFleet) -> None:
        self.boards = boards
        self.gear = gear
        self._all: tuple[Backend, ...] = boards, gear

    @property
    def generation(self) -> int:
        return self.boards.generation

    def start(self) -> None:
        for backend in self._all:
            backend.start()

    async def close(self) -> None:
        await asyncio.gather(*(backend.close() for backend in self._all))

    def subscribe(self, callback: Callable[[Event], None]) -> None:
        for backend in self._all:
            backend.subscribe(callback)

    def presence(self, board: str) -> Presence:
        return self._with(board).presence(board)

    def state(self, target: str) -> DeviceState | None:
        return self._of(target).state(target)

    async def wait_online(self, *boards: str) -> None:
        for board in boards:
            await self._with(board).wait_online(board)
        for backend in () if boards else self._all:
            await backend.wait_online()

    async def move(self, target: str, move: Move) -> Answer:
        return await self._of(target).move(target, move)

    async def read(self, target: str) -> Answer:
        return await self._of(target).read(target)

    async def fetch(self, target: str) -> bytes | None:
        return await self.boards.fetch(target)

    def stop(self) -> Awaitable[dict[str, Answer]]:
        sent = [backend.stop() for backend in self._all]  # the boards first: they number it

        async def answers() -> dict[str, Answer]:
            return {board: answer for each in sent for board, answer in (await each).items()}

        return asyncio.ensure_future(answers())

    def resume(self) -> Awaitable[dict[str, Answer]]:
        return self.boards.resume()

    def standing(self) -> tuple[Note, ...]:
        return self.gear.standing()

    def _of(self, target: str) -> Backend:
        return self.gear if self.gear.carries(target) else self.boards

    def _with(self, board: str) -> Backend:
        return self.gear if board in self.gear.keepers else self.boards
