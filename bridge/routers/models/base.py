"""What the model routers share: the prompt, the deadline, reading the answer, and the guards."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bridge.commands import Catalog, Note, Plan
from bridge.config import Config
from bridge.routers.guards import Guard
from bridge.routers.models.answer import read_answer
from bridge.routers.models.prompt import Inputs, Prompt
from bridge.routers.models.server import Server
from bridge.routers.router import Context, Passed


class ModelRouter(ABC):
    name: str

    def __init__(self, catalog: Catalog, config: Config, server: Server) -> None:
        self._catalog = catalog
        self._config = config
        self._server = server
        self._prompt = Prompt(catalog, config)
        self._guard = Guard(catalog, config)
        self.tokens = 0
        """What every call so far has cost, also those whose answer was of no use."""

    async def route(self, text: str, context: Context) -> Plan:
        inputs = self._prompt.inputs(text, context.recent)
        async with self._attempt():
            answer, cost = await self._ask(inputs, context.user)
            tokens = cost if isinstance(cost, int) else None
            self.tokens += tokens or 0
            steps = read_answer(self._catalog, self._config, text, answer)
        return Plan(steps, self.name, self._guard.doubts(text, steps, context), tokens)

    @abstractmethod
    async def check(self) -> None:
        """Raise `Passed` if the address, the key or the app is wrong. Costs no model call."""

    def warm(self) -> None:  # noqa: B027
        """Have the server load its model, in the background and with no deadline."""

    async def close(self) -> None:
        await self._server.close()

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[None]:
        """One deadline over every request, since an answer that comes late must not act."""
        seconds = self._config.router.timeout
        try:
            try:
                async with asyncio.timeout(seconds):
                    yield
            except TimeoutError:
                self.warm()
                note = Note("model_timeout", server=self._server.title, seconds=seconds)
                raise Passed(note) from None
        except Passed:
            self._forget()
            raise

    @abstractmethod
    async def _ask(self, inputs: Inputs, user: str) -> tuple[str, object]:
        """The model's whole answer, and the count of tokens if the server gave one."""

    @abstractmethod
    def _forget(self) -> None:
        """Drop what was learnt about the server: after a failure its owner may change it."""
