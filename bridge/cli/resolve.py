"""`pintalk resolve`: what a sentence would do."""

import asyncio
import io
import json
import signal
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Annotated, Literal

import typer

from bridge.cli.common import ConfigOption, JsonOption, load


def resolve(
    config: ConfigOption = None,
    as_json: JsonOption = False,
    router: Annotated[
        Literal["exact", "phrases", "dify", "openai"] | None,
        typer.Option(help="The one router to try after exact."),
    ] = None,
    explain: Annotated[
        bool, typer.Option(help="Show how the grammar took each word, and where it failed.")
    ] = False,
) -> None:
    """Show what each line of input would do, and do nothing."""
    from bridge.chat.terminal import show
    from bridge.cli.wiring import open_resolver

    async def each_line() -> None:
        # Nothing else runs, so the loop may block on a read, as long as Ctrl-C ends that at once.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        async with open_resolver(*load(config), [router] if router else None) as resolver:
            for line in _lines():
                reply = await resolver.resolve(line)
                if not explain:
                    show(reply, as_json=as_json)
                elif as_json:
                    more = {"explain": asdict(resolver.explain(line))}
                    print(json.dumps(reply.as_json() | more), flush=True)
                else:
                    body = f"{resolver.explain(line)}\n{reply.body}"
                    show(replace(reply, body=body), as_json=False)

    asyncio.run(each_line())


def _lines() -> Iterator[str]:
    """The non-empty lines of standard input. One that is far too long is cut, still too long."""
    from bridge.commands import MAX_MESSAGE

    for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace", newline="\n"):
        if line.strip():
            yield line.rstrip("\r\n")[: 2 * MAX_MESSAGE]
