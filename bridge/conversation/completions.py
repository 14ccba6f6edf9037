"""The values that a chat can offer while an argument is being typed."""

from collections.abc import Mapping

from bridge.commands import Param, Trait, fold
from bridge.commands.arguments import Text
from bridge.commands.builtin.automation import ALL
from bridge.config import Config
from bridge.store import Brands


async def complete(
    config: Config, brands: Brands, param: Param, typed: str, args: Mapping[str, object]
) -> list[str]:
    part = fold(typed)
    values = await _values(config, brands, param, args)
    return [name for name, also in values.items() if any(part in fold(n) for n in (name, *also))]


async def _values(
    config: Config, brands: Brands, param: Param, args: Mapping[str, object]
) -> Mapping[str, tuple[str, ...]]:
    """Each possible value, with the other names by which someone may look for it."""
    if isinstance(param.type, Text) and param.type.names == "brand":
        if param.name == "alias":
            return {alias: () for brand in await brands.all() for alias in brand.aliases}
        return {brand.name: brand.aliases for brand in await brands.all()}
    if isinstance(param.type, Text) and param.type.names == "job":
        devices = {d.name: d.aliases for d in config.select(trait=Trait.OUTPUT)}
        return {ALL: (), **devices, **{s.name: s.aliases for s in config.scenes.values()}}
    aimed = config.device_names.get(fold(str(args.get("device", ""))))
    device = config.devices[aimed] if aimed and param.of_device else None
    values: dict[str, tuple[str, ...]] = {}
    for command in config.catalog:
        if command.params.get(param.name) == param:
            values |= config.choices(command, param, device) or {}
    return values
