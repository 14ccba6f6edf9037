"""Each safeguard, and how to take it out: a simulation that would not miss one proves little."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

from benchmarks.stack.episode import Report, episode
from bridge.routers.stop import Certainty, Stop


def _nothing(*_: object, **__: object) -> None:
    return None


def _whole_message_only(text: str) -> Stop | None:
    return Stop(Certainty.SURE, ()) if text in ("stop", "stop everything", "緊急停止") else None


async def _wait_in_line(self: object, exchange: Any) -> None:
    await exchange.turn.wait()


_EXECUTION = "bridge.engine.execution.Execution"

SAFEGUARDS: dict[str, dict[str, Any]] = {
    "stop-is-a-clause": {"bridge.conversation.urgent.find_stop": _whole_message_only},
    "stop-voids": {f"{_EXECUTION}._outlasts_a_stop": lambda *_: True},
    "stop-outlasts-full-disk": {"bridge.engine.stop.StopRecord.mark": _nothing},
    "cancel-outlasts-full-disk": {"bridge.store.restraints.apply": _nothing},
    "stop-is-stored": {
        "bridge.engine.stop.StopRecord.generation": lambda self: self._database.setting("none")
    },
    "stop-holds-rules": {"bridge.automation.pausing.Pausing.halt": _nothing},
    "off-waits-for-nothing": {
        "bridge.conversation.conversation.Conversation._wait_unless_switch_off": _wait_in_line
    },
    "off-voids": {f"{_EXECUTION}._overtake": _nothing},
    "both-or-neither": {f"{_EXECUTION}._later_offs": lambda *_: []},
    "offs-are-owed": {"bridge.automation.owed.OwedOffs.add": _nothing},
    "protection-runs-on": {"bridge.automation.steps.StoredSteps.protects": lambda *_: False},
    "bridge-keeps-off-when": {"bridge.automation.cutouts.CutOuts.reload": _nothing},
    "runs-are-recovered": {"bridge.automation.runs.Runs.recover": lambda self: self._runs.clear()},
}


@contextmanager
def without(safeguard: str) -> Iterator[None]:
    with ExitStack() as stack:
        for target, stand_in in SAFEGUARDS[safeguard].items():
            stack.enter_context(patch(target, stand_in))
        yield


def timed_episode(seed: int, *, safeguard: str | None, **options: Any) -> Report:
    """An episode that lacks this safeguard, if one is named."""
    began = time.process_time()
    with without(safeguard) if safeguard else nullcontext():
        report = episode(seed, **options)
    report.tally["ms of CPU"] = round((time.process_time() - began) * 1000)
    return report
