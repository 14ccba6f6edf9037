"""The values that a chat can offer while an argument is being typed."""

from collections.abc import Mapping

from bridge.commands import Param, fold
from bridge.commands.arguments import Choice, Text
from bridge.engine import Engine


async def complete(
    engine: Engine, param: Param, typed: str, args: Mapping[str, object]
) -> list[str]:
    part = fold(typed)
    values = await _values(engine, param, args)
    return [name for name, also in values.items() if any(part in fold(n) for n in (name, *also))]


async def _values(
    engine: Engine, param: Param, args: Mapping[str, object]
) -> Mapping[str, tuple[str, ...]]:
    """Each possible value, with the other names by which someone may look for it."""
    if isinstance(param.type, Choice):
        return dict.fromkeys(param.type.options, ())
    if not isinstance(param.type, Text):
        return {}
    config = engine.config
    aimed = config.device_names.get(fold(str(args.get("device", ""))))
    devices = config.devices.values()
    chosen = [config.devices[aimed]] if aimed else devices
    match param.type.names:
        case "device":
            return {d.name: d.aliases for d in devices if param.type.kind in (None, d.kind)}
        case "position":
            return {position: () for device in chosen for position in device.positions}
        case "measure":
            return {measure: () for device in chosen for measure in device.measures}
        case "room":
            return config.rooms
        case "board":
            return dict.fromkeys(config.boards, ())
        case "scene":
            return {scene.name: scene.aliases for scene in config.scenes.values()}
        case "command":
            return {command.name: () for command in engine.catalog}
        case "brand" if param.name == "alias":
            return {alias: () for brand in await engine.brands.all() for alias in brand.aliases}
        case "brand":
            return {brand.name: brand.aliases for brand in await engine.brands.all()}
    return {}
