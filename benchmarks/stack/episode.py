"""One seed's run: rounds of messages and faults, each followed by a healing and a verdict."""

import asyncio
import logging
import math
import random
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.rig import Wire, now
from benchmarks.stack.host import Host, Loop, Process
from benchmarks.stack.judge import (
    ANSWERED_WITHIN,
    IN_FLIGHT,
    Ask,
    Pauses,
    Round,
    StandingOrder,
    Violation,
    half_done,
)
from benchmarks.stack.talk import (
    AUTOMATIC,
    CUT_OUTS,
    DOSER,
    GUARDED,
    KEPT,
    LAMPS,
    PEOPLE,
    THERMOSTAT,
    Message,
    Talk,
    model_answer,
    set_up_text,
)
from bridge.cli.wiring import Bridge
from bridge.commands import Note, Notice, Person, Plan, Result, StepResult
from bridge.config import Config, load_config
from bridge.conversation import Reply
from bridge.sim.hardware import FakeHardware

EPISODE = 1000
"""Messages for each seed."""
ROUND = (10, 20, 40, 70)
JOB_GRACE = 60
LONGEST_DELAY = 8
SETTLING = 7
WRITES_AGAIN = 1.5
"""Seconds within which the bridge finds out that a full disk has room."""
HEALS_WITHIN = 300
_RAM = Path("/dev/shm")


@dataclass
class Report:
    tally: Counter[str] = field(default_factory=Counter)
    violations: list[Violation] = field(default_factory=list)


class _Weather:
    def __init__(self, dice: random.Random) -> None:
        self._dice = dice
        self.loss = 0.0
        self.dark_until = 0.0

    def __call__(self, frame: bytes) -> list[tuple[float, bytes]]:
        if now() < self.dark_until or (self.loss and self._dice.random() < self.loss):
            return []
        return [(0.005, frame)]


