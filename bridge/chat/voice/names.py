"""The user's own words, which the recogniser is told to expect."""

from itertools import chain, zip_longest

from bridge.commands import Language, language_of, normalize
from bridge.config import Config

Names = dict[Language, list[str]]


def spoken_names(config: Config) -> Names:
    """By language, and in the order of need: only so many fit, so each thing's first name leads."""
    things = [
        *((device.name, *device.aliases, *device.on_phrases) for device in config.devices.values()),
        *((scene.name, *scene.aliases) for scene in config.scenes.values()),
        *((room, *aliases) for room, aliases in config.rooms.items()),
    ]

    def names_in(language: Language) -> list[str]:
        said = (
            [normalize(name).replace("_", " ") for name in thing if language_of(name) == language]
            for thing in things
        )
        return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*said)))))

    return {"en": names_in("en"), "ja": names_in("ja")}
