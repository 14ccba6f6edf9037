"""`pintalk resolve`: what a sentence would do."""

import asyncio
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
) -> None:
    """Show what each line of input would do, and do nothing."""
    from bridge.chat.lines import read_lines
    from bridge.chat.terminal import show
    from bridge.cli.wiring import open_resolver

    async def each_line() -> None:
        async with open_resolver(*load(config), [router] if router else None) as resolver:
            async for lines, _ in read_lines():
                for line in lines:
                    show(await resolver.resolve(line), as_json=as_json)

    asyncio.run(each_line())
