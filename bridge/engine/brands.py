"""The six brand commands."""

from bridge.commands import Note, Person, StepResult, fold
from bridge.engine.execution import Unconfirmed
from bridge.engine.gate import Action
from bridge.store import Brand, Brands

BRAND_COMMANDS = ("addbrand", "addalias", "delbrand", "delalias", "findbrand", "listbrands")


async def serve_brands(brands: Brands, action: Action, person: Person) -> StepResult:
    args = {name: str(value) for name, value in action.step.args.items()}
    match action.command.name:
        case "addbrand":
            added = await brands.add(args["brand"], args.get("alias"))
            notes = [Note("brand_added", brand=_named(added))]
        case "addalias":
            brand = await brands.add_alias(args["brand"], args["alias"])
            notes = [Note("alias_added", alias=args["alias"], brand=brand.name)]
        case "delbrand":
            brand = await brands.find(args["brand"])
            if fold(brand.name) != fold(args["brand"]) and not action.confirmed:
                raise Unconfirmed(Note("delete_by_alias", alias=args["brand"], brand=_named(brand)))
            notes = [Note("brand_deleted", brand=_named(await brands.delete(args["brand"])))]
        case "delalias":
            brand = await brands.delete_alias(args["alias"])
            notes = [Note("alias_deleted", alias=args["alias"], brand=brand.name)]
        case "findbrand":
            notes = [_named(await brands.find(args["name"]))]
        case _:
            notes = [_named(brand) for brand in await brands.all()] or [Note("no_brands")]
    return StepResult(action.step, "done", tuple(notes))


def _named(brand: Brand) -> Note:
    if brand.aliases:
        return Note("brand_with_aliases", name=brand.name, aliases=brand.aliases)
    return Note("brand", name=brand.name)
