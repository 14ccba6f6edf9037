"""One output: its runs, its limits, and what it goes back to.

A *run* lasts from off to off. A blink or a series of beeps is one run, dark phases included.

A driver has `OPS`, `TAKES`, `show(look)` and `release()`. The rest is optional:

    ARGS                     its own arguments: each a range, a tuple of words or a type
    amend(look, order)       edits a new look, or raises `Refused`
    ACTS, act(order, now)    ops that are neither on nor off; `halt(now)` is a stop
    due, tick(now)           work over time. True from `tick` says that it has finished
    DELICATE                 while it is due, slow sensors and flash writes wait
    report(report), data     adds to a report; bytes that the bridge can fetch
    save(), restore(value)   a little state that outlives a power cut
"""

from firmware.looks import Looks
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.conditions import Conditions
    from firmware.protocol import Message
    from firmware.settings import Spec

NEVER = 1 << 60
RETRY_MS = 250
"""Between two tries at switching off an output whose driver has failed."""
FADE_STEP_MS = 50


def key_of(spec: "Spec") -> "int | str":
    """What interlocks and the stored state know an output by. A rename does not change it."""
    if "pin" in spec:
        return spec["pin"]  # type: ignore[no-any-return]
    return spec["pins"][0] if "pins" in spec else f"{spec['driver']}@{spec.get('address')}"