class Episode:
    def __init__(self, seed: int, folder: Path, *, basic: bool, verbose: bool) -> None:
        random.seed(seed)  # the bridge's own dice
        self.report = Report()
        self._dice = dice = random.Random(seed)
        self._verbose = verbose
        self._basic = basic
        self._file = folder / "devices.yaml"
        self._configs: dict[bool, Config] = {}
        self._edited = False
        self._config = config = self._save_set_up()
        self._talk = Talk(dice, basic=basic)
        self._host = Host(dice, folder, self._model)
        self._wires = {n: Wire(config, n, FakeHardware(b.model)) for n, b in config.boards.items()}
        self._weathers: list[_Weather] = []
        for wire in self._wires.values():
            self._weathers += (_Weather(dice), _Weather(dice))
            wire.down, wire.up = self._weathers[-2:]
        self._outputs = [device for device in config.devices.values() if not device.measures]
        self._round = Round()
        self._talking: set[asyncio.Task[None]] = set()
        self._model_hung = False
        self._hot: set[str] = set()
        self._pauses = Pauses()
        self._standing: dict[str, list[StandingOrder]] = {
            AUTOMATIC: [StandingOrder("file")],
            DOSER: [],
        }
        self._cancelled: set[int] = set()
        self._jobs: dict[int, list[Ask]] = {}
        self._job_runs: Counter[int] = Counter()
        self._rule_runs: list[tuple[str, float]] = []
        """Those that the history must have: the disk took writes for a moment afterwards."""
        self._disk_freed = self._disk_filled = self._unplugged_until = 0.0

    async def play(self, messages: int) -> Report:
        tally, dice = self.report.tally, self._dice
        with self._host.installed():
            for wire in self._wires.values():
                wire.boot()
            await self._start()
            await self._heal()
            while tally["messages"] < messages:
                paused = (ask for ask in self._round.asks if ask.returns)
                self._round = Round([ask for ask in paused if ask.latest + ask.returns >= now()])
                loss, mishaps = dice.choice((0, 0, 0.05, 0.3)), dice.choice((0.02, 0.1, 0.2))
                for weather in self._weathers:
                    weather.loss = loss
                for _ in range(min(dice.choice(ROUND), messages - tally["messages"])):
                    await asyncio.sleep(dice.expovariate(1 / dice.choice((0.01, 0.3))))
                    if dice.random() < mishaps:
                        await self._mishap()
                    tally["messages"] += 1
                    self._send(dice.choice(PEOPLE), self._talk.message())
                await self._last_blows()
                await self._heal()
                self._judge_round()
                await self._cool_down()
            await self._process.shut_down()
            for wire in self._wires.values():
                wire.power_off()
        self._judge_history()
        return self.report

    def _log(self, text: str) -> None:
        if self._verbose:
            print(f"{now():9.3f} {text}")

    def _found(self, what: str, about: object) -> None:
        self.report.violations.append(Violation(what, str(about), now()))

    # The bridge

    def _save_set_up(self) -> Config:
        self._file.write_text(set_up_text(basic=self._basic, edited=self._edited), "utf-8")
        if self._edited not in self._configs:
            self._configs[self._edited] = load_config(self._file)
        return self._configs[self._edited]

    async def _start(self) -> None:
        self._process = process = Process(self._host, self._config, self._wires)

        def listen(bridge: Bridge) -> None:
            bridge.engine.hub.results.connect(
                lambda *ran: self._on_result(*ran) if process.alive else None
            )
            bridge.engine.hub.notices.connect(self._on_notice)

        await process.start(listen)

    async def _model(self, text: str) -> str:
        await asyncio.sleep(1000 if self._model_hung else self._dice.uniform(0.1, 1.5))
        return model_answer(text)

    def _on_notice(self, notice: Notice) -> None:
        if self._verbose:
            wording = self._process.bridge.conversation.wording
            self._log(f"notice: {wording.notes(notice.notes, 'en')!r}")

    def _on_result(self, plan: Plan, person: Person, result: Result) -> None:
        if plan.holds_stop and person.source == "rule":  # an unsaved one, finished at start-up
            self._withdraw_jobs(now())
        if plan.router not in ("job", "rule") or not person.id:
            return
        self._log(f"{plan.router} {plan.text!r}: {[(s.step, s.status) for s in result.steps]}")
        self.report.tally[f"{plan.router} runs"] += 1
        started = [
            str(ran.step.args["device"])
            for ran in result.steps
            if ran.step.command.endswith(" on") and ran.status in ("done", "unknown")
        ]
        if (found := re.match(r"job (\d+)", plan.text)) and person.source != "rule":
            job = int(found[1])
            self._job_runs[job] += any(s.status == "done" for s in result.steps) and bool(started)
            repeats = any(ran.step.args.get("device") == DOSER for ran in result.steps)
            if self._job_runs[job] > 1 and not repeats:
                self._found("ran twice", plan.text)
            unknown = any(step.status == "unknown" for step in result.steps)
            for ask in self._jobs.get(job, ()):
                ask.latest = min(ask.latest, now() + IN_FLIGHT * unknown)
            if job in self._cancelled:  # a reply does not always give the number of a `wait`
                dropped = {step.step.args.get("device") for step in result.steps}
                for ask in self._round.asks:
                    ask.withdrawn |= ask.waits and ask.job is None and ask.device in dropped
        elif plan.router == "rule" and person.id in self._config.rules:
            self._rule_runs.append((person.id, now()))

    # Faults

    async def _mishap(self) -> None:
        dice = self._dice
        mishaps = {
            "unpluggings": (self._unplug, 4),
            "blackouts": (self._black_out, 4),
            "board reboots": (self._reboot, 0.5),
            "disks filled or freed": (self._fill_or_free_disk, 3),
            "models hung": (self._hang_model, 1),
            "clock jumps": (self._jump_clock, 1),
            "probes past their limit": (self._overheat, 4),
            "dry spells": (self._dry_out, 1),
            "reloads": (self._edit_set_up, 0 if self._basic else 0.3),
            "bridge kills": (None, 1.5),
            "bridge restarts": (None, 0.3),
        }
        (name,) = dice.choices(list(mishaps), [weight for _, weight in mishaps.values()])
        self.report.tally[name] += 1
        self._log(f"-- {name}")
        if mishap := mishaps[name][0]:
            mishap()
        else:
            await self._restart(killed=name == "bridge kills")

    async def _last_blows(self) -> None:
        """Only a device's last order is judged, so faults gather as the last jobs fall due."""
        dice, deadly = self._dice, 0.15
        if dice.random() < 0.2:
            person = dice.choice(PEOPLE)
            for message in self._talk.second_thoughts():
                await asyncio.sleep(0.01)
                self.report.tally["messages"] += 1
                self._send(person, message)
        if dice.random() < 0.15:
            deadly = 0.6
            self._unplug(6)
            if dice.random() < 0.5 and not self._host.disk_full:
                self._fill_or_free_disk()
            await asyncio.sleep(0.1)
            self.report.tally["messages"] += 1
            self._send(dice.choice(PEOPLE), self._talk.stop())
        elif dice.random() < 0.4:
            self._unplug(dice.choice((2, 5, 9)))
        for _ in range(dice.randrange(4)):
            await asyncio.sleep(dice.uniform(0, 2))
            await self._mishap()
        if dice.random() < deadly:
            await asyncio.sleep(dice.uniform(0, 1))
            self.report.tally["bridge kills"] += 1
            self._log("-- bridge kills")
            await self._restart(killed=True)

    async def _restart(self, *, killed: bool) -> None:
        await (self._process.kill() if killed else self._process.shut_down())
        # What happened since the disk last took a write cannot be on it.
        lost_after = now() - 0.3 * killed
        if self._host.disk_full or now() - self._disk_freed < WRITES_AGAIN * killed:
            lost_after = self._disk_filled - 0.3
        self._rule_runs = [run for run in self._rule_runs if run[1] < lost_after]
        for ask in self._round.asks:
            if ask.waits and ask.earliest > now():  # an interrupted scene switches off at once
                ask.earliest = now()
        await asyncio.sleep(self._dice.choice((0.1, 0.5, 3)))
        if self._host.disk_full and self._dice.random() < 0.7:
            self._fill_or_free_disk()
        await self._start()

    def _edit_set_up(self) -> None:
        self._edited = not self._edited
        self._config = self._save_set_up()
        self._send(PEOPLE[0], Message("reload", kind="other"))

    def _unplug(self, length: float = 0) -> None:
        name, length = (
            self._dice.choice(list(self._wires)),
            length or self._dice.choice((0.3, 1, 4)),
        )
        self._log(f"   {name} for {length} s")
        self._wires[name].plug(False)
        self._unplugged_until = max(self._unplugged_until, now() + length)
        asyncio.get_running_loop().call_later(length, self._wires[name].plug, True)

    def _black_out(self) -> None:
        length = self._dice.choice((1, 3, 10))
        for weather in self._dice.sample(self._weathers, self._dice.randint(1, 2)):
            weather.dark_until = max(weather.dark_until, now() + length)

    def _reboot(self) -> None:
        self._dice.choice(list(self._wires.values())).boot()

    def _fill_or_free_disk(self) -> None:
        self._host.disk_full = not self._host.disk_full
        if not self._host.disk_full:
            self._disk_freed = now()
        elif now() - self._disk_freed > 3:
            self._disk_filled = now()
        self._log(f"   disk full: {self._host.disk_full}")

    def _hang_model(self) -> None:
        self._model_hung = True

    def _jump_clock(self) -> None:
        jump = self._dice.choice((-10, 20, 90, 3600))
        self._log(f"   by {jump} s")
        self._host.date_offset += jump
        for ask in self._round.asks:
            if ask.by == "job" and ask.latest > now():
                ask.earliest = min(ask.earliest, now())
                ask.latest += max(0, -jump)

    def _overheat(self) -> None:
        probe = self._dice.choice(list(CUT_OUTS))
        if probe not in self._hot:
            self._log(f"   {probe}")
            self._hot.add(probe)
            self._feel(probe, 90)
            self._round.asks.append(Ask(CUT_OUTS[probe], False, "rule", probe, now(), now()))

    def _dry_out(self) -> None:
        self._feel("soil", 10)

    def _feel(self, sensor: str, value: float) -> None:
        device = self._config.devices[sensor]
        self._wires[device.board].hardware.set_reading(device, None, value)

    async def _heal(self) -> None:
        self._log("-- healing")
        self._model_hung = False
        if self._host.disk_full:
            self._fill_or_free_disk()
        for weather in self._weathers:
            weather.loss = weather.dark_until = 0
        bridge = self._process.bridge
        await asyncio.sleep(self._unplugged_until - now())
        async with asyncio.timeout(HEALS_WITHIN):
            while self._talking or self._has_jobs(bridge):
                await asyncio.sleep(0.5)
            # Only an answer shows it: a board that has rebooted may still be taken to be online.
            for lamp in LAMPS:
                while (await self._process.spawn(bridge.fleet.read(lamp))).status != "done":
                    await asyncio.sleep(0.5)
        waited = (ask.said + LONGEST_DELAY for ask in self._round.asks if ask.returns)
        await asyncio.sleep(max(0, max(waited, default=0) - now()) + SETTLING)

    def _has_jobs(self, bridge: Bridge) -> bool:
        """Apart from those that never end."""
        scenes = not self._basic and any(i.kind == "scene" for i in bridge.automation.agenda())
        return scenes or any(self._basic or not job.repeats for job in bridge.automation.jobs)

    # Messages

    def _send(self, person: Person, message: Message) -> None:
        asks = [
            Ask(w.device, w.on, "job" if w.delay else "person", person.id, now(), now() + w.delay)
            for w in message.wishes
        ]
        for ask, wish in zip(asks, message.wishes, strict=True):
            ask.waits, ask.returns = wish.waits, wish.returns
        self._round.asks += asks
        if message.kind == "resume":
            self._pauses.resumes.append(now())
            self._round.asks.append(Ask(THERMOSTAT, True, "job", person.id, now(), now()))
        if message.job:
            self._cancelled.add(message.job)
        order = StandingOrder(message.makes or "", now(), math.inf)
        if message.makes:
            self._standing[DOSER].append(order)
        self._log(f"{person.name}: {message.text[:60]!r}")
        task = self._process.spawn(self._converse(person, message, asks, now()))
        self._talking.add(task)

        def ended(_: object) -> None:
            self._talking.discard(task)
            order.made = now()
            if message.kind == "cancel" and message.job is None:
                for ask in self._round.asks:
                    ask.withdrawn |= ask.by == "job"
            if task.cancelled():
                for ask in asks:
                    ask.latest = (
                        now()
                        + IN_FLIGHT
                        + (ask.earliest - ask.said + JOB_GRACE) * (ask.by == "job")
                    )
                if message.kind == "stop":
                    self._withdraw_jobs(now())
            else:
                task.result()

        task.add_done_callback(ended)

    async def _converse(
        self, person: Person, message: Message, asks: list[Ask], said: float
    ) -> None:
        chat, tally = self._process.bridge.conversation, self.report.tally
        reply = await chat.say(person, message.text)
        urgent = message.kind == "stop" or (
            asks and all(a.by == "person" and not a.on for a in asks)
        )
        if urgent and now() - said > ANSWERED_WITHIN:
            self._found("a stop or an off was kept waiting", repr(message.text[:40]))
        if reply.result.outcome == "confirm" and reply.prompt:
            tally["confirmations"] += 1
            await asyncio.sleep(self._dice.uniform(0.1, 1.5))
            agreed = bool(asks or message.makes) and self._dice.random() < 0.8
            for ask in asks:
                ask.earliest += now() - said if ask.on else 0
            reply = await chat.respond(person, reply.prompt.token, agreed)
        self._log(f"to {person.name}, of {said:.3f}: {reply.body!r}")
        tally.update(f"steps {step.status}" for step in reply.result.steps)
        if message.kind == "stop":
            self._after_stop(person, message, reply, said)
        if message.ends and [ran.status for ran in reply.result.steps] == ["done"]:
            for order in self._standing[DOSER]:
                if order.sort == message.ends and order.made < said:
                    order.ended = min(order.ended, now())
        for job in _called_off(reply.result.steps):
            for ask in self._jobs.get(job, ()):
                ask.latest = min(ask.latest, now() + IN_FLIGHT)
        for ask in asks:
            self._after_order(ask, reply)
        self.report.violations += half_done(asks, now())

    def _after_order(self, ask: Ask, reply: Reply) -> None:
        ask.status, ask.latest = "refused", now()
        for ran in reply.result.steps:
            step = ran.step
            starts = step.command.endswith(" on") or "for" in step.args
            same = step.args.get("device") == ask.device and starts == ask.on
            if same and step.scheduled == (ask.by == "job" and not ask.waits):
                ask.status = ran.status
                ask.latest += IN_FLIGHT if ran.status == "unknown" else 0
                if ran.status == "scheduled":
                    ask.latest = now() + LONGEST_DELAY + JOB_GRACE + IN_FLIGHT
                    ask.job = _job_in(reply.result.steps if ask.waits else [ran])
                if ask.job:
                    self._talk.last_job = ask.job
                    self._jobs.setdefault(ask.job, []).append(ask)

    def _after_stop(self, person: Person, message: Message, reply: Reply, said: float) -> None:
        self.report.tally["stops"] += 1
        if not any(ran.step.command == "stop" and ran.status for ran in reply.result.steps):
            self._found("a stop was not carried out", repr(message.text[:40]))
            return
        stopped = [device.name for device in self._outputs if device.name != KEPT]
        self._round.asks += (Ask(name, False, "stop", person.id, said, said) for name in stopped)
        self._pauses.stops.append((said, now()))
        self._withdraw_jobs(now())

    def _withdraw_jobs(self, before: float) -> None:
        for ask in self._round.asks:
            if ask.by == "job" and ask.on and ask.said < before:
                ask.withdrawn = True

    # Verdicts

    def _judge_round(self) -> None:
        self.report.tally["healings"] += 1
        for ask in self._round.asks:
            ask.withdrawn |= ask.job in self._cancelled
        for device in self._outputs:
            wire = self._wires[device.board]
            rises = (at for at, pin, level in wire.trace if pin == device.pin and level)
            if device.name in self._standing:
                orders = self._standing[device.name]
                self.report.violations += self._pauses.unasked(device.name, rises, orders)
                continue
            if wire.hardware.levels.get(device.pin or 0):
                self.report.violations += self._round.left_on(device.name, now())
                if device.name in GUARDED and "water" in self._hot:
                    self._found("on, though its off_when holds", device.name)
            if device.name != THERMOSTAT:  # which a board restores by itself
                self.report.violations += self._round.unasked(device.name, rises)
        for wire in self._wires.values():
            self.report.tally["pin changes"] += len(wire.trace)
            wire.trace.clear()

    async def _cool_down(self) -> None:
        """The bridge must have seen it, or the next crossing would be none."""
        for sensor in (*self._hot, "soil"):
            self._feel(sensor, 50)
        for sensor in self._hot:
            await self._process.spawn(self._process.bridge.fleet.read(sensor))
        self._hot.clear()
        await asyncio.sleep(0.2)

    def _judge_history(self) -> None:
        with closing(sqlite3.connect(self._host.folder / "pintalk.db")) as db:
            rows = db.execute("SELECT source, person_id, message FROM log").fetchall()
        recorded = {int(found[1]) for *_, text in rows if (found := re.match(r"job (\d+)", text))}
        for job, asks in self._jobs.items():
            self.report.tally["jobs"] += 1
            if job not in recorded and not any(ask.withdrawn for ask in asks):
                self.report.violations.append(
                    Violation("ended unrecorded", f"job {job}", asks[0].earliest)
                )
        kept = Counter(name for source, name, _ in rows if source == "rule")
        for name in Counter(name for name, _ in self._rule_runs) - kept:
            self._found("ended unrecorded", f"a run of the rule {name}")


