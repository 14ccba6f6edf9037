"""A reply as JSON."""

import json
from typing import Any

from bridge.commands import Language, Series, StepResult, format_typed
from bridge.conversation import Conversation, Reply
from bridge.web.backend import Backend


def readable(shape: object) -> str:
    """Japanese as itself, since a workflow shows the body to people.

    A reply can quote half a surrogate pair from a model's answer, and UTF-8 has no form for that.
    """
    return json.dumps(shape, ensure_ascii=False).encode(errors="replace").decode()


def answer_json(backend: Backend, reply: Reply, way: Language | None) -> dict[str, Any]:
    """`way` adds the reply taken apart, as the page shows it, and is that page's language."""
    shape = reply.as_json()
    if reply.prompt:
        shape["question"] = reply.prompt.token
    if charts := [_chart(series) for step in reply.result.steps for series in step.series]:
        shape["charts"] = charts
    if backend.simulation:
        shape["pins"] = backend.simulation.pins()
    if way:
        conversation, result = backend.conversation, reply.result
        language = way if result.router in ("exact", "api") or not reply.text else reply.language
        shape["way"] = {
            "language": language,
            "steps": [_step_way(conversation, step, language) for step in result.steps],
            "notes": [conversation.wording.note(note, language) for note in result.notes],
        }
    return shape


def _chart(series: Series) -> dict[str, Any]:
    return {
        "device": series.device,
        "measure": series.measure,
        "unit": series.unit,
        "points": series.points,
        "spread": series.spread,
    }


def _step_way(conversation: Conversation, result: StepResult, language: Language) -> dict[str, Any]:
    args = result.step.args
    name = args.get("device", f"{args.get('board')}:{args.get('pin')}")
    device = conversation.config.targets.get(str(name))
    way: dict[str, Any] = {
        "typed": format_typed(conversation.catalog, result.step),
        "said": [conversation.wording.note(note, language) for note in result.notes],
    }
    # A history names a device too, but comes from the database.
    answered = result.state is not None or result.status in ("refused", "unknown")
    if device and answered and result.step.command != "history":
        link = conversation.config.boards[device.board].link
        way |= {"device": device.name, "board": device.board, "link": link}
    return way
