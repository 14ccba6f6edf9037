"""One rule, from the file or from the chat, with what is known of it only while the bridge runs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridge.automation.services import Services
from bridge.commands import Note, Person, Step
from bridge.config.automation import Alert, Condition
from bridge.store import ChatRule


@dataclass(eq=False)
class Watch:
    name: str
    condition: Condition
    steps: tuple[Step, ...]
    person: Person
    hold: float
    cooldown: float
    tell: Alert | None
    chat: ChatRule | None = None
    edge: bool = False
    """It watches only things that are on or off, so what counts is their change."""
    protects: bool = False
    redo: set[str] = field(default_factory=set)
    """Devices that it switched on, and that have since dropped out."""
    looking: bool = False
    # These are on the uptime clock.
    since: float | None = None
    """When the unbroken stretch in which the condition holds began."""
    heard: dict[str, float] = field(default_factory=dict)
    cools_until: float = -math.inf
    retry_at: float = -math.inf
    look_at: float = math.inf

    @property
    def definition(self) -> object:
        return self.condition, self.steps, self.hold, self.cooldown, self.tell


def chat_name(id_: int | str) -> str:
    """A name in devices.yaml cannot begin with #, which starts a comment there."""
    return f"#{id_}"


def tell_authors(
    services: Services, watches: Iterable[Watch], note: Note, topic: str | None = None
) -> None:
    """Once in each place that these rules come from, and once in the history."""
    # News with no place reaches the terminal, the page and the bot's own channels.
    usual = services.config.discord.channels
    people = (watch.person for watch in watches)
    places = (p.place if p.source == "discord" and p.place not in usual else None for p in people)
    first, *others = dict.fromkeys(places)
    services.announce(note, place=first, topic=topic)
    for place in others:
        services.report(note, place=place)
