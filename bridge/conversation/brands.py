"""The six brand commands."""

from collections.abc import Awaitable, Callable
from functools import partial

from bridge.commands import Note, Person, StepResult, fold
from bridge.commands.builtin import brands as declared
from bridge.engine import Action, Engine, Unconfirmed
from bridge.store import Brand, Brands

_Work = Callable[[Brands, Action], Awaitable[list[Note]]]


def serve_brands(engine: Engine, brands: Brands) -> None:
    async def handle(work: _Work, action: Action, person: Person) -> StepResult:
        return StepResult(action.step, "done", tuple(await work(brands, action)))

    for command, work in (
        (declared.addbrand, _add),
        (declared.addalias, _add_alias),
        (declared.delbrand, _delete),
        (declared.delalias, _delete_alias),
        (declared.findbrand, _find),
        (declared.listbrands, _list),
    ):
        engine.serve(command.name, partial(handle, work))


async def _add(brands: Brands, action: Action) -> list[Note]:
    args = _texts(action)
    return [Note("brand_added", brand=_named(await brands.add(args["brand"], args.get("alias"))))]


async def _add_alias(brands: Brands, action: Action) -> list[Note]:
    args = _texts(action)
    brand = await brands.add_alias(args["brand"], args["alias"])
    return [Note("alias_added", alias=args["alias"], brand=brand.name)]


async def _delete(brands: Brands, action: Action) -> list[Note]:
    said = _texts(action)["brand"]
    brand = await brands.find(said)
    if fold(brand.name) != fold(said) and not action.confirmed:
        raise Unconfirmed(Note("delete_by_alias", alias=said, brand=_named(brand)))
    return [Note("brand_deleted", brand=_named(await brands.delete(said)))]


async def _delete_alias(brands: Brands, action: Action) -> list[Note]:
    alias = _texts(action)["alias"]
    return [Note("alias_deleted", alias=alias, brand=(await brands.delete_alias(alias)).name)]


async def _find(brands: Brands, action: Action) -> list[Note]:
    return [_named(await brands.find(_texts(action)["name"]))]


async def _list(brands: Brands, action: Action) -> list[Note]:
    return [_named(brand) for brand in await brands.all()] or [Note("no_brands")]


def _texts(action: Action) -> dict[str, str]:
    return {name: str(value) for name, value in action.step.args.items()}


def _named(brand: Brand) -> Note:
    if brand.aliases:
        return Note("brand_with_aliases", name=brand.name, aliases=brand.aliases)
    return Note("brand", name=brand.name)
