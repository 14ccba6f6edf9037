"""What every set-up can do: status, stop, reload and help."""

from typing import Annotated, Literal

from bridge.commands.arguments import AnyDevice, Text
from bridge.commands.declare import command

EVERY_COMMAND = ("commands", "all", "コマンド")
"""What `help` takes in place of a command's name."""


@command(ja="機器の状態を見る", effect="reads")
def status(device: AnyDevice | None = None, only: Literal["on", "off"] | None = None) -> None:
    """Show one device, or all of them"""


@command(ja="すべてを止める（緊急停止）", hint="emergency: everything off")
def stop() -> None:
    """Switch everything off, and hold the jobs and rules that would switch anything on"""


@command(ja="devices.yaml を読み込み直す")
def reload() -> None:
    """Take on an edited devices.yaml"""


@command("help", ja="使い方を見る", effect="reads")
def help_(command: Annotated[str, Text("command")] | None = None) -> None:
    """List the commands, or explain one"""
