import asyncio

import pytest

from bridge.commands import Refusal
from bridge.devices.lettering import draw_text
from tests.drivers.support import PORTS, ask, do, running, told
from tests.wire.support import virtual

EFFECTS = ["rainbow", "breathe", "chase", "fire"]
HORN = 'kind: buzzer, pin: 16, tunes: {ding: "Ding:d=4,o=5,b=120:a4,8a4,p,2c#.6"}'
SCREEN = "kind: display, driver: ssd1306"


def strip(count=60, more=""):
    return running(it=f"kind: led, driver: neopixel, pin: 2, count: {count}, {more}")


def pixels(rig):
    return rig.hardware.wiring.lines[2].pixels()


@pytest.mark.parametrize(
    ("more", "color", "pixel"),
    [
        ("", "#ff8020", (255, 128, 32)),
        ("rgbw: true", "#ff8020", (223, 96, 0, 32)),
        ("rgbw: true", "white", (0, 0, 0, 255)),
    ],
)
@virtual
async def test_every_pixel_gets_the_colour_and_white_goes_to_the_white_led(more, color, pixel):
    async with strip(5, more) as rig:
        await do(rig, f"led set it color={color}")
        assert pixels(rig) == [pixel] * 5


@pytest.mark.parametrize(("count", "more"), [(1, ""), (7, "rgbw: true"), (301, "")])
@pytest.mark.parametrize("effect", EFFECTS)
@virtual
async def test_an_effect_moves_keeps_under_the_level_and_ends_dark(effect, count, more):
    async with strip(count, more) as rig:
        await do(rig, "led set it 40")
        assert (await do(rig, f"led effect it {effect} for=3s")).values == {"effect": effect}
        frames = set()
        for _ in range(20):
            await asyncio.sleep(0.13)
            frames.add(tuple(pixels(rig)))
        assert len(frames) > 1 and {len(frame) for frame in frames} == {count}
        assert 0 < max(max(pixel) for frame in frames for pixel in frame) <= 102
        await asyncio.sleep(1)
        assert not any(map(any, pixels(rig))) and rig.fleet.state("it").values == {}


@virtual
async def test_a_rainbow_has_every_hue_and_lasts_until_a_colour_or_a_plain_on():
    async with strip() as rig:
        await do(rig, "led effect it rainbow")
        assert {pixel.index(max(pixel)) for pixel in pixels(rig)} == {0, 1, 2}
        assert (await do(rig, "led set it 50")).values == {"effect": "rainbow"}
        assert told(rig) == "it is on at 50%. Its effect is rainbow."
        assert (await do(rig, "led set it red")).values == {}
        await do(rig, "led effect it chase")
        assert set(pixels(rig)) == {(0, 0, 0), (128, 0, 0)}
        await do(rig, "led on it")
        await asyncio.sleep(1)
        assert set(pixels(rig)) == {(128, 0, 0)}


@pytest.mark.parametrize("count", [49, 60, 97, 300])
@virtual
async def test_a_rainbow_of_any_length_goes_all_the_way_round(count):
    async with strip(count) as rig:
        await do(rig, "led effect it rainbow")
        await asyncio.sleep(0.01)
        first, *_, last = pixels(rig)
        assert max(abs(a - b) for a, b in zip(first, last, strict=True)) < 40


@virtual
async def test_a_tune_is_played_at_pitch_and_in_time_and_off_cuts_it_short():
    async with running(it=HORN) as rig:
        heard = []
        await do(rig, "buzzer play it ding")
        assert told(rig) == "it is playing “ding”."
        for _ in range(300):
            await asyncio.sleep(0.005 if not heard else 0.01)
            heard.append(rig.hardware.frequencies[16] if rig.level("it") else 0)
        assert heard == [440] * 47 + [0] * 3 + [440] * 25 + [0] * 50 + [1109] * 150 + [0] * 25
        assert told(rig) == "it is off."
        await do(rig, "buzzer play it ding")
        await do(rig, "buzzer off it")
        await asyncio.sleep(0.6)
        assert rig.level("it") == 0


def picture(frame):
    rows = range(len(frame) // 16)
    return ["".join(" #"[frame[y // 8 * 128 + x] >> y % 8 & 1] for x in range(128)) for y in rows]


@pytest.mark.parametrize(("model", "height"), list(zip(PORTS, [64, 32], strict=True)))
@pytest.mark.parametrize("text", ["25.1°C", "水温は25度です", "Back at five, feed the cat"])
@virtual
async def test_a_display_shows_what_was_drawn_and_clears(model, height, text):
    async with running(model, it=f"{SCREEN}, height: {height}") as rig:
        glass = rig.hardware.wiring.chips[0x3C]
        assert "#" not in "".join(glass.picture())
        assert (await do(rig, f'display show it "{text}"')).values == {"text": text}
        await asyncio.sleep(0.2)
        assert glass.picture() == picture(draw_text(text, 128, height))
        assert "".join(glass.picture()).count("#") > 100
        await do(rig, "display clear it")
        await asyncio.sleep(0.2)
        assert ("#" not in "".join(glass.picture()), told(rig)) == (True, "it is blank.")


def test_letters_stand_upright_and_read_from_the_left():
    rows = [row.rstrip() for row in picture(draw_text("L", 128, 64)) if "#" in row]
    assert len(rows[0]) < 12 < len(rows[-1])


@virtual
async def test_a_missing_display_is_unknown_and_too_much_text_is_refused():
    async with running(it=f"{SCREEN}, height: 32") as rig:
        with pytest.raises(Refusal):
            await ask(rig, f"display show it {'あ' * 60}")
        rig.hardware.feel("i2c 0x3c", None)
        assert (await ask(rig, "display show it hello")).status == "unknown"
        del rig.hardware.inputs["i2c 0x3c"]
        await do(rig, f"display show it {'i' * 100}")
        await asyncio.sleep(0.2)
        assert rig.fleet.state("it").values == {"text": "i" * 39 + "…"}
        assert "#" in "".join(rig.hardware.wiring.chips[0x3C].picture())
