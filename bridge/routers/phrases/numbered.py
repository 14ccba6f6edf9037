"""Devices that differ by a number: "lamp eleven", "zones 1, 2 and 3", 2番のバルブ."""

from collections.abc import Mapping

from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.roles import Role

_COUNTED = frozenset({Role.UNIT, Role.SCALE, Role.MERIDIEM, Role.HOUR_MARK, Role.PIN})
_AND = Token("", {Role.AND: True, Role.WITH: True}, 0, 0)
_NUMBERED = Role.NUMBERED

Row = Mapping[float, str]


def join_numbered(tokens: list[Token]) -> list[Token]:
    """Each such name becomes one token, as if the device had been named in full."""
    if all(_NUMBERED not in token.roles for token in tokens):
        return tokens
    rest, joined = tokens[::-1], list[Token]()

    def ahead(offset: int) -> Roles:
        return rest[-offset].roles if offset <= len(rest) else {}

    def number_at(offset: int, row: Row) -> float | None:
        number = ahead(offset).get(Role.NUMBER)
        return number if number in row and _COUNTED.isdisjoint(ahead(offset + 1)) else None

    def take(count: int, row: Row, number: float, start: Token) -> None:
        count += Role.NUMBER_MARK in ahead(count + 1)
        last = [rest.pop() for _ in range(count)][-1]
        joined.append(Token(last.text, {Role.DEVICE: row[number]}, start.start, last.end))

    while rest:
        token = rest.pop()
        row, mark = token.roles.get(_NUMBERED), int(Role.NUMBER_MARK in ahead(1))
        if row and Role.DEVICE in token.roles and token.roles[Role.DEVICE] in row.values():
            joined.append(token)
            number = next(key for key, name in row.items() if name == token.roles[Role.DEVICE])
            if Role.NUMBER_MARK in ahead(1) and not token.text.isascii():
                rest.pop()
        elif row and (number := number_at(1 + mark, row)) is not None:
            take(1 + mark, row, number, token)
        else:
            joined.append(token)
            _join_leading_number(joined)
            continue
        while gap := _joiners(ahead(1), ahead(2), ranges=Role.PLURALS in token.roles):
            if (following := number_at(gap + 1, row)) is None:
                break
            skipped = range(int(number) + 1, int(following)) if Role.RANGE in ahead(1) else ()
            if not row.keys() >= set(skipped):
                break
            for each in skipped:
                joined += [_AND, token._replace(roles={Role.DEVICE: row[each]})]
            joined.append(_AND if token.text.isascii() else _AND._replace(roles={Role.WITH: True}))
            take(gap + 1, row, number := following, rest[-1])
    return joined


def _joiners(first: Roles, second: Roles, *, ranges: bool) -> int:
    """How many tokens part two numbers of a list. The "to" of "lamp 1 to 2" sets a level."""
    if Role.RANGE in first:
        return int(ranges or Role.BEFORE_NUMBER not in first)
    if Role.PAUSE in first:
        return 1 + (Role.AND in second)
    return int(Role.AND in first or Role.WITH in first)


def _join_leading_number(joined: list[Token]) -> None:
    """2番のバルブ, "the number 2 valve"."""
    row = joined[-1].roles.get(_NUMBERED, {})
    for count in (3, 4) if row else ():
        said = [token.roles for token in joined[-count:-1]]
        numbers = [roles[Role.NUMBER] for roles in said if Role.NUMBER in roles]
        marked = len(said) == count - 1 and any(Role.NUMBER_MARK in roles for roles in said)
        if (
            marked
            and len(numbers) == 1
            and numbers[0] in row
            and (count == 3 or Role.OF in said[-1])
        ):
            name = joined[-1]._replace(roles={Role.DEVICE: row[numbers[0]]})
            joined[-count:] = [name._replace(start=joined[-count].start)]
            return
