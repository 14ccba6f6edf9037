"""Which devices a message points to: by name, by sort, by pin, or as one of all."""

from collections.abc import Iterator

from bridge.config import Config, Device
from bridge.routers.phrases import Role, Token
from bridge.routers.tolerant.clauses import Clause
from bridge.routers.tolerant.message import Message
from bridge.routers.tolerant.spans import DEVICE_ROLES, THING_ROLES, Mention, Span, has

Key = tuple[str, object]
"""One way to mean a device."""

EVERY_DEVICE: Key = ("all", None)


def keys_of(device: Device) -> tuple[Key, ...]:
    sorts = ("kind", device.kind), ("class", device.device_class.name)
    on_pins = (("free pin" if device.free else "pin", pin) for pin in device.pins)
    return ("name", device.name), *sorts, *on_pins, EVERY_DEVICE


def covered(clause: Clause, config: Config) -> Iterator[Key]:
    """What it takes in, by name or otherwise: "the lamp", "the valves", "everything"."""
    names = clause.devices
    yield from (("name", name) for name in names)
    yield from ((sort, pin) for pin in pins(clause.tokens) for sort in ("pin", "free pin"))
    picked = {id(mention): _picked(mention) for mention in clause.mentions}
    yield from (("name", name) for fitting in picked.values() for name in fitting)
    nouns = [token for m in clause.mentions if not picked[id(m)] for token in m.tokens]
    nouns = [] if clause.has(Role.PIN) else [t for t in nouns if not has(t, DEVICE_ROLES)]
    several = clause.has(Role.ROOM, Role.WITH, Role.EXCEPT, Role.EXCEPTED)
    # "All the whatsits" is not everything.
    whole = clause.has(Role.EVERYTHING, Role.EVERYWHERE) or (
        clause.has(Role.ALL) and not clause.unknown
    )
    if whole and not clause.has(Role.KIND, Role.CLASS) and (several or not names):
        yield EVERY_DEVICE
    # In "relay on pump" the kind is only the pump's.
    own = set() if several or clause.has(Role.ALL) else {config.devices[n].kind for n in names}
    for token in nouns:
        # "The lamp" is the one that is called a lamp, but "the light" may be any.
        particular = Role.SPECIFIC in token.roles and Role.PLURALS not in token.roles
        if Role.HEAD in token.roles and (particular or Role.KIND not in token.roles):
            yield from (("name", name) for name in token.roles[Role.HEAD])
            if particular:
                continue
        if Role.KIND in token.roles and token.roles[Role.KIND] not in own:
            yield "kind", token.roles[Role.KIND]
        if Role.CLASS in token.roles:
            yield "class", token.roles[Role.CLASS]


def _picked(mention: Mention) -> frozenset[str]:
    """The devices that a word of their names picks out of a sort: "the shelf light"."""
    if mention.has(Role.AND, Role.WITH, Role.EXCEPT, Role.EXCEPTED, Role.BUT, Role.ROOM):
        return frozenset()
    plain = (t for t in mention.tokens if not has(t, THING_ROLES - {Role.HEAD}))
    parts: list[frozenset[str]] = [t.roles[Role.PART] for t in plain if Role.PART in t.roles]
    sorted_ = mention.has(Role.KIND, Role.CLASS) and not mention.is_exact
    return frozenset.intersection(*parts) if parts and sorted_ else frozenset()


def excepted(message: Message) -> Iterator[str]:
    """The devices and rooms after "except" or "all ... but", or before 以外."""
    excepting, whole = False, message.has(Role.ALL, Role.EVERYTHING)
    named = {token.start for c in message.clauses for m in c.mentions for token in m.tokens}
    for token in message.tokens:
        if Role.EXCEPT in token.roles or (Role.BUT in token.roles and whole):
            excepting = True
        elif has(token, (Role.END, Role.THEN, Role.VERB)) and token.start not in named:
            excepting = False
        elif excepting:
            yield from (
                token.roles[role] for role in (Role.DEVICE, Role.ROOM) if role in token.roles
            )
    for clause in message.clauses:
        marks = [index for index, token in enumerate(clause.tokens) if Role.EXCEPTED in token.roles]
        before = Span(clause.tokens[: marks[-1]] if marks else [], clause.start, clause.end)
        yield from before.values(Role.DEVICE) or before.values(Role.ROOM)


def pins(tokens: list[Token]) -> list[float]:
    found: list[float] = []
    for index, token in enumerate(tokens):
        if Role.PIN in token.roles:
            beside = tokens[index + 1 : index + 2] + tokens[index - 1 : index]
            found += [t.roles[Role.NUMBER] for t in beside if Role.NUMBER in t.roles][:1]
    return found
