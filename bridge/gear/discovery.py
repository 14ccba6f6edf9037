"""The gear that announces itself on a broker, as YAML for `devices.yaml`. Nothing is published."""

import asyncio
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from bridge.commands import Trait, fold, normalize
from bridge.config import Config
from bridge.devices.broker import Broker, Message
from bridge.devices.via import TOPIC_FORM, Announced, Via
from bridge.forms.values import MAX_NAME, Invalid

MAX_MESSAGES = 5000


async def listen(broker: Broker, config: Config, seconds: float) -> list[Announced]:
    """Raises `ConnectionError`, with what to do, if the broker cannot be used."""
    heard: dict[Via, list[Message]] = {via: [] for via in config.declared.vias.values()}
    for via, messages in heard.items():
        for topics in via.announces_on:
            broker.listen(topics, lambda m, kept=messages: _keep(kept, m))  # type: ignore[misc]
    tried = asyncio.Event()
    broker.watch(lambda up: tried.set())
    broker.start()
    await tried.wait()
    if not broker.up:
        raise ConnectionError(broker.trouble)
    await asyncio.sleep(seconds)
    return [found for via, messages in heard.items() for found in via.announced(messages)]


def _keep(messages: list[Message], message: Message) -> None:
    if len(messages) < MAX_MESSAGES:
        messages.append(message)


def new_devices(config: Config, announced: list[Announced]) -> dict[str, Mapping[str, Any]]:
    """Those that are not set up yet, each under a name that the file can take."""
    taken = {*config.device_names, *config.room_names, *config.scene_names}
    devices: dict[str, Mapping[str, Any]] = {}
    for found in announced:
        if (
            _usable(found)
            and not _is_set_up(config, found.keys)
            and found.keys not in devices.values()
        ):
            name = next(name for name in _names(found.name) if fold(name) not in taken)
            taken.add(fold(name))
            devices[name] = found.keys
    return devices


def as_yaml(devices: Mapping[str, Mapping[str, Any]]) -> str:
    lines = (
        yaml.safe_dump(
            {name: dict(keys)},
            default_flow_style=True,
            sort_keys=False,
            allow_unicode=True,
            width=10**6,
        )
        for name, keys in devices.items()
    )
    return "devices:\n" + "".join(f"  {line.strip()[1:-1]}\n" for line in lines)


def _usable(found: Announced) -> bool:
    try:
        for value in found.keys.values():
            if isinstance(value, str):
                TOPIC_FORM.convert(value)
    except Invalid:
        return False
    return True


def _is_set_up(config: Config, keys: Mapping[str, Any]) -> bool:
    """An output at the same place, or a sensor that has one of its measures."""
    via = config.declared.vias[keys["via"]]
    place = {key: keys.get(key, option.default) for key, option in via.options.items()}
    is_sensor = Trait.READS in config.declared.kinds[keys["kind"]].traits
    for device in config.select(board=keys["topic"]):
        if device.via == via.name and device.has(Trait.READS) == is_sensor:
            shared = device.measures.keys() & keys.get("measure", device.measures)
            if shared if is_sensor else device.options == place:
                return True
    return False


def _names(said: str) -> Iterator[str]:
    name = re.sub(r"[\W_]+", "_", normalize(said).lower()).strip("_")[: MAX_NAME - 5] or "device"
    yield name
    yield from (f"{name}_{number}" for number in range(2, 10000))
