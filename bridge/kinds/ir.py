"""An appliance that is worked by infrared. Nothing answers, so its state is never known."""

from typing import Annotated

from bridge.commands import DeviceState, Move, Note, Refusal, Sentence, Trait, command, fold
from bridge.commands.arguments import Text
from bridge.devices import Control, Device, Kind

Ir = Annotated[str, Text("device", "ir")]

SENT = Sentence(
    "ir_sent",
    en="“{code}” was sent to {device:device}, which cannot answer.",
    ja="{device:device}に「{code}」を送信しました（赤外線のため、結果は確認できません）。",
)
UNKNOWN = Sentence(
    "ir_unknown",
    en="The state of {device:device} is unknown, since it is worked by infrared.",
    ja="{device:device}は赤外線で操作するため、状態は分かりません。",
)
LISTENING = Sentence(
    "ir_listening",
    en="Point the remote at the receiver, and press “{code}” once within 20 seconds.",
    ja="20秒以内に、リモコンを受信機に向けて「{code}」のボタンを1回押してください。",
)
NO_RECEIVER = Sentence(
    "ir_no_receiver",
    en="{device:device} has no receiver to learn with. Wire one, and add `receiver:` with its pin.",
    ja="{device:device}には受信機がありません。つないで、`receiver:` にピンを書いてください。",
)


@command("ir send", ja="赤外線の信号を送る", effect="moves")
def ir_send(device: Ir, code: Annotated[str, Text("code")]) -> Move:
    """Send one of an appliance's infrared codes"""
    return Move("send", code=code)


@command("ir learn", ja="リモコンの信号を覚える", effect="moves", takes_schedule=False)
def ir_learn(device: Ir, code: Annotated[str, Text(longest=32)]) -> Move:
    """Learn a code from a remote, under this name"""
    return Move("learn", code=code)


def prepare(device: Device, move: Move) -> Move:
    if move.op != "learn":
        return move
    if device.options.get("receiver") is None:
        raise Refusal(NO_RECEIVER(device=device.name))
    known = {fold(name): name for name in device.choices("code")}
    return move.given(code=known.get(fold(move.args["code"]), move.args["code"]))


def describe(device: Device, state: DeviceState) -> Note:
    if state.values.get("listening"):
        return LISTENING(code=state.values["code"])
    if state.values.keys() & {"code", "heard", "missed"} == {"code"}:
        return SENT(device=device.name, code=state.values["code"])
    return UNKNOWN(device=device.name)


IR = Kind(
    "ir",
    noun={"en": "an infrared appliance", "ja": "赤外線リモコンの機器"},
    traits={Trait.OUTPUT},
    default_driver="ir",
    commands=(ir_send, ir_learn),
    controls={Control.ON: (ir_send, "code"), Control.OFF: (ir_send, "code")},
    on_link_loss="keep",
    prepare=prepare,
    describe=describe,
)
