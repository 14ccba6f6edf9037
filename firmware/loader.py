"""Starts the firmware from one of two folders, and goes back to the other if a new one fails.

`pintalk flash` installs this file as pintalk/loader, and no update replaces it. So it imports
nothing of the firmware's, and later firmware relies on the public names of `Loader` as they are.

One small file holds all its state, and is replaced by a rename, which survives a power cut:

    slot    the folder to start, "a" or "b"
    trial   while that is unproven: its `starts` so far, the `seconds` that it has to reach the
            bridge, the `idle` level of each output and, once it has failed, `why`
    added   files that were put into a proven slot, and are unproven themselves
    failed  why the last trial ended, and a detail, until the bridge has been told
"""

import io
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOME = "pintalk/"
STATE_FILE = HOME + "state.json"
OLD_SETTINGS = HOME + "settings.old"
"""A new firmware may store settings that the old one could not idle its outputs from."""
MAX_STARTS = 3
WATCHDOG_MS = 8000
GRACE_S = 10


class Loader:
    def __init__(self, machine: "Any") -> None:
        self._machine = machine
        self._timer: Any = None
        self.fell_back = False
        """Whether this start is the first after a failed trial."""
        try:
            with open(STATE_FILE) as file:
                self.state: dict[str, Any] = json.load(file)
        except (OSError, ValueError):
            self.state = {"slot": "a"}

    def live(self) -> str:
        return HOME + str(self.state["slot"]) + "/"

    def spare(self) -> str:
        return HOME + self._other() + "/"

    def try_spare(self, seconds: int, idle: "list[list[Any]]") -> None:
        """From the next start on."""
        self._store(
            {"slot": self._other(), "trial": {"starts": 0, "seconds": seconds, "idle": idle}}
        )

    def note_added(self, path: str) -> None:
        """Call it first, and then add the file. A restart before `keep` removes it again."""
        self._store({"slot": self.state["slot"], "added": self.state.get("added", []) + [path]})

    def keep(self) -> None:
        """End the trial, and forget any failure."""
        self._store({"slot": self.state["slot"]})
        self._stop_timer()

    def give_up(self, why: str, detail: str = "") -> None:
        """The next start falls back."""
        if "trial" in self.state:
            self.state["trial"]["why"] = [why, detail]
            self._store(self.state)

    def run(self) -> None:
        """Returns only by Ctrl-C."""
        try:
            self.prepare()
            sys.path.insert(0, self.live()[:-1])
            __import__("firmware.app", None, None, ["main"]).main(self)
        except KeyboardInterrupt:
            self._stop_timer()
            raise
        except BaseException as error:
            text = io.StringIO()
            sys.print_exception(error, text)  # type: ignore[attr-defined]
            print(text.getvalue())
            try:
                self.give_up("crash", text.getvalue()[-240:])
            except OSError:
                pass
            time.sleep(3)  # Time for a Ctrl-C, so that a crash at every boot can be flashed over.
        self._machine.reset()

    def prepare(self) -> None:
        """Count this start if it is a trial's, and undo what has failed."""
        machine, state = self._machine, self.state
        if "trial" not in state and "added" not in state:
            return
        # Anything but a power cut is the watchdog, the timer below, or a crash.
        hung = machine.reset_cause() != machine.PWRON_RESET
        if "added" in state:
            for path in state["added"]:
                _try(os.remove, path)
            self._fall_back(state["slot"], ["driver", " ".join(state["added"])] if hung else None)
            return
        trial = state["trial"]
        for pin, level in trial["idle"]:
            machine.Pin(pin, machine.Pin.OUT, value=level)
        why = trial.get("why")
        if not why and trial["starts"] >= (1 if hung else MAX_STARTS):
            why = ["hang" if hung else "restarts", ""]
        trial["starts"] += 1
        if not why and not _try(self._store, state):
            why = ["full", ""]  # A start that cannot be counted could repeat for ever.
        if why:
            _try(os.rename, OLD_SETTINGS, "settings.json")
            self._fall_back(self._other(), why)
            return
        machine.WDT(timeout=WATCHDOG_MS)
        # For a firmware that feeds the watchdog, and yet never gives up. It only resets, as it
        # may interrupt a write to the flash. An ESP32 has no software timer.
        self._timer = machine.Timer(0 if sys.platform == "esp32" else -1)
        self._timer.init(
            mode=machine.Timer.ONE_SHOT,
            period=(trial["seconds"] + GRACE_S) * 1000,
            callback=lambda timer: machine.reset(),
        )

    def _fall_back(self, slot: str, why: "list[str] | None") -> None:
        self.fell_back = bool(why)
        self.state = {"slot": slot, "failed": why} if why else {"slot": slot}
        _try(self._store, self.state)

    def _other(self) -> str:
        return "b" if self.state["slot"] == "a" else "a"

    def _store(self, state: "dict[str, Any]") -> None:
        with open(STATE_FILE + ".new", "w") as file:
            file.write(json.dumps(state))
        os.rename(STATE_FILE + ".new", STATE_FILE)
        self.state = state

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.deinit()
            self._timer = None


def main() -> None:
    """What a board's main.py calls."""
    import machine

    Loader(machine).run()


def _try(action: "Any", *args: "Any") -> bool:
    try:
        action(*args)
    except OSError:
        return False
    return True
