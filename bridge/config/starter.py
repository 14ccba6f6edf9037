"""The files that a new set-up starts with."""

import json
from collections.abc import Sequence
from pathlib import Path

from bridge.commands import Language, fold, normalize
from bridge.config.load import parse_config
from bridge.config.model import VERSION, Config
from bridge.config.schema import SCHEMA_PATH
from bridge.config.secrets import Secrets, add_to_env
from bridge.devices import Board
from bridge.devices.board import LINK, MODEL
from bridge.devices.pins import CHIPS
from bridge.forms.errors import ConfigError, shown
from bridge.forms.values import Invalid, board_name

_CONFIG = """\
# yaml-language-server: $schema={schema}
# Your boards, and what is wired to them. After a change, run `pintalk check`.
version: {version}
language: {language}                  # en or ja, for notices and replies to typed commands
# timezone: Asia/Tokyo        # for jobs at a time of day; by default this machine's

boards:
{boards}
devices:
  lamp:                       # an LED and a resistor, from GPIO 5 to ground
    kind: led                 # led, relay, motor, servo, sensor and more
    board: {first}
    pin: 5
    aliases: [ランプ]

  # pump:
  #   kind: relay
  #   board: {first}
  #   pin: 4
  #   active_low: true        # for a relay module that is on while its input is low
  #   max_on: 10m             # the board switches it off after this long
  #   aliases: [water pump, ポンプ]

# The bot's owner may always use it. Add Discord role or user ids to let others in.
groups:
  members: {{roles: [], users: []}}

discord:
  channels: []                # where it listens without being mentioned
  allow: [members]
"""
_BOARD = """\
  {name}:
    model: {model}
    link: {link:<20}# serial (USB), or mqtt on a board with Wi-Fi
"""
_ENV = """\
# Secrets. Keep this file out of git, and copy it along with the config.
# Put a value in single quotes if it holds a #.

# For boards on Wi-Fi: a 2.4 GHz network.
WIFI_SSID=
WIFI_PASSWORD=

# Optional: a Discord bot, and a Dify app for sentences that pintalk does not know.
DISCORD_TOKEN=
DIFY_API_KEY=
DIFY_BASE_URL=

# The boards' keys derive from PINTALK_SECRET. If it changes, flash Wi-Fi boards again.
"""


def read_board(text: str, earlier: Sequence[Board]) -> Board:
    """A board from `[NAME=]MODEL[:LINK]`. Without a name it is called after its model."""
    name, _, rest = (part.strip() for part in normalize(text).rpartition("="))
    model, _, link = rest.partition(":")
    model, link = MODEL.convert(model), LINK.convert(link or "serial")
    if link == "mqtt" and not CHIPS[model].wifi:
        raise Invalid(f"The {CHIPS[model].title} has no Wi-Fi. Use serial, or model {model}_w.")
    taken = {fold(board.name) for board in earlier}
    if fold(name) in taken:
        raise Invalid(f"There is already a board called {shown(name)}. Choose another name.")
    numbered = (f"{model}_{n}" if n > 1 else model for n in range(1, len(taken) + 2))
    name = name or next(name for name in numbered if fold(name) not in taken)
    return Board.model_validate({"name": board_name(name), "model": model, "link": link})


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise ConfigError(f"{path}: This already exists. Edit it, or name a new one with --config.")


def write_starter(path: Path, boards: Sequence[Board], language: Language) -> Config:
    text = _CONFIG.format(
        schema=SCHEMA_PATH.name,
        version=VERSION,
        language=language,
        boards="".join(_BOARD.format(**dict(b, name=_quoted(b.name))) for b in boards),
        first=_quoted(boards[0].name),
    )
    return _write(path, text)


def write_recipe(path: Path, recipe: Path) -> Config:
    """With its page, unless the folder has a README of its own."""
    schema = f"# yaml-language-server: $schema={SCHEMA_PATH.name}\n"
    return _write(path, schema + recipe.read_text("utf-8"), recipe.with_name("README.md"))


def _write(path: Path, text: str, *beside: Path) -> Config:
    """A config, with its schema and `.env`. Files that exist are at most added to."""
    refuse_existing(path)
    config = parse_config(text, path)
    secrets, env = Secrets.beside(path), path.parent / ".env"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        add_to_env(env, "" if env.exists() else _ENV)
        secrets.ensure("PINTALK_SECRET")
        for original in (SCHEMA_PATH, *beside):
            if not (copy := path.parent / original.name).exists():
                copy.write_bytes(original.read_bytes())
        with path.open("x", encoding="utf-8") as file:  # last, so that a failed init can be rerun
            file.write(text)
    except OSError as error:
        raise ConfigError(f"{error.filename}: This cannot be written: {error.strerror}.") from None
    return config


def _quoted(name: str) -> str:
    return name if name[0].isalpha() and name.lower() != "null" else json.dumps(name)
