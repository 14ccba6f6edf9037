"""An object in a process of its own, so that no contender shares a loop or a heap with another."""

import asyncio
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from multiprocessing.connection import Connection
from typing import Any

import psutil

PATIENCE = 120

Opener = Callable[..., AbstractAsyncContextManager[object]]


class Worker:
    def __init__(self, pid: int | None, pipe: Connection) -> None:
        self.process = psutil.Process(pid)
        self._pipe = pipe

    def call(self, method: str, *args: object) -> Any:
        """Await a method of the object over there."""
        self._pipe.send((method, args))
        return _answer(self._pipe)


@contextmanager
def worker(opener: Opener, *args: object) -> Iterator[Worker]:
    """Enters `opener(*args)` in a new process, which is killed afterwards."""
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_main, args=(opener, args, theirs))
    process.start()
    theirs.close()
    try:
        _answer(ours)
        yield Worker(process.pid, ours)
    finally:
        process.kill()
        process.join()


def _answer(pipe: Connection) -> Any:
    if not pipe.poll(PATIENCE):
        raise TimeoutError(f"a worker has been silent for {PATIENCE} s")
    return pipe.recv()


def _main(opener: Opener, args: tuple[object, ...], pipe: Connection) -> None:
    async def serve() -> None:
        async with opener(*args) as subject:
            pipe.send(None)
            while True:
                method, given = await asyncio.to_thread(pipe.recv)
                pipe.send(await getattr(subject, method)(*given))

    asyncio.run(serve())
