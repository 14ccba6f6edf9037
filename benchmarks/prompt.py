"""The size of the model's prompt in GPT-2 tokens, message included.

    pip install tokenizers
    python -m benchmarks.prompt [TOKENIZER.JSON]

Without a file it downloads the tokenizer of openai-community/gpt2.
"""

import sys
from importlib import import_module
from itertools import cycle, product

from bridge.config import BUILTIN, Config, example_path, load_config, parse_config
from bridge.routers.models.prompt import Prompt

ROOMS = {"lab": "実験室", "studio": "スタジオ", "storeroom": "倉庫", "nursery": "育苗室"}
THINGS = [
    ("ceiling light", "天井の照明", "kind: led"),
    ("bench lamp", "作業灯", "kind: led"),
    ("wall light", "壁のライト", "kind: led"),
    ("exit sign", "誘導灯", "kind: led"),
    ("heater", "ヒーター", "kind: relay"),
    ("extractor", "換気扇", "kind: relay"),
    ("socket", "コンセント", "kind: relay"),
    ("fan", "扇風機", "kind: motor"),
    ("blind", "ブラインド", "kind: servo, positions: {closed: 0, open: 90}"),
    ("climate", "温湿度計", "kind: sensor, driver: dht22"),
]
MESSAGES = (
    "it's too dark at my desk",
    "could you get some air moving in lab 17 for about ten minutes, and then shut its blind?",
    "all the lights off except the studio 3 bench lamp",
    "倉庫12がちょっと暑いから、10分くらい換気扇を回しておいてくれる？",
)


def building(rooms: int = 100) -> Config:
    """Ten devices a room, each with an English and a Japanese name."""
    places = [(f"{en}_{n}", f"{ROOMS[en]}{n}") for n, en in product(range(1, 26), ROOMS)][:rooms]
    lines = ["boards:", *(f"  b_{room}: {{model: pico, link: serial}}" for room, _ in places)]
    lines += ["rooms:", *(f"  {room}: [{japanese}]" for room, japanese in places), "devices:"]
    for ((room, place), (thing, japanese, kind)), pin in zip(
        product(places, THINGS), cycle(range(0, 20, 2))
    ):
        wiring = f"{kind}, board: b_{room}, pin: {pin}, room: {room}"
        name = f"{room}_{thing.replace(' ', '_')}"
        lines.append(f"  {name}: {{{wiring}, aliases: [{place}の{japanese}]}}")
    return parse_config("\n".join(lines))


def main() -> int:
    loader = import_module("tokenizers").Tokenizer
    path = sys.argv[1:]
    gpt2 = loader.from_file(*path) if path else loader.from_pretrained("openai-community/gpt2")
    over = False
    for config, limit in ((load_config(example_path()), 999), (building(), 999)):
        prompt, recent = Prompt(BUILTIN, config), tuple(config.devices)[:1]
        asked = [prompt.inputs(message, recent) for message in MESSAGES]
        system = max(len(gpt2.encode(inputs.system)) for inputs in asked)
        whole = max(len(gpt2.encode(f"{inputs.system}\n{inputs.query}")) for inputs in asked)
        over |= whole > limit
        print(
            f"{len(config.devices):>5} devices: {system} tokens, {whole} with the longest message"
        )
    return int(over)


if __name__ == "__main__":
    sys.exit(main())
