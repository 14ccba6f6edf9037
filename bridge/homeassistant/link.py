"""Keeps Home Assistant's picture of our devices true, and passes its commands to the gate."""

import asyncio
import json
import logging
from collections.abc import Callable

from bridge.commands import Person, Plan, Step, format_typed
from bridge.conversation import Conversation
from bridge.devices import Device
from bridge.devices.broker import Broker, JsonReader, Message, dig
from bridge.devices.reports import Event, StateChanged
from bridge.homeassistant.entities import Json, components, slug
from bridge.homeassistant.orders import step_of
from bridge.homeassistant.states import payloads

log = logging.getLogger(__name__)

CALLER = Person("homeassistant", "homeassistant", "Home Assistant")
MAX_WAITING = 50


def status_topic(node: str) -> str:
    """The bridge's own availability: give it to the broker as its will."""
    return f"pintalk/ha/{node}/status"


class HomeAssistant:
    """`node` tells this set-up's topics and ids from any other's on the broker."""

    def __init__(
        self, conversation: Conversation, broker: Broker, node: str, *, simulated: bool
    ) -> None:
        self._conversation = conversation
        self._broker = broker
        self._node = node
        self._simulated = simulated
        self._prefix = conversation.config.homeassistant.prefix
        self._json = JsonReader()
        self._configs: dict[str, Json] = {}
        self._devices: dict[str, Device] = {}
        """Those that it is shown, by slug."""
        self._showing: dict[str, list[Device]] = {}
        """For each device, those that show its state: a thermostat shows its sensor's."""
        self._sent: dict[str, str] = {}
        self._orders: set[asyncio.Task[None]] = set()
        self._undo: list[Callable[[], object]] = []

    def start(self) -> None:
        broker, conversation = self._broker, self._conversation
        self._undo = [
            broker.listen(self._topic("+/set/+"), self._ordered),
            broker.listen(f"{self._prefix}/device/+/config", self._found),
            broker.listen(f"{self._prefix}/status", self._born),
            broker.watch(lambda up: self._announce() if up else None),
            conversation.events.connect(self._changed),
            conversation.reloaded.connect(self._announce),
        ]
        self._announce()
        broker.start()

    def close(self) -> None:
        for undo in (*self._undo, *(order.cancel for order in self._orders)):
            undo()

    def _announce(self) -> None:
        ours = (d for d in self._conversation.config.devices.values() if not d.via)
        described = ((device, self._describe(device)) for device in ours)
        before, self._devices, self._configs, self._sent = self._configs, {}, {}, {}
        for device, description in described:
            if description["components"]:
                self._devices[slug(device.name)] = device
                self._configs[self._config_topic(device)] = description
        self._showing = {}
        for device in self._devices.values():
            sensors = device.state_from, device.thermostat.sensor if device.thermostat else None
            for name in filter(None, (device.name, *sensors)):
                self._showing.setdefault(name, []).append(device)
        for topic, old in before.items():
            self._withdraw(topic, old)
        for device in self._devices.values():
            self._publish_state(device)  # first, and retained, or Home Assistant would miss it
        for topic, description in self._configs.items():
            self._broker.publish(topic, json.dumps(description), retain=True)
        self._broker.publish(status_topic(self._node), "online", retain=True)

    def _withdraw(self, topic: str, old: Json) -> None:
        """Remove what an earlier description had and today's lacks. Leaving it out would not."""
        if (new := self._configs.get(topic)) is None:
            self._broker.publish(topic, "", retain=True)
            return
        parts = dig(old, "components")
        gone = {
            key: {"platform": dig(part, "platform")}
            for key, part in (parts.items() if isinstance(parts, dict) else ())
            if key not in new["components"] and dig(part, "unique_id")
        }
        if gone:
            self._broker.publish(topic, json.dumps(new | {"components": new["components"] | gone}))

    def _describe(self, device: Device) -> Json:
        config, wording = self._conversation.config, self._conversation.wording
        topic, unique = self._topic(slug(device.name)), self._unique(device)
        entity = "sim_" * self._simulated + slug(
            min((device.name, *device.aliases), key=_not_ascii)
        )
        parts = {}
        for key, part in components(device, topic, read_only=self._read_only(device)):
            own = "" if key == "main" else f"_{key}"
            parts[part["platform"] + own] = part | {
                "name": None if key == "main" else key.replace("_", " ").capitalize(),
                "unique_id": f"{unique}_{part['platform']}{own}",
                "default_entity_id": f"{part['platform']}.{entity}{own}",
            }
        name = wording.device(device.name, config.language) + " (simulated)" * self._simulated
        about = {"identifiers": [unique], "name": name, "manufacturer": "pintalk"}
        about["model"] = f"{device.kind} on {device.board}"
        if device.room:
            about["suggested_area"] = wording.room(device.room, config.language)
        topics = status_topic(self._node), f"{topic}/available"
        return {
            "device": about,
            "origin": {"name": "pintalk"},
            "availability": [{"topic": each} for each in topics],
            "availability_mode": "all",
            "components": parts,
        }

    def _read_only(self, device: Device) -> bool:
        """Home Assistant cannot be asked for a yes, and shows no refusal."""
        return device.confirm or not self._conversation.config.permits(CALLER, device.allow)

    def _publish_state(self, device: Device) -> None:
        base = self._topic(slug(device.name))
        used = json.dumps(self._configs[self._config_topic(device)])
        for part, payload in payloads(device, self._conversation.state).items():
            topic = f"{base}/{part}"
            news = f'"{topic}"' in used and self._sent.get(topic) != payload
            if news and self._broker.publish(topic, payload, retain=True):
                self._sent[topic] = payload

    def _changed(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            names = [event.device]
        else:
            names = [device.name for device in self._conversation.config.select(board=event.board)]
        for device in (device for name in names for device in self._showing.get(name, ())):
            self._publish_state(device)

    def _found(self, message: Message) -> None:
        """What an earlier run left on the broker."""
        ours = message.topic.startswith(f"{self._prefix}/device/{self._node}_")
        if ours and message.retained and (old := self._json.read(message)):
            self._withdraw(message.topic, old)

    def _born(self, message: Message) -> None:
        if message.text == "online" and not message.retained:
            self._announce()

    def _ordered(self, message: Message) -> None:
        if message.retained:
            log.warning("Ignoring a retained command on %.100r.", message.topic)
            return
        device = self._devices.get(message.topic.split("/")[-3])
        step = step_of(device, message, self._json) if device else None
        if step is None or device is None or device.confirm:
            log.debug("Ignoring a message on %.100r.", message.topic)
            return
        plan = Plan((step,), "homeassistant")
        if len(self._orders) < MAX_WAITING or self._conversation.is_urgent(plan):
            self._orders.add(order := asyncio.create_task(self._run(step, plan)))
            order.add_done_callback(self._orders.discard)

    async def _run(self, step: Step, plan: Plan) -> None:
        reply = await self._conversation.submit(CALLER, plan, language="en")
        if [each.status for each in reply.result.steps] != ["done"]:
            asked = format_typed(self._conversation.catalog, step)
            log.warning("Home Assistant asked for %.100r: %s", asked, reply.body)

    def _topic(self, rest: str) -> str:
        return f"pintalk/ha/{self._node}/{rest}"

    def _unique(self, device: Device) -> str:
        """By its first name, so that a renamed device keeps its place in automations."""
        return f"{self._node}_{slug(next(iter(device.formerly), device.name))}"

    def _config_topic(self, device: Device) -> str:
        return f"{self._prefix}/device/{self._unique(device)}/config"


def _not_ascii(name: str) -> bool:
    """Home Assistant would spell a Japanese name by its Chinese reading."""
    return not name.isascii()
