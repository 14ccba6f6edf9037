"""Lines from standard input, without blocking the event loop."""

import asyncio
import codecs
import sys
import threading
from collections.abc import AsyncGenerator
from contextlib import suppress

from bridge.commands import MAX_MESSAGE

_CHUNK = 65536


async def read_lines() -> AsyncGenerator[tuple[list[str], bool], None]:
    """The non-empty lines of each read, and whether it only continues the read before it.

    A line that is far too long is cut, still over the limit.
    """
    loop = asyncio.get_running_loop()
    chunks: asyncio.Queue[bytes] = asyncio.Queue()
    wanted = threading.Semaphore()

    def read() -> None:
        # A daemon thread on the unbuffered stream: a blocked read must not hold up the exit.
        # Unlike `os.read`, that stream gives UTF-8 from a Windows console too.
        chunk = b"start"
        while chunk and wanted.acquire():
            try:
                with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
                    chunk = stream.read(_CHUNK)
            except OSError:
                chunk = b""
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(chunks.put_nowait, chunk)

    threading.Thread(target=read, name="stdin", daemon=True).start()
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    rest, continued = "", False
    while chunk := await chunks.get():
        *lines, rest = (rest + decoder.decode(chunk)).split("\n")
        rest = rest[: 2 * MAX_MESSAGE]
        yield [x[: 2 * MAX_MESSAGE].removesuffix("\r") for x in lines if x.strip()], continued
        continued = bool(rest) or len(chunk) == _CHUNK
        wanted.release()
    if rest.strip():
        yield [rest], True
