"""Scenes, jobs and the history."""

from typing import Annotated

from bridge.commands.arguments import AnyDevice, Duration, Range, Text
from bridge.commands.declare import command


@command(ja="止めたルールと繰り返しの予約を再開する", hint="rules and jobs, after stop")
def resume() -> None:
    """Let rules and repeating jobs run again after a stop"""


@command("scene run", ja="シーンを実行する", takes_schedule=True)
def scene_run(scene: Annotated[str, Text("scene")]) -> None:
    """Run a scene"""


@command(ja="予約の一覧を見る", effect="reads")
def jobs() -> None:
    """List the jobs that are waiting"""


@command(ja="予約を取り消す")
def cancel(job: Annotated[int, Range(1, 10**9)]) -> None:
    """Cancel a job by its number"""


@command(ja="履歴やグラフを見る", effect="reads", hint="log or graph")
def history(
    device: AnyDevice | None = None,
    since: Annotated[float, Duration(1, 3660 * 86400)] = 86400,
    measure: Annotated[str, Text("measure")] | None = None,
) -> None:
    """Show what happened, or chart a sensor"""