class Output:
    def __init__(self, spec: "Spec", driver: "Any") -> None:
        self.spec = spec
        self.driver = driver
        self.key = key_of(spec)
        self.off_since = 0
        self.switch = self
        """The output that drives the pin and keeps the limits. A thermostat has another."""
        self.rivals: list[Output] = []
        """Those that may not be on with it."""
        self.conditions: Conditions | None = None
        """Its `off_when`."""
        self.on = False
        self.faulty = False
        """Its driver has failed, and so has every try since at switching it off."""
        self.unattended = False
        """No bridge is there, and this output may not stay on without one."""
        self.stopped: Message | None = None
        """After a stop that `resume` has not ended: the look that it restarts with, if any."""
        self.news: list[list[Any]] = []
        """What it did by itself, until the bridge has heard: cause, count, revision and fact."""
        self.due = NEVER
        """When to `tick` next."""
        self.ends = NEVER
        self.timer = NEVER
        self.counted = False
        """Whether the timer is the end of some pulses or of a fade, and not a `for`."""
        self.stores = hasattr(driver, "save")
        """Whether `saved` has anything to say."""
        # The bridge asks nothing about an output at revision 1, and takes it to be plain off.
        self.revision = 2 if hasattr(driver, "report") or "off_when" in spec else 1
        self._max_on = spec.get("max_on")
        self._min_off = spec.get("min_off", 0)
        self._looks = Looks(driver)
        self._acts = getattr(driver, "ACTS", ())
        self._botched = False
        """Whether the last of its `ACTS` has failed."""
        self._ticks = hasattr(driver, "tick")
        self._reports = hasattr(driver, "report")
        self._hold: list[Any] | None = None
        self._cap = NEVER
        self._interval = 0
        self._began = 0
        self._next_show = NEVER
        self._fade: tuple[float, int, int, int] | None = None
        """From which level to which, and from when until when."""
        self._look: Message = {"level": 100}
        self._back: tuple[Message, int] | None = None
        """The look and the timer that it goes back to, after a blink or at `_back_at`."""
        self._back_at = NEVER
        self._wait = 0
        """The length of an "off for a while", which a power cut starts afresh."""
        self._starting = ""
        """`boot` or `resume`, while it waits to start until its limits allow that."""

    # Commands

    def move(self, order: "Message", now: int) -> None:
        """Carry out a command, or raise `Refused` having changed nothing."""
        op, look = order["op"], self._look
        if self._fade and op in ("set", "adjust"):
            look = dict(look, level=max(1, round(self._level(now))))
        look = self._looks.after(look, order, self.on)
        if self.faulty:
            self.switch_off(now, None)
            if self.faulty:
                return
        if op in self._acts:
            self._botched = False
            self.driver.act(order, now)
            self.revision += 1
        elif op == "off" or (op == "toggle" and self.on) or _is_dark(look):
            self._obey_off(order, now)
        else:
            self._obey_on(order, look, now)
        self.plan(now)

    def stop(self, now: int, resumed: bool) -> None:
        """`resumed`: it is heard of only now, and `resume` has followed it already."""
        if self.spec.get("on_stop") == "keep":
            return
        self.switch_off(now, "stop")
        if hasattr(self.driver, "halt") and self.driver.halt(now):
            self.changed("stop")
        self.plan(now)

    def resume(self, now: int) -> None:
        """End a stop that has left it `stopped`."""

    def start_now(self, now: int) -> None:
        """The bridge has spoken, so `on_boot` need not wait for a stop that it may have missed."""

    def switch_off(self, now: int, cause: "str | None", fact: "Any" = None) -> None:
        """It never raises: a failure leaves the output `faulty`, and is tried again."""
        if self.on or self.faulty:
            try:
                self._drive(None, now)
                self.faulty = False
            except Exception:
                if not self.faulty:
                    self.faulty = True
                    self.changed("fault")
                if not self.on:
                    self.plan(now)
                    return
            self.on = False
            self.off_since = now
            self.ends = self.timer = self._next_show = NEVER
            self._fade = None
        elif not self._back:
            return
        self._forget_back()
        self.changed(cause, fact)
        self.plan(now)

    def fail(self, now: int, cause: "str | None") -> None:
        """Its driver has raised, so nothing is known of the pin until it has gone idle."""
        if self._ticks:
            self.driver.due = NEVER
        self.changed(cause)
        if self._acts and not self.on:
            self._botched = True
            self.plan(now)
        else:
            self.faulty = True
            self.switch_off(now, None)

    # Time

    def tick(self, now: int) -> None:
        if self.faulty:
            self.switch_off(now, None)
        elif self.on and self.conditions and self.switch is self:
            hold = self.conditions.hold(now)
            if hold:
                self.switch_off(now, hold[0], hold[1])
        if now >= self.ends:
            self._end(now)
        elif now >= self._next_show:
            self._show(now)
        if now >= self._back_at:
            self._come_back(now)
        if self._ticks and now >= self.driver.due and self.driver.tick(now):
            if self.on:
                self.switch_off(now, None)
            else:
                self.revision += 1
        self.plan(now)

    def sense(self, now: int) -> None:
        """A sensor that it follows has a new reading."""
        self.tick(now)
        hold = self.conditions.hold(now) if self.conditions else None
        if hold != self._hold:
            self._hold = hold
            self.revision += 1

    def plan(self, now: int) -> None:
        """Work out `due`."""
        due = self._next_show if self._next_show < self._back_at else self._back_at
        if self._ticks:
            due = min(due, self.driver.due)
        if self.faulty:
            due = min(due, now + RETRY_MS)
        elif self.on and self.conditions and self.switch is self:
            due = min(due, self.conditions.expires())
        self.due = due

    def settles(self, now: int) -> int:
        """When what has been asked of it will be over. 0 if nothing is timed."""
        times = [self.timer, self._fade[3] if self._fade else NEVER]
        if not self._starting:
            times.append(self._back_at)
        if self._ticks and not self.on:
            times.append(max(now + 1, self.driver.due))
        return max([time for time in times if time < NEVER] + [0])

    def deadline(self) -> int:
        """The next moment that nothing slow may hold up."""
        return min(self.ends, self.switch.ends)

    def pulsing(self) -> bool:
        return self.on and self.counted and self._interval > 0

    def delicate(self) -> bool:
        return self._ticks and getattr(self.driver, "DELICATE", False) and self.driver.due < NEVER

    def endless(self) -> bool:
        """Whether it is on with no timer and no fade under way."""
        return self.on and self.timer == NEVER and not self._fade

    # What is told and what is stored

    def changed(self, cause: "str | None", fact: "Any" = None) -> None:
        self.revision += 1
        if cause:
            count = sum(entry[1] for entry in self.news if entry[0] == cause)
            others = [entry for entry in self.news if entry[0] != cause]
            self.news = others[-3:] + [[cause, count + 1, self.revision, fact]]

    def report(self, now: int) -> "Message":
        report = self._looks.plain(self._look)
        report["on"] = self.on
        report["up"] = now
        if self.ends < NEVER:
            report["left"] = self.ends - now
            report["capped"] = self._cap < self.timer
        if self._fade:
            report["level"] = max(1, round(self._level(now)))
            report["to"], report["fade"] = self._fade[1], self._fade[3] - now
        if self._back:
            report["back"] = max(0, (self._back_at if self._back_at < NEVER else self.ends) - now)
        if self.conditions:
            hold = self.conditions.hold(now)
            if hold:
                report["held"] = hold
        if self.stopped:
            report["stopped"] = True
        if self.faulty or self._botched:
            report["fault"] = True
        if self.news:
            report["did"] = self.news
        if self._reports:
            self.driver.report(report)
        if getattr(self.driver, "data", None):
            report["data"] = len(self.driver.data)
        return report

    def saved(self) -> "Message":
        """What must outlive a power cut."""
        own = self.driver.save() if hasattr(self.driver, "save") else None
        return {} if own is None else {"driver": own}

    def restore(self, saved: "Message", now: int, start_at: int) -> None:
        """`start_at` is the earliest that it may start by itself."""
        if "driver" in saved:
            self.driver.restore(saved["driver"])
        self.plan(now)

    # Switching on

    def _obey_on(self, order: "Message", look: "Message", now: int) -> None:
        op = order["op"]
        cap = self._admit(now)
        timer, counted, interval, back = NEVER, False, 0, None
        if "for" in order:
            timer = now + order["for"]
        elif self.on and (op == "set" or op == "adjust"):
            if not self.counted:
                timer = self.timer
            elif self._back and self._back[1] < NEVER:
                timer = max(self.timer, self._back[1])  # The timer of the run before the blink.
        if op == "blink" or op == "beep":
            times = order.get("times", None if "for" in order else 3 if op == "blink" else 1)
            if op == "blink" or times:
                interval = order.get("interval", 500 if op == "blink" else 200)
                if times and now + (2 * times - 1) * interval < timer:
                    timer, counted = now + (2 * times - 1) * interval, True
                if interval < self._min_off and now + interval < timer:
                    raise Refused("too_fast")
            if op == "blink" and self.on:
                back = self._as_it_was()
        if cap < timer < NEVER:
            raise Refused("too_long", cap - now)

        fade = None
        if "fade" in order:
            fade = self._level(now), look["level"], now, now + order["fade"]
        if self._back:
            self._forget_back()
        if timer == NEVER:
            self.stopped = None
        self._back, self._fade, self.counted, self._interval = back, fade, counted, interval
        self._run(look, cap, timer, now)
        self.revision += 1

    def _admit(self, now: int) -> int:
        """The one gate for every start. Returns when `max_on` would end the run."""
        if self.conditions:
            hold = self.conditions.hold(now)
            if hold:
                raise Refused(*hold)
        if self.on:
            return self._cap
        for rival in self.rivals:
            if rival.on or rival.faulty:
                raise Refused("interlock", rival.key)
        if now < self.off_since + self._min_off:
            raise Refused("resting", self.off_since + self._min_off - now)
        return now + self._max_on if self._max_on else NEVER

    def _run(self, look: "Message", cap: int, timer: int, now: int) -> None:
        if self._looks.extended and "began" not in look:
            look = look.copy()
            look["began"] = now
        self.on = True
        self._look = look
        self._cap = cap
        self.timer = timer
        self._began = now
        self.ends = self._next_show = cap if cap < timer else timer
        if self._interval or self._fade:
            self._show(now)
        else:
            self._drive(look, now)

    def _show(self, now: int) -> None:
        look: Message | None = self._look
        due = self.ends
        if self._interval:
            phase = (now - self._began) // self._interval
            due = min(due, self._began + (phase + 1) * self._interval)
            if phase % 2:
                look = None
        elif self._fade:
            _, _, began, ends = self._fade
            if now >= ends:
                self._fade = None
                self.revision += 1
            else:
                look = self._look.copy()
                look["level"] = max(0.1, self._level(now))
                due = min(due, ends, now + max(FADE_STEP_MS, (ends - began) // 1000))
        self._next_show = due
        self._drive(look, now)

    def _drive(self, look: "Message | None", now: int) -> None:
        self.driver.show(look)

    def _level(self, now: int) -> float:
        if self._fade:
            start, end, began, ends = self._fade
            return start + (end - start) * min(1, (now - began) / (ends - began))
        return self._look["level"] if self.on else 0

    # Switching off, and going back

    def _obey_off(self, order: "Message", now: int) -> None:
        back = self._as_it_was() if "for" in order and order["op"] == "off" else None
        if self.stopped:
            self.stopped = {}
            self.revision += 1
        if "fade" in order and self.on and not self._interval:
            self._fade = self._level(now), 0, now, now + order["fade"]
            self._forget_back()
            self.counted = True
            self._run(self._look, self._cap, min(self.timer, now + order["fade"]), now)
            self.revision += 1
        else:
            self.switch_off(now, None)
        if back:
            self._back, self._wait, self._back_at = back, order["for"], now + order["for"]
            self.revision += 1

    def _as_it_was(self) -> "tuple[Message, int] | None":
        """A second blink or wait goes back to what the first would have."""
        if self._back or not self.on or self._interval or self.counted:
            return self._back
        return self._look, self.timer

    def lasting(self) -> "Message | None":
        """The look that it has, or will go back to, with no end set."""
        back = self._as_it_was()
        return self._looks.plain(back[0]) if back and back[1] == NEVER else None

    def _end(self, now: int) -> None:
        back, back_at, wait = self._back, self._back_at, self._wait
        if self._cap < self.timer:
            self.switch_off(now, "max_on")
        elif back and back_at == NEVER:
            self._come_back(now)
        else:
            self.switch_off(now, None if self.counted else "timer", now - self._began)
            if back:  # It has faded out, and the wait goes on.
                self._back, self._back_at, self._wait = back, back_at, wait

    def _come_back(self, now: int) -> None:
        assert self._back
        (look, timer), starting = self._back, self._starting
        if timer <= now:
            self.switch_off(now, "timer")
            return
        if self.unattended and timer == NEVER:
            self.switch_off(now, "link_loss")
            return
        try:
            cap = self._admit_again(now)
        except Refused as refusal:
            if refusal.args[0] == "resting":
                self._back_at = now + refusal.args[1]
            elif starting:
                self._back_at = now + RETRY_MS
            else:
                self.switch_off(now, "not_returned", refusal.args[0])
            return
        blinked = self._back_at == NEVER
        self._forget_back()
        self._fade, self.counted, self._interval = None, False, 0
        self._run(look, cap, timer, now)
        self.changed(None if blinked else starting or "returned")

    def _admit_again(self, now: int) -> int:
        if self.faulty:
            raise Refused("fault")
        return self._admit(now)

    def _forget_back(self) -> None:
        self._back, self._back_at, self._wait, self._starting = None, NEVER, 0, ""


def _is_dark(look: "Message") -> bool:
    return not look["level"] or look.get("color") == 0