def _job_in(results: Iterable[StepResult]) -> int | None:
    facts = (note.facts for ran in results if ran.status == "scheduled" for note in ran.notes)
    return next(filter(None, (each.get("job", each.get("id")) for each in facts)), None)


def _called_off(results: Iterable[StepResult]) -> Iterator[int]:
    """The jobs of which a reply says that they will not run."""

    def numbers(note: Note) -> Iterator[int]:
        for name, fact in note.facts.items():
            if isinstance(fact, Note):
                yield from numbers(fact)
            elif name == "id" and isinstance(fact, int):
                yield fact

    for note in (note for ran in results for note in ran.notes):
        if note.code in ("job_cancelled", "job_skips"):
            yield from numbers(note)


class _Errors(logging.Handler):
    """The bridge logs what it does not expect and goes on, which would hide it here."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.found: list[Violation] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.found.append(Violation("an error was logged", self.format(record), now()))


def episode(
    seed: int, messages: int = EPISODE, *, basic: bool = False, verbose: bool = False
) -> Report:
    errors, logger = _Errors(), logging.getLogger("bridge")

    def crashed(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        about = f"{context['message']}: {context.get('exception')!r}"
        errors.found.append(Violation("an exception escaped", about, loop.time()))

    async def play(folder: Path) -> Report:
        return await Episode(seed, folder, basic=basic, verbose=verbose).play(messages)

    logger.addHandler(errors)
    try:
        with (
            tempfile.TemporaryDirectory(dir=_RAM if _RAM.is_dir() else None) as folder,
            asyncio.Runner(loop_factory=Loop) as runner,
        ):
            runner.get_loop().set_exception_handler(crashed)
            report = runner.run(play(Path(folder)))
    finally:
        logger.removeHandler(errors)
    report.violations += errors.found
    return report
