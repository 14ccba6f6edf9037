"""Discord's documented limits, for the fake. Each function yields what is wrong."""

import re


def _within(what, value, most, least=1):
    if not least <= len(value) <= most:
        yield f"{what} has length {len(value)}, not {least} to {most}"


def _unique(what, values):
    if len(set(values)) != len(values):
        yield f"{what} repeat: {values}"


def _choices(choices):
    yield from _within("choices", choices, 25, 0)
    for choice in choices:
        yield from _within("a choice's name", choice.get("name", choice.get("label")), 100)
        yield from _within("a choice's value", choice["value"], 100)


def message_faults(body, *, new):
    if new or "content" in body:
        yield from _within("content", (body.get("content") or "").strip(), 2000)
        # Not a limit of Discord's but a rule of ours: its default is to ping whoever is named.
        if body.get("allowed_mentions", {}).get("parse") != []:
            yield f"this could ping: {body.get('allowed_mentions')}"
    yield from _within("nonce", body.get("nonce", ""), 25, 0)
    yield from _within("files", body.get("files", []), 10, 0)
    yield from _choices(body.get("choices", []))
    rows = [row["components"] for row in body.get("components", [])]
    yield from _within("rows", rows, 5, 0)
    yield from _unique("custom ids", [part["custom_id"] for row in rows for part in row])
    for row in rows:
        yield from _within("a row", row, 1 if any(part["type"] == 3 for part in row) else 5)
        for part in row:
            yield from _within("custom_id", part["custom_id"], 100)
            if part["type"] == 3:
                yield from _choices(part["options"])
                yield from _unique("values", [option["value"] for option in part["options"]])
            else:
                yield from _within("a label", part["label"], 80)


def command_faults(commands):
    yield from _within("commands", commands, 100, 0)
    yield from _unique("commands", [command["name"] for command in commands])
    for command in commands:
        parts = list(_parts(command))
        yield from _within(command["name"], "".join(map(_counted, parts)), 8000)
        for part in parts:
            yield from _part_faults(part)


def _parts(part):
    yield part
    for option in part.get("options", []):
        yield from _parts(option)


def _descriptions(part):
    return [part["description"], *part.get("description_localizations", {}).values()]


def _counted(part):
    choices = "".join(choice["name"] + choice["value"] for choice in part.get("choices", []))
    return part["name"] + max(_descriptions(part), key=len) + choices


def _part_faults(part):
    name, options = part["name"], part.get("options", [])
    if not re.fullmatch(r"[-\w']{1,32}", name) or name != name.lower():
        yield f"the name {name!r}"
    for description in _descriptions(part):
        yield from _within(f"the description of {name}", description, 100)
    yield from _within(f"the options of {name}", options, 25, 0)
    yield from _unique("options", [option["name"] for option in options])
    yield from _choices(part.get("choices", []))
    required = [option.get("required", False) for option in options]
    if required != sorted(required, reverse=True):
        yield f"{name} has a required option after an optional one"
    if len({option["type"] == 1 for option in options}) > 1:
        yield f"{name} mixes subcommands and options"
    if part.get("autocomplete") and "choices" in part:
        yield f"{name} has both choices and autocomplete"
    for bound in (part.get("min_value", 0), part.get("max_value", 0)):
        if abs(bound) >= 2**53 or (part.get("type") == 4 and not isinstance(bound, int)):
            yield f"{name} has the bound {bound}"
