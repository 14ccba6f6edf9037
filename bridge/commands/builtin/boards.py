"""Looking after boards. `bridge/engine/upkeep.py` serves these."""

from typing import Annotated

from bridge.commands.arguments import Text
from bridge.commands.declare import command

Board = Annotated[str, Text("board")]

OWNER_ONLY = ("@owner",)
"""No group can have this name, and the owner needs none."""


@command(ja="ボードの接続、電波、稼働時間、ファームウェアを見る", effect="reads")
def boards(board: Board | None = None) -> None:
    """Show each board's link, signal, uptime, firmware and last restart"""


@command("board log", ja="ボードのログと最後のクラッシュを見る", effect="reads", allow=OWNER_ONLY)
def board_log(board: Board) -> None:
    """Show a board's log, with its last crash"""


@command("board reboot", ja="ボードを再起動する", confirm="unless typed", allow=OWNER_ONLY)
def board_reboot(board: Board) -> None:
    """Restart a board now, which ends whatever runs on it"""


@command(
    "board update",
    ja="ボードのファームウェアを更新する",
    hint="or all",
    confirm="unless typed",
    allow=OWNER_ONLY,
)
def board_update(board: Board, now: bool = False) -> None:
    """Send this bridge's firmware to a board, or to all in turn"""
