"""The real `Session` joined to the real firmware on the emulated Pico, on the Pico's own clock."""

from collections.abc import Callable

from benchmarks.emulator import Pico
from bridge.boards import Answer, Event
from bridge.boards.session import Session
from bridge.commands import Move
from bridge.config import Config, Secrets
from bridge.flash.bundle import make_bundle
from firmware.protocol import PREFIX


class Cable:
    """A `Link` to a set-up's one board, which it flashes first."""

    window = 260
    trouble = None

    def __init__(self, pico: Pico, config: Config) -> None:
        (self._name,) = config.boards
        self._pico = pico
        self._config = config
        self._unread = b""
        self.session: Session | None = None
        """None while no bridge is running."""
        self.events: list[Event] = []
        self.last_command = b""
        pico.install(make_bundle(config, self._name, Secrets({"PINTALK_SECRET": "a benchmark's"})))
        pico.reset()

    @property
    def now(self) -> float:
        return self._pico.us / 1e6

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        pass

    def send(self, frame: bytes) -> bool:
        self._pico.write(frame + b"\n")
        if b'"do"' in frame:
            self.last_command = frame
        return True

    async def close(self) -> None:
        pass

    def connect(self, generation: int = 0) -> None:
        """Start a bridge, and wait until the board is online."""
        session = self.session = Session(self._config, self._name, self, b"", generation)
        self.run(20_000, lambda: session.presence.online)
        assert session.presence.online, session.presence

    def move(self, target: str, move: Move) -> Answer:
        assert self.session
        index = [device.name for device in self._config.targets_by_board[self._name]].index(target)
        answers: list[Answer] = []
        self.session.move(index, move, answers.append, self.now)
        self.run(5000, lambda: bool(answers))
        return answers[0]

    def run(self, ms: float, until: Callable[[], bool] = lambda: False) -> None:
        end, session = self.now + ms / 1000, self.session
        if session is None:
            self._pico.run(ms)
            self._pico.read()
            return
        session.tick(self.now)
        while self.now < end and not until():
            self._pico.run(max(0.01, (min(end, session.due) - self.now) * 1000), until_output=True)
            *lines, self._unread = (self._unread + self._pico.read()).split(b"\r\n")
            for line in lines:
                if PREFIX in line:
                    session.receive(line[line.rindex(PREFIX) :], self.now)
            session.tick(self.now)
            self.events += session.events
            session.events.clear()
