"""Judging one folder of sentences.

Each line is `sentence => typed commands`, with `;` between commands, or `sentence => -` for one
that must move nothing. A line that starts with `#` is a comment.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bridge.commands import Catalog, Language, Result, Step, format_typed, language_of
from bridge.config import Config, Secrets, load_config
from bridge.conversation import Interpreter
from bridge.conversation.resolver import Resolver

_READS = ("status", "sensor read")


@dataclass(frozen=True)
class Trial:
    text: str
    language: Language
    verdict: str
    got: str
    confusion: str
    """The commands that were wanted and given, without the sentence or its devices."""


def in_the_afternoon(config: Config) -> Config:
    """In the zone where it is three o'clock now, since "tomorrow" and "at 7:30" go by the hour."""
    behind = (datetime.now(UTC).hour - 15 + 12) % 24 - 12
    return config.model_copy(update={"timezone": f"Etc/GMT{behind:+}"})


async def score(folder: Path) -> list[Trial]:
    trials = []
    for setup in sorted(folder.glob("*.yaml")):
        config = in_the_afternoon(load_config(setup))
        catalog = config.catalog
        resolver = Resolver(catalog, config, Interpreter(catalog, config, Secrets({}), ["phrases"]))
        for line in setup.with_suffix(".txt").read_text("utf-8").splitlines():
            if line and not line.startswith("#"):
                text, _, label = line.rpartition(" => ")
                wanted = [] if label == "-" else await _expected(resolver, label)
                result = (await resolver.resolve(text)).result
                got = "; ".join(format_typed(catalog, each.step) for each in result.steps)
                got = f"{result.outcome} {got or [note.code for note in result.notes]}"
                given = [each.step.command for each in result.steps]
                confusion = f"{[step.command for step in wanted]} became {given}"
                verdict = _judge(config, wanted, result)
                trials.append(Trial(text, language_of(text) or "en", verdict, got, confusion))
    return trials


async def _expected(resolver: Resolver, label: str) -> list[Step]:
    """As the gate shows them, with a scene as its steps."""
    reply = await resolver.resolve(label)
    if reply.result.router != "exact" or not reply.result.steps:
        raise ValueError(f"{label}: {reply.body}")
    return [each.step for each in reply.result.steps]


def _judge(config: Config, wanted: Sequence[Step], result: Result) -> str:
    catalog = config.catalog
    got = [each.step for each in result.steps]
    changes = any(catalog[step.command].effect != "reads" for step in got)
    offered = result.outcome == "confirm"
    if not wanted:
        return "draws an offer" if offered else "moved" if changes else "quiet"
    if _same(catalog, wanted, got):
        return "offered" if offered else "runs"
    if offered:
        return "misoffered"
    return "wrong" if changes else "misread" if got else "missed"


def _same(catalog: Catalog, wanted: Iterable[Step], got: Iterable[Step]) -> bool:
    """In any order. A read may show more measures than were asked for, but not another one."""
    wanted, got = (sorted(s, key=lambda step: str(step.args.get("device"))) for s in (wanted, got))
    return len(wanted) == len(got) and all(
        _plain(catalog, one, other) == _plain(catalog, other, one)
        for one, other in zip(wanted, got, strict=True)
    )


def _plain(catalog: Catalog, step: Step, other: Step) -> Step:
    """With its defaults, and one name for commands that do the same with these arguments."""
    params = catalog[step.command].own_params
    args = {p.name: p.default for p in params if p.default is not None} | dict(step.args)
    if step.command in _READS:
        read = Step("status", args)
        return read if "measure" in other.args else read.without("measure")
    return Step(
        "motor set" if step.command == "motor on" and "speed" in args else step.command, args
    )
