"""How often the guards hold a right plan, and how often they let a wrong one through.

    python -m benchmarks.guards DEVICES.YAML CASES.YAML...

The cases are in the format of `pintalk eval`. No model is needed: wrong plans are made from the
right ones, by the mistakes that models make.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bridge.commands import TIMING, Step, format_typed
from bridge.config import BUILTIN, Config, load_config
from bridge.conversation.cases import Case, load_cases
from bridge.devices import Control
from bridge.routers.guards import Guard
from bridge.routers.phrases import Lexer

_OPPOSITES = {"on": "off", "off": "on", "dim": "brighten", "brighten": "dim"}


def mistakes(case: Case, config: Config, lexer: Lexer) -> Iterator[tuple[str, tuple[Step, ...]]]:
    changes = [step for step in case.steps if BUILTIN[step.command].effect != "reads"]
    if not changes:
        for token in lexer.tokens(case.text):
            device = config.devices.get(token.roles.get("device") or token.roles.get("phrase", ""))
            if device and (start := device.step_for(Control.ON)):
                sort = "a question is acted on" if case.steps else "other text starts its device"
                yield sort, (start,)
                return
        return
    *rest, last = case.steps
    kind, _, verb = last.command.partition(" ")
    if verb in _OPPOSITES:
        kept = {
            name: last.args[name] for name in ("device", "pin", *TIMING[1:]) if name in last.args
        }
        if "for" not in last.args:
            yield "the direction is reversed", (*rest, Step(f"{kind} {_OPPOSITES[verb]}", kept))
    if any(name in last.args for name in TIMING):
        yield "the time is dropped", (*rest, last.without(*TIMING))
    for name in ("for", "after"):
        if isinstance(seconds := last.args.get(name), int):
            yield "the time is changed", (*rest, last.given({name: seconds * 2}))
    used = {step.args.get("device") for step in case.steps}
    others = [d.name for d in config.devices.values() if d.kind == kind and d.name not in used]
    if others and "device" in last.args:
        yield "another device is moved", (*rest, last.given({"device": others[-1]}))
    if "brand" in last.args:
        yield "a brand is made up", (*rest, replace(last, args={**last.args, "brand": "Acme"}))


def main(setup: str, *files: str) -> None:
    config = load_config(Path(setup))
    guard, lexer = Guard(BUILTIN, config), Lexer(config)
    tried: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for case in (case for file in files for case in load_cases(Path(file), BUILTIN, config)):
        changes = any(BUILTIN[step.command].effect != "reads" for step in case.steps)
        right = [("the plan is right", case.steps)] if changes and not case.confirm else []
        for sort, steps in (*right, *mistakes(case, config, lexer)):
            doubts = guard.doubts(case.text, steps)
            tried[sort] += 1
            held[sort] += bool(doubts)
            if bool(doubts) == (steps is case.steps):
                plan = "; ".join(format_typed(BUILTIN, step) for step in steps)
                print(doubts[0].code if doubts else "passed", case.text, plan, sep=" | ")
    for sort in sorted(tried):
        print(f"held {held[sort]:>3} of {tried[sort]:>3} where {sort}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
