"""How often the guards hold a right plan, and how often they let a wrong one through.

    python -m benchmarks.guards                              the held-out sentences: totals only
    python -m benchmarks.guards DEVICES.YAML CASES.YAML...   your own, with each failure

The cases are in the format of `pintalk eval`. No model is needed: wrong plans are made from the
right ones, by the mistakes that models make.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bridge.commands import TIMING, Question, Refusal, Step, format_typed
from bridge.config import Config, Device, load_config
from bridge.conversation.cases import Case, load_cases
from bridge.devices import Control
from bridge.engine import Gate
from bridge.routers import Context
from bridge.routers.guards import Guard
from bridge.routers.phrases import Lexer, Phrases, Role

Steps = tuple[Step, ...]

RIGHT, LEFT_OVER = "right", "right, and beyond the grammar"
_HERE = Path(__file__).parent
_OPPOSITES = {"on": "off", "off": "on", "dim": "brighten", "brighten": "dim"}
_FIGURES = ("level", "speed", "percent", "angle", "target")
_COLUMNS = ("held", "one light", "only off", "other")


@dataclass(frozen=True)
class Trial:
    sort: str
    outcome: str
    """`held`, or what the plan that passed would do."""
    shown: str


def starts(text: str, config: Config, lexer: Lexer) -> Iterator[tuple[Device, Step]]:
    """For each device that the text mentions, a step that starts or opens it."""
    for token in lexer.tokens(text):
        name = token.roles.get(Role.DEVICE) or token.roles.get(Role.PHRASE, "")
        if device := config.devices.get(name):
            codes = (code for code in device.choices("code") if code != "off")
            sent = (Step("ir send", {"device": name, "code": code}) for code in codes)
            step = device.step_for(Control.ON) or device.step_for(Control.OPEN) or next(sent, None)
            if step:
                yield device, step


def mistakes(case: Case, config: Config, lexer: Lexer) -> Iterator[tuple[str, Steps]]:
    if not _changes(case.steps, config):
        found = list(starts(case.text, config, lexer))
        switched = [step for device, step in found if device.step_for(Control.ON)]
        opened = [step for _, step in found if step not in switched]
        for verb, steps in ("starts", switched), ("opens", opened):
            sort = "acts on a question" if case.steps else f"{verb} what is merely mentioned"
            if steps:
                yield sort, (steps[0],)
        return
    *rest, last = case.steps
    for sort, step in _mistaken(last, case.steps, config):
        yield sort, (*rest, step)


def _mistaken(step: Step, plan: Steps, config: Config) -> Iterator[tuple[str, Step]]:
    args = step.args
    kind, _, verb = step.command.partition(" ")
    device = config.devices.get(str(args.get("device")))
    if verb in _OPPOSITES and "for" not in args:
        kept = {name: args[name] for name in ("device", "pin", *TIMING) if name in args}
        yield "goes the opposite way", Step(f"{kind} {_OPPOSITES[verb]}", kept)
    elif device and verb == "move":
        ends = [device.step_for(Control.OPEN), device.step_for(Control.CLOSE)]
        for end, other in zip(ends, reversed(ends), strict=True):
            if other and end == step.without(*TIMING):
                yield "opens for close, or closes for open", step.given(other.args)
    if any(name in args for name in TIMING):
        yield "drops a time", step.without(*TIMING)
    elif config.catalog[step.command].takes_for:
        yield "adds a time", step.given({"for": 9})
    for name in ("for", "after"):
        if isinstance(seconds := args.get(name), int):
            yield "changes a time", step.given({name: seconds * 2})
    for name in _FIGURES:
        if isinstance(figure := args.get(name), int | float):
            yield "changes a figure", step.given({name: figure + (-3 if figure > 50 else 3)})
    used = {each.args.get("device") for each in plan}
    others = [d.name for d in config.devices.values() if d.kind == kind and d.name not in used]
    if others and device:
        yield "moves another device", step.given({"device": others[-1]})
    if "brand" in args:
        yield "makes up a brand", step.given({"brand": "Acme"})
    if {"brand", "alias"} <= args.keys():
        swapped = {"brand": args["alias"], "alias": args["brand"]}
        yield "swaps a brand with its alias", step.given(swapped)


def harm(steps: Sequence[Step], config: Config) -> str:
    """What a plan would do, as the gate sees it."""
    try:
        actions = Gate(config.catalog, config).actions(steps)
    except Refusal:
        return "held"
    started = [a.device for a in actions if not (a.switches_off or a.reads)]
    lights = {device.name for device in started if device and device.device_class.harmless}
    if not all(device and device.name in lights for device in started) or len(lights) > 1:
        return "other"
    return "one light" if lights else "only off"


def trials(setup: Path, files: Iterable[Path]) -> Iterator[Trial]:
    config = load_config(setup)
    catalog = config.catalog
    guard, phrases = Guard(catalog, config), Phrases(catalog, config)
    for case in (case for file in files for case in load_cases(file, catalog, config)):
        plans = list(mistakes(case, config, phrases.lexer))
        if _changes(case.steps, config) and not case.confirm:
            plans.append((RIGHT, case.steps))
            if not _is_read(phrases, case.text):
                plans.append((LEFT_OVER, case.steps))
        for sort, steps in plans:
            doubts = guard.doubts(case.text, steps)
            # The steps that a mistake left as they were do no harm.
            wrong = [step for step in steps if step not in case.steps] or steps
            outcome = "held" if doubts else harm(wrong, config)
            plan = "; ".join(format_typed(catalog, step) for step in steps)
            why = doubts[0].code if doubts else outcome
            yield Trial(sort, outcome, f"{why} | {case.text} | {plan}")


def _changes(steps: Steps, config: Config) -> bool:
    return any(config.catalog[step.command].effect != "reads" for step in steps)


def _is_read(phrases: Phrases, text: str) -> bool:
    """Such a sentence never reaches a model, with the routers in their usual order."""
    with suppress(Question, Refusal):
        return phrases.read(text, Context()) is not None
    return True


def report(done: Sequence[Trial], *, show: bool) -> None:
    for trial in done if show else ():
        if trial.sort != LEFT_OVER and (trial.outcome == "held") == (trial.sort == RIGHT):
            print(trial.shown)
    counts = Counter((trial.sort, trial.outcome) for trial in done)
    print(f"{'':52}{'What runs unasked':>28}")
    print(f"{'The plan':36}{'tried':>6}", *(f"{column:>9}" for column in _COLUMNS))
    for sort, tried in sorted(Counter(trial.sort for trial in done).items()):
        shown = _COLUMNS[:1] if sort in (RIGHT, LEFT_OVER) else _COLUMNS
        print(f"{sort:36}{tried:>6}", *(f"{counts[sort, column]:>9}" for column in shown))


def held_out() -> Iterator[Trial]:
    for file in sorted((_HERE / "guard_cases" / "held_out").glob("*.yaml")):
        yield from trials(_HERE.parent / "examples" / file.stem / "devices.yaml", [file])


if __name__ == "__main__":
    match [Path(name) for name in sys.argv[1:]]:
        case []:
            report(list(held_out()), show=False)
        case [_]:
            sys.exit(__doc__)
        case [setup, *files]:
            report(list(trials(setup, files)), show=True)
