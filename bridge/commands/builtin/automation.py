"""Scenes, jobs, rules and the history."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bridge.commands.arguments import AnyDevice, Duration, Range, Seconds, Text
from bridge.commands.declare import command
from bridge.commands.devices import LONGEST_RUN, Trait
from bridge.commands.notes import Note
from bridge.commands.plan import Step
from bridge.commands.text import fold
from bridge.commands.timing import CommandLines, ConditionText

ALL = "all"
_NUMBER = Range(1, 10**9, integer=True)


@dataclass(frozen=True)
class NumberOrName(Text):
    def read(self, name: str, value: object) -> Any:
        text = super().read(name, value)
        if re.fullmatch(r"#?[-+]?[0-9]+(\.[0-9]+)?", text):
            return _NUMBER.read(name, text.removeprefix("#"))
        return ALL if fold(text) in (ALL, "全部", "すべて", "全て") else text

    def schema(self) -> dict[str, Any]:
        return {**super().schema(), "type": ["string", "integer"]}


WhichJob = Annotated[str, NumberOrName("job")]
"""A job's number, `all`, or the name of a device, scene or schedule."""
Period = Annotated[float, Duration(1, 3660 * 86400)]


@command(ja="止めたルールと繰り返しの予約を再開する", hint="rules and jobs, after stop or pause")
def resume(job: WhichJob | None = None) -> None:
    """Let rules and repeating jobs run again after a stop or a pause"""


@command("scene run", ja="シーンを実行する", takes_schedule=True)
def scene_run(scene: Annotated[str, Text("scene")]) -> None:
    """Run a scene"""


@command(ja="次のコマンドまで待つ", takes_schedule=True, hint="between two commands")
def wait(duration: Seconds) -> None:
    """Wait before the next command of a scene or a message"""


@command(ja="予約の一覧を見る", effect="reads", hint="schedule, time left")
def jobs(device: AnyDevice | None = None) -> None:
    """List the jobs that are waiting or running"""


@command(ja="予約を取り消す", hint="number, device or all")
def cancel(job: WhichJob | None = None) -> None:
    """Cancel a job by its number, a device's jobs, or all"""


@command(ja="予約を1回だけ飛ばす", hint="the next run")
def skip(job: WhichJob | None = None) -> None:
    """Leave out a job's next run"""


@command(ja="予約をしばらく休む（雨の日など）", hint="jobs, rain delay")
def pause(job: WhichJob | None = None, for_: Annotated[float, Duration(1)] | None = None) -> None:
    """Hold jobs back for a while, or until resume"""


@command(ja="動いている機器の時間を延ばす", hint="more time", needs=Trait.ON_OFF)
def extend(
    device: AnyDevice | None = None, *, by: Annotated[float, Duration(1, LONGEST_RUN)]
) -> None:
    """Give a timed run longer"""


@command("rule add", ja="条件で知らせたり動かしたりするルールを作る", hint="tell me if")
def rule_add(
    when: Annotated[str, ConditionText()],
    run: Annotated[str, CommandLines()] | None = None,
    hold: Seconds | None = None,
    cooldown: Seconds | None = None,
) -> None:
    """Make a rule that tells you, or acts, when a condition comes true"""


@command(ja="ルールの一覧を見る", effect="reads")
def rules() -> None:
    """List the rules"""


@command("rule remove", ja="チャットで作ったルールを削除する")
def rule_remove(rule: Annotated[str, NumberOrName("rule")] | None = None) -> None:
    """Remove a rule that was made in the chat"""


@command(ja="履歴やグラフを見る", effect="reads", hint="log or graph")
def history(
    device: AnyDevice | None = None,
    since: Period = 86400,
    measure: Annotated[str, Text("measure")] | None = None,
    ask: Literal["last", "lowest", "highest", "mean", "count", "total"] | None = None,
    ended: Period | None = None,
) -> None:
    """Show what happened, or chart a sensor"""


def in_words(step: Step) -> Note | None:
    """One of these commands as a clause, without its schedule. None for any other."""
    args, job = step.args, step.args.get("job")
    jobs = Note("words_job", job=job) if isinstance(job, int) else Note("words_jobs_of", name=job)
    if job == ALL or (job is None and step.command == pause.name):
        jobs = Note("words_all_jobs")
    elif job is None:
        jobs = Note("words_last_job")
    length = args.get("duration") or args.get("by") or args.get("for")
    return {
        wait.name: Note("words_wait", length=length) if length else None,
        cancel.name: Note("words_cancel", jobs=jobs),
        skip.name: Note("words_skip", jobs=jobs),
        pause.name: Note("words_pause_for" if length else "words_pause", jobs=jobs, length=length),
        resume.name: Note("words_resume_jobs", jobs=jobs) if job else Note("words_resume"),
        extend.name: Note(
            "words_extend", device=args.get("device") or Note("words_it"), length=length
        )
        if length
        else None,
        rule_add.name: Note("words_rule_add", when=args.get("when", "")),
        rule_remove.name: Note("words_rule_remove", rule=args.get("rule", "")),
    }.get(step.command)
