"""Which devices and scenes a message is likely to mean, where a prompt cannot list them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bridge.config import Config, Device, Scene
from bridge.routers.phrases import Lexer, Role

_NAMES = (Role.DEVICE, Role.PHRASE, Role.SCENE)
_SURE = 1000.0


class Ranking:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._lexer = Lexer(config)
        self._entries: list[Device | Scene] = [*config.devices.values(), *config.scenes.values()]
        self._groups: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for device in config.devices.values():
            traits = [("room", device.room), ("kind", device.kind)]
            traits.append(("class", device.device_class.name))
            for trait in (*traits, *(("measure", measure) for measure in device.measures)):
                self._groups[trait].append(device.name)
        # Among equals the kinds take turns, so that "it's hot in the lab" sees more than lights.
        seen: Counter[object] = Counter()
        turns = {}
        for entry in self._entries:
            sort = (entry.room, entry.kind) if isinstance(entry, Device) else None
            seen[sort] += 1
            turns[id(entry)] = seen[sort]
        self._entries.sort(key=lambda entry: turns[id(entry)])

    def order(self, text: str, recent: Sequence[str]) -> list[Device | Scene]:
        """Likeliest first. A word counts for less the more devices it fits."""
        scores: defaultdict[str, float] = defaultdict(float, dict.fromkeys(recent, _SURE / 2))
        for name in self._groups.get(("room", self._config.default_room or ""), ()):
            scores[name] += 1 / _SURE**2
        words = {token.text.lower(): token.roles for token in self._lexer.tokens(text)}
        for roles in words.values():
            for role in roles.keys() & _NAMES:
                scores[roles[role]] += _SURE
            traits = [(role, roles[role]) for role in ("room", "kind", "class") if role in roles]
            traits += [("measure", measure) for measure in roles.get("measure", ())]
            for fitting in (
                roles.get(Role.PART, ()),
                roles.get(Role.ACTIVITY, ()),
                *(self._groups.get(t, ()) for t in traits),
            ):
                for name in fitting:
                    scores[name] += 1 / len(fitting)
        return sorted(self._entries, key=lambda entry: -scores.get(entry.name, 0))
