"""Which of the boards' events people are told about."""

import logging

from bridge.commands import Note, Notice
from bridge.config import Config
from bridge.devices.reports import Event, Presence, PresenceChanged, StateChanged

log = logging.getLogger(__name__)


class News:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._presence: dict[str, Presence] = {}

    def of(self, event: Event) -> Notice | None:
        return self._of_state(event) if isinstance(event, StateChanged) else self._of_board(event)

    def _of_state(self, event: StateChanged) -> Notice | None:
        device = self._config.targets[event.device]
        match event.cause:
            case "max_on":
                note = Note("cut_by_max_on", device=device.name)
            case "link_loss":
                note = Note("cut_by_link_loss", device=device.name)
            case "settings":
                note = Note("cut_by_settings", device=device.name)
            case "timer" if device.declared_kind.on_link_loss == "off":  # not a light or a buzzer
                note = Note("run_ended", device=device.name)
            case _:
                return None
        return Notice((note,))

    def _of_board(self, event: PresenceChanged) -> Notice | None:
        board, now = event.board, event.presence
        before = self._presence.get(board)
        self._presence[board] = now
        notes: list[Note] = []
        if event.rebooted:
            notes.append(Note("news_rebooted", board=board))
        elif now.online and before is None:
            log.info("%s is online", board)  # starting up is no news
        elif now.online and before and not before.online:
            notes.append(Note("news_online", board=board))
        elif not now.online and before and before.online:
            notes.append(Note("news_offline", board=board))
        # Whoever sends a missing driver tells how that has ended.
        told_by_others = now.trouble and now.trouble.code == "board_lacks_driver"
        if now.trouble and not told_by_others and (not before or before.trouble != now.trouble):
            notes.append(now.trouble)
        return Notice(tuple(notes), topic=board) if notes else None
