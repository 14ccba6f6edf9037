"""`pintalk eval`."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

import typer

from bridge.cli.common import ConfigOption, Failure, load


def evaluate(
    file: Annotated[Path, typer.Argument(help="A YAML list of sentences and their steps.")],
    config: ConfigOption = None,
    router: Annotated[
        Literal["exact", "phrases", "dify", "openai"] | None,
        typer.Option(help="The one router to try after exact."),
    ] = None,
) -> None:
    """Score the routers on your own sentences. Nothing moves."""
    from bridge.conversation import Interpreter
    from bridge.conversation.cases import load_cases
    from bridge.conversation.scoring import Scorer, summary

    setup, secrets, catalog = load(config)
    cases = load_cases(file, catalog, setup)

    async def score() -> None:
        interpreter = Interpreter(catalog, setup, secrets, [router] if router else None)
        scorer = Scorer(catalog, setup, interpreter)
        trials = []
        try:
            if obstacle := await scorer.obstacle():
                raise Failure(obstacle)
            for case in cases:
                trials.append(trial := await scorer.attempt(case))
                if trial.verdict != "right":
                    typer.echo(f"{scorer.explain(trial)}\n")
        finally:
            await interpreter.close()
        for label, figure in (("Routers", ", ".join(interpreter.order)), *summary(trials)):
            typer.echo(f"{label:<16}{figure}")

    asyncio.run(score())
