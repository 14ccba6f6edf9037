"""One board's upkeep: an update from its first file to its verdict, and the drivers it lacks."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

from bridge.boards.fleet import Fleet
from bridge.boards.image import CompileError, Image, build, make_image
from bridge.boards.upkeep import transfer
from bridge.boards.upkeep.client import Answer, Client, Declined, Silence
from bridge.boards.upkeep.health import Health, LogEntry
from bridge.commands import Note, Refusal

log = logging.getLogger(__name__)

Tell = Callable[[Note], None]

QUICK = 4.0
"""Seconds for an answer that a person is waiting for."""
TRIAL = 120
"""Seconds in which a new firmware must be accepted, or the board goes back to the old one."""
SETTLE = 10.0
"""Seconds for which it must stay online first: longer than its watchdog takes to notice a hang."""
VERDICT_PATIENCE = 420.0
DRIVER_PATIENCE = 30.0
POLL = 0.5
PROGRESS_GAP = 3.0


class BoardUpkeep:
    """Its public coroutines fail by `Refusal`."""

    def __init__(self, fleet: Fleet, name: str) -> None:
        self.name = name
        self.client = Client(fleet, name)
        self.health: Health | None = None
        self.progress: float | None = None
        """The share of an update that has been sent, while one is under way."""
        self.at_once = False
        """The update that is under way need not wait for timed runs."""
        self._fleet = fleet
        self._working = asyncio.Lock()
        self._useless: Image | None = None
        """The files with which its drivers still did not start. They are not sent twice."""

    async def refresh(self) -> Health:
        with self._explained():
            info = await self._info(QUICK)
            health = Health.of(info)
            if self._fleet.config.plugins and "build" in info and not health.update_waiting:
                # The build's digest does not cover their drivers.
                with contextlib.suppress(Refusal):
                    health = replace(health, update_waiting=await self.is_outdated())
            return health

    async def read_log(self) -> list[LogEntry]:
        with self._explained():
            starts = (await self._info(QUICK))["starts"]
            count = (await self.client.ask("log"))["count"]
            entries = [await self.client.ask("entry", index) for index in range(count)]
        return [LogEntry(starts - it["start"], it["up"], it["text"]) for it in entries]

    async def reboot(self) -> bool:
        """False if it is not known whether the board heard."""
        with self._explained():
            boot = (await self._info(QUICK))["boot"]
            try:
                await self.client.ask("reboot", boot, patience=QUICK)
            except Silence:
                return False
        return True

    async def is_outdated(self) -> bool:
        with self._explained():
            info = await self._info(QUICK)
            if not info["mpy"]:
                return False  # It is simulated, and runs this bridge's own files.
            if "build" not in info:
                raise Declined("no_loader")
            image = await self._image(info)
            return info["build"] != build() or not await transfer.holds(self.client, image)

    async def update(self, tell: Tell) -> None:
        """Returns once the new firmware has been accepted."""
        try:
            self.progress = 0.0
            async with self._working:
                with self._explained():
                    info = await self._info()
                    image = await self._image(info)
                    boot = await self._install(image, tell)
                self.client.forget()
                info = await self._await_verdict(boot)
                tell(Note("update_done", board=self.name, firmware=info["firmware"]))
        finally:
            self.progress, self.at_once = None, False

    async def look_after(self, tell: Tell) -> None:
        """Finish whatever is open, also if it was begun before this bridge was."""
        async with self._working:
            with self._explained():
                info = await self._info()
                state = info.get("state", ())
                if "failed" in state:
                    tell(await self._take_failure(info))
                elif "trial" in state:
                    if await self._accept(info):
                        tell(Note("update_done", board=self.name, firmware=info["firmware"]))
                elif driver := self._lacking():
                    await self._add_drivers(info, driver, tell)
                elif "added" in state:
                    await self._accept(info)

    # An update

    async def _install(self, image: Image, tell: Tell) -> str:
        """Returns the `boot` of the firmware that has agreed to make way."""
        advance = self._reporter(tell)
        for _ in range(transfer.ATTEMPTS):
            sent = await transfer.send(self.client, image, False, advance)
            self.progress = 1.0
            boot = str((await self._info())["boot"])
            try:
                await self._switch(boot, image, tell)
            except Declined as refusal:
                if refusal.reason != "order":
                    raise
                continue  # It lost its power meanwhile.
            except Silence:
                pass  # It may be restarting. What it says next will tell.
            tell(Note("update_restarting", board=self.name, sent=sent, files=len(image)))
            return boot
        raise Declined("order")

    async def _switch(self, boot: str, image: Image, tell: Tell) -> None:
        told = False
        while True:
            try:
                request = "switch", boot, TRIAL, self.at_once
                await self.client.ask(*request, data=transfer.listing(image))
                return
            except Declined as refusal:
                if refusal.reason not in ("timed", "busy"):
                    raise
                if refusal.reason == "timed" and not told:
                    tell(Note("update_waiting", board=self.name, left=refusal.fact))
                    told = True
            await asyncio.sleep(POLL)

    async def _await_verdict(self, old_boot: str) -> Answer:
        """What the new firmware says of itself, once it has been accepted."""
        tried = None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(VERDICT_PATIENCE):
                while True:
                    with contextlib.suppress(Silence, Declined):
                        info = await self._info()
                        if "failed" in info["state"]:
                            raise Refusal(await self._take_failure(info))
                        if "trial" in info["state"]:
                            tried = info["boot"]
                            if await self._accept(info):
                                return info
                        elif info["boot"] == tried:  # only the answer to `keep` was lost
                            return info
                        elif info["boot"] != old_boot:
                            raise Refusal(Note("update_not_started", board=self.name))
                    await asyncio.sleep(POLL)
        raise Refusal(Note("update_lost", board=self.name))

    async def _accept(self, info: Answer) -> bool:
        """End a trial, if the board obeys this bridge and goes on doing so for a while."""
        for _ in range(round(SETTLE / POLL) + 1):
            if not self._fleet.presence(self.name).online:
                return False
            await asyncio.sleep(POLL)
        await transfer.when_calm(self.client, "keep", info["boot"])
        return True

    async def _take_failure(self, info: Answer) -> Note:
        failure = await self.client.ask("failure")
        with contextlib.suppress(Silence, Declined):  # at worst, it is told twice
            await transfer.when_calm(self.client, "keep", info["boot"])
        if failure["why"] == "driver":
            self._useless = await self._image(info)
            return Note("driver_removed", board=self.name, files=failure["text"].split())
        why = {
            "crash": Note("trial_crashed", error=failure["text"].strip().rpartition("\n")[2]),
            "hang": Note("trial_hung"),
            "unreachable": Note("trial_unreachable"),
            "full": Note("trial_full"),
        }.get(failure["why"], Note("trial_restarted"))
        log.info("%s fell back: %s %s", self.name, failure["why"], failure["text"])
        return Note("update_fell_back", board=self.name, why=why, firmware=info["firmware"])

    def _reporter(self, tell: Tell) -> Callable[[float], None]:
        """At each quarter, unless they go by too fast to be worth a line."""
        clock = asyncio.get_running_loop().time
        told_at, told_quarter = clock(), 0

        def advance(share: float) -> None:
            nonlocal told_at, told_quarter
            self.progress = share
            if told_quarter < int(share * 4) < 4 and clock() >= told_at + PROGRESS_GAP:
                told_at, told_quarter = clock(), int(share * 4)
                tell(Note("update_progress", board=self.name, percent=int(share * 100)))

        return advance

    # Drivers

    def _lacking(self) -> str | None:
        trouble = self._fleet.presence(self.name).trouble
        return trouble.facts["driver"] if trouble and trouble.code == "board_lacks_driver" else None

    async def _add_drivers(self, info: Answer, driver: str, tell: Tell) -> None:
        image = await self._image(info)
        if image == self._useless:
            return
        await transfer.send(self.client, image, True, lambda share: None)
        self._fleet.retry_settings(self.name)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(DRIVER_PATIENCE):
                await self._fleet.wait_online(self.name)
                tell(Note("driver_sent", board=self.name, driver=driver))
        if self._fleet.presence(self.name).online:
            await self._accept(info)
        elif self._lacking() and (await self._info())["boot"] == info["boot"]:
            self._useless = image
            tell(Note("driver_does_not_load", board=self.name, driver=self._lacking()))

    # Asking

    async def _info(self, patience: float | None = None) -> Answer:
        trouble = self._fleet.presence(self.name).trouble
        if patience and trouble and trouble.code in ("board_first_release", "board_link_down"):
            raise Silence
        info = await self.client.ask("info", patience=patience)
        self.health = Health.of(info)
        return info

    async def _image(self, info: Answer) -> Image:
        return await asyncio.to_thread(make_image, self._fleet.config, self.name, info["mpy"])

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        name = self.name
        try:
            yield
        except Silence:
            trouble = self._fleet.presence(name).trouble
            raise Unanswered(trouble or Note("upkeep_no_answer", board=name)) from None
        except CompileError as error:
            raise Refusal(Note("upkeep_failed", board=name, error=str(error))) from None
        except Declined as refusal:
            notes = {
                "full": Note("upkeep_full", board=name),
                "trial": Note("upkeep_on_trial", board=name),
                "no_loader": Note("upkeep_no_loader", board=name),
                "damaged": Note("upkeep_damaged", board=name),
                "busy": Note("upkeep_busy", board=name),
                "order": Note("upkeep_restarted", board=name),
            }
            other = Note("upkeep_failed", board=name, error=str(refusal.fact or refusal.reason))
            raise Refusal(notes.get(refusal.reason, other)) from None


class Unanswered(Refusal):
    """The board could not be reached."""
