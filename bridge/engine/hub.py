"""Everything that can be listened to: what the boards report, and what became of each plan."""

from bridge.commands import Notice, Person, Plan, Result, StepResult
from bridge.config import Config
from bridge.devices.reports import Event
from bridge.engine.gate import Action
from bridge.engine.news import News
from bridge.engine.signal import Signal


class Hub:
    def __init__(self, config: Config) -> None:
        self.events: Signal[[Event]] = Signal()
        self.notices: Signal[[Notice]] = Signal()
        self.results: Signal[[Plan, Person, Result]] = Signal()
        """Every plan that was run or refused."""
        self.moving: Signal[[Action, Person]] = Signal()
        """Just before a move goes to its device."""
        self.moved: Signal[[Action, Person, StepResult]] = Signal()
        self.reloaded: Signal[[]] = Signal()
        """The engine has a new config."""
        self.news = News(config)

    def on_event(self, event: Event) -> None:
        self.events.send(event)
        if notice := self.news.of(event):
            self.notices.send(notice)
