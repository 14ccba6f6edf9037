"""`boards` and the `board` commands in the simulator."""

import pytest

from bridge.commands import Person
from bridge.config import Secrets
from tests.links.support import until
from tests.updates.support import Chat

MEMBER = Person("discord", "7", "a member")


@pytest.fixture
async def chat(example, tmp_path):
    async with Chat.open(example, Secrets({}), tmp_path, simulated=True) as chat:
        yield chat


async def test_anyone_sees_the_boards_and_only_the_owner_touches_them(chat):
    said = await chat.say("boards", MEMBER)
    assert "desk: online over Wi-Fi, signal -58 dBm, up " in said
    assert "greenhouse: online over USB, up " in said
    assert "desk" not in await chat.say("boards board=Greenhouse")
    for command in ("log", "reboot", "update"):
        assert "not allowed" in await chat.say(f"board {command} desk", MEMBER)
    assert "Did you mean desk" in (await chat.say("board log dsek")).replace('"', "")
    assert "Up to date: desk, greenhouse" in await chat.say("board update ALL")


@pytest.mark.parametrize(("board", "device"), [("desk", "desk_lamp"), ("greenhouse", "grow_light")])
async def test_a_reboot_idles_the_outputs_and_is_told_as_asked_for(chat, board, device):
    await chat.say(f"led on {device}")
    said = await chat.say(f"board reboot {board}")
    assert f"is restarting.\n  The restart switches off: {device.replace('_', ' ')}." in said
    await chat.hear(f"{board} has re")
    assert not chat.fleet.state(device).on
    health = await until(lambda: chat.bridge.upkeep.health(board))
    assert health.reset_cause.code == "reset_asked"
