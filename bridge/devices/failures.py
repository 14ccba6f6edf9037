"""In words, why a driver refuses a move, or why a sensor has no reading."""

from bridge.commands import DeviceState, Note, Sentence
from bridge.devices.device import Device

BUSY = Sentence(
    "device_busy",
    en="{device:device} is still busy with an earlier command. Try again in a moment.",
    ja="{device:device}は前の命令を実行中です。少し待ってからやり直してください。",
)
LOST = Sentence(
    "stepper_lost",
    en="The place of {device:device} is unknown: it lost power on its way. Open or close it fully.",
    ja="{device:device}は移動中に電源が切れたため、位置が不明です。一度全開か全閉にしてください。",
)
REFUSALS = {"busy": BUSY, "lost": LOST}
"""By the reason that a driver gives."""

_BECAUSE = Sentence("state_failed_because", en="{failed} {why}", ja="{failed}{why}")
_OTHERS = Sentence(
    "failure_others",
    en="No sensor on its pin has its address. These answered: {fact}.",
    ja="このアドレスのセンサーはピン上にありません。応答したのは {fact} です。",
)
_REASONS = {
    "missing": Sentence("failure_missing", en="It does not answer.", ja="応答がありません。"),
    "checksum": Sentence(
        "failure_checksum", en="Its answer was garbled.", ja="応答のデータが壊れています。"
    ),
    "stuck": Sentence(
        "failure_stuck",
        en="One of its lines is stuck: look for a short or a missing pull-up.",
        ja="信号線が動きません。ショートやプルアップ抵抗を確認してください。",
    ),
    "range": Sentence(
        "failure_range", en="Its value was out of range.", ja="値が測定範囲の外でした。"
    ),
    "unsettled": Sentence(
        "failure_unsettled", en="Its pin keeps changing.", ja="ピンの状態が安定しません。"
    ),
    "wrong_chip": Sentence(
        "failure_wrong_chip",
        en="The chip says that it is a {fact}: change `driver`.",
        ja="チップは {fact} と応答しています。`driver` を直してください。",
    ),
    "several": Sentence(
        "failure_several",
        en="Several sensors are on its pin. Give each device one of these as `address`: {fact}.",
        ja="ピンに複数のセンサーがあります。機器ごとに `address` を指定してください: {fact}",
    ),
}


def describe_failure(device: Device, state: DeviceState) -> Note:
    failed = Note("state_failed", device=device.name)
    reason, fact = state.values.get("failure", ""), tuple(str(state.values.get("fact", "")).split())
    why = _OTHERS if reason == "missing" and fact else _REASONS.get(reason)
    return _BECAUSE(failed=failed, why=why(fact=fact)) if why else failed
