"""The resident memory of a real `pintalk run`, with the example's boards and a fake Discord."""

import asyncio
import itertools
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import psutil

from benchmarks.speed.figures import Figure
from benchmarks.speed.product import open_boards, write_setup
from benchmarks.speed.start import IMPORT_LOG, bare_imports
from benchmarks.speed.workers import worker
from bridge.config import example_path
from tests.fakes.discord import OWNER, TOKEN, FakeDiscord, dm, until
from tests.fakes.mosquitto import free_port

COMMANDS = 100_000
LIMIT = 120
FLAT = 2
"""MB. Over 90,000 commands, a leak of one small object each would exceed it."""
PATIENCE = 600
LINES = (
    "led on desk_lamp",
    "turn off the desk lamp",
    "motor set fan 40",
    "育成ライトをつけて",
    "led off grow_light",
    "relay on mister for=1m",
    "status fan",
    "relay off mister",
    "motor off fan",
    "led toggle pin=4",
)
NO_SPEECH = "import sys; sys.modules['faster_whisper'] = None; "


def measure(folder: Path, share: float) -> Iterator[Figure]:
    broker, cable = f"127.0.0.1:{free_port()}", f"socket://127.0.0.1:{free_port()}"
    setup = example_path().read_text("utf-8").replace("port: auto", f"port: {cable}")
    path = write_setup(folder, f"{setup}mqtt:\n  listen: {broker}\n  advertise: {broker}\n")
    with worker(open_boards, path):
        yield from asyncio.run(asyncio.wait_for(_measure(path, share), PATIENCE))


async def _measure(path: Path, share: float) -> list[Figure]:
    log = path.with_name("log")
    async with FakeDiscord() as discord:
        path.with_name(".env").write_text(
            f"{path.with_name('.env').read_text()}DISCORD_TOKEN={TOKEN}\n"
        )
        options = ["--json", "--config", path, "--data", path.with_name("data")]
        _, flag, program, *arguments = discord.pintalk("run", *options)
        async with _python([IMPORT_LOG, flag, NO_SPEECH + program, *arguments], log) as run:
            await until(lambda: discord.commands)
            while await _type(run, ["status fan", "status pump"]):
                await asyncio.sleep(0.1)
            connected = _megabytes(run)
            for text in ("ポンプをつけて", "relay off pump", "sensor read soil", "history soil"):
                reply = await discord.answer(await discord.say(OWNER, text, dm(OWNER)))
                if "✓" not in reply.text:
                    raise RuntimeError(reply.text)
            await until(lambda: any(post.files for post in discord.posts))
            used = _megabytes(run)
            tenths = [await _tenth(run, round(COMMANDS * share)) for _ in range(10)]
    async with _python(["-c", bare_imports(log.read_text("utf-8"))], log) as imports:
        assert imports.stdout
        await imports.stdout.readline()
        bare = _megabytes(imports)
    count = round(COMMANDS * share)
    return [
        Figure("Memory of run, against bare imports", "MB", connected, bare, under=LIMIT),
        Figure("  after a Japanese sentence and a chart", "MB", used, bare, under=LIMIT),
        Figure(f"  after {count:,} commands", "MB", tenths[-1], bare, under=LIMIT),
        Figure(
            f"  growth after the first {count // 10:,}", "MB", tenths[-1] - tenths[0], under=FLAT
        ),
    ]


async def _tenth(run: Process, commands: int) -> float:
    lines = list(itertools.islice(itertools.cycle(LINES), 100))
    for _ in range(commands // 10 // len(lines)):
        if failed := await _type(run, lines):
            raise RuntimeError(failed[0])
    return _megabytes(run)


async def _type(run: Process, lines: Sequence[str]) -> list[str]:
    """The replies that are not `done`."""
    assert run.stdin and run.stdout
    run.stdin.write("".join(f"{line}\n" for line in lines).encode())
    answers = [json.loads(await run.stdout.readline()) for _ in lines]
    return [a["reply"] for a in answers if [s.get("status") for s in a["steps"]] != ["done"]]


@asynccontextmanager
async def _python(arguments: Sequence[str | Path], log: Path) -> AsyncIterator[Process]:
    with log.open("w") as errors:
        process = await asyncio.create_subprocess_exec(
            sys.executable, *arguments, stdin=PIPE, stdout=PIPE, stderr=errors
        )
    try:
        yield process
    finally:
        process.kill()
        await process.wait()


def _megabytes(process: Process) -> float:
    """With any process that it has started."""
    parent = psutil.Process(process.pid)
    return float(sum(p.memory_info().rss for p in (parent, *parent.children(recursive=True))) / 1e6)
