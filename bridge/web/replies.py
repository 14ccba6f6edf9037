"""A reply as JSON."""

import json
from typing import Any

from bridge.commands import Language, Note, Series, StepResult, format_typed
from bridge.conversation import Conversation, Reply
from bridge.conversation.controls import jobs_made
from bridge.devices import Control
from bridge.web.backend import Backend
from bridge.web.tiles import limits


def readable(shape: object) -> str:
    """Japanese as itself, since a workflow shows the body to people.

    A reply can quote half a surrogate pair from a model's answer, and UTF-8 has no form for that.
    """
    return json.dumps(shape, ensure_ascii=False).encode(errors="replace").decode()


def reply_json(backend: Backend, reply: Reply, way: Language | None) -> dict[str, Any]:
    """`way` adds the reply taken apart, as the page shows it, and is that page's language."""
    shape = reply.as_json()
    if reply.prompt:
        shape["question"] = reply.prompt.token
    if charts := [_chart(series) for step in reply.result.steps for series in step.series]:
        shape["charts"] = charts
    if backend.simulation:
        shape["pins"] = backend.simulation.pins()
    if way:
        shape["way"] = _way(backend.conversation, reply, way)
    return shape


def _way(conversation: Conversation, reply: Reply, page: Language) -> dict[str, Any]:
    result, prompt, wording = reply.result, reply.prompt, conversation.wording
    language = reply.language if reply.text or prompt else page
    way: dict[str, Any] = {
        "language": language,
        "headline": reply.headline,
        "steps": [_step_way(conversation, step, language) for step in result.steps],
        "notes": [wording.note(note, language) for note in result.notes],
        "charts": [
            _chart_way(conversation, x, language) for step in result.steps for x in step.series
        ],
        "jobs": jobs_made(result),
    }
    if prompt:
        way |= {
            "labels": prompt.labels,
            "dismissal": prompt.dismissal,
            "expires_in": prompt.expires_in,
        }
    return way


def _chart_way(conversation: Conversation, series: Series, language: Language) -> dict[str, Any]:
    wording, device = conversation.wording, conversation.config.devices.get(series.device)
    measure = wording.note(Note("control_word", term=series.measure), language)
    title = f"{wording.device(series.device, language)} · {measure}"
    return {
        "title": f"{title} ({series.unit})" if series.unit else title,
        "limits": limits(device, series.measure) if device else (None, None),
    }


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
    # A history or a job names a device too, but its link had no part in that.
    command = conversation.catalog.get(result.step.command)
    sent = command and command.effect == "moves" and result.status in ("refused", "unknown")
    if device and (result.state is not None or sent):
        link = device.via or conversation.config.boards[device.board].link
        way |= {"device": device.name, "board": device.board, "link": link}
        if (blink := device.step_for(Control.BLINK)) and blink.command == result.step.command:
            way["blink"] = args.get("interval", 0.5)
    return way
