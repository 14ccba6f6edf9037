"""What a state says beyond on and off: a thermostat, a hold, a wait, a fade or a fault."""

from bridge.commands import DeviceState, Note, Sentence
from bridge.commands.readings import format_reading
from bridge.devices.device import Device

_BOTH = Sentence("state_and", en="{first} {second}", ja="{first}{second}")
_FAULT = Sentence(
    "state_fault",
    en="The state of {device:device} is not known: its board hit a hardware error. Check it.",
    ja="ハードウェアのエラーのため、{device:device}の状態は不明です。機器を確認してください。",
)
_RUNNING = Sentence(
    "state_thermostat_running",
    en="Its thermostat is set to {target}, and is running it now.",
    ja="サーモスタットの目標は {target} で、現在は運転中です。",
)
_WAITING = Sentence(
    "state_thermostat_waiting",
    en="Its thermostat is set to {target}, and is not running it now.",
    ja="サーモスタットの目標は {target} で、現在は待機中です。",
)
_WAITS = {
    "interlock": Sentence(
        "state_thermostat_interlocked",
        en="Its thermostat is set to {target}, and must wait while an interlocked device is on.",
        ja="サーモスタットの目標は {target} ですが、連動禁止の機器が止まるのを待っています。",
    ),
    "resting": Sentence(
        "state_thermostat_resting",
        en="Its thermostat is set to {target}, and starts it when its rest is over (min_off).",
        ja="サーモスタットの目標は {target} で、休止時間（min_off）が終わると運転します。",
    ),
}
_BLIND = Sentence(
    "state_thermostat_blind",
    en="Its thermostat is set to {target}, but cannot run it: {sensor:device} has failed.",
    ja="サーモスタットの目標は {target} ですが、{sensor:device}を読み取れないため運転できません。",
)
_DISABLED = Sentence(
    "state_thermostat_off",
    en="So is its thermostat (set to {target}).",
    ja="サーモスタット（目標 {target}）も止まっています。",
)
_HELD = {
    "off_when": Sentence(
        "state_held",
        en="It is held off while {condition:condition} (off_when).",
        ja="{condition:condition}の間はオンにできません（off_when）。",
    ),
    "sensor_failed": Sentence(
        "state_held_blind",
        en="It is held off, as the sensor for “{condition:condition}” has failed (off_when).",
        ja="「{condition:condition}」のセンサーを読み取れないため、オンにできません（off_when）。",
    ),
}
_STOPPED = Sentence(
    "state_stopped",
    en="A stop switched it off, and resume starts it again.",
    ja="stop で止まっています。resume で再開します。",
)
_BACK_ON = Sentence(
    "state_back_on",
    en="It comes back on in {left:duration}.",
    ja="{left:duration}後にオンに戻ります。",
)
_STARTING = Sentence(
    "state_starting",
    en="It comes on as soon as its limits allow.",
    ja="制限が解け次第、オンになります。",
)
_GOES_BACK = Sentence(
    "state_goes_back",
    en="It goes back in {left:duration}.",
    ja="{left:duration}後に元に戻ります。",
)
_FADING = Sentence(
    "state_fading",
    en="It is fading to {level}%, with {left:duration} to go.",
    ja="あと{left:duration}かけて {level}% まで変化します。",
)


def with_control(device: Device, state: DeviceState, note: Note) -> Note:
    """`note` is the state in its usual words."""
    values = state.values
    if values.get("fault"):
        return _FAULT(device=device.name)
    more = []
    if (thermostat := device.thermostat) and "target" in values:
        idle = _WAITS.get(values.get("waits", ""), _WAITING)
        running = _BLIND if values.get("blind") else _RUNNING if values["active"] else idle
        target = format_reading(values["target"]) + thermostat.unit
        more.append((running if state.on else _DISABLED)(target=target, sensor=thermostat.sensor))
    if values.get("held") in _HELD:
        more.append(_HELD[values["held"]](condition=values["held_by"]))
    if values.get("stopped") and not state.on:
        more.append(_STOPPED())
    if "fade" in values:
        more.append(_FADING(level=values["fade_to"], left=_left(values["fade"], state)))
    if "back" in values:
        left = _left(values["back"], state)
        if state.on is not False:
            more.append(_GOES_BACK(left=left))
        else:
            more.append(_BACK_ON(left=left) if values["back"] > 0.25 else _STARTING())
    for second in more:
        note = _BOTH(first=note, second=second)
    return note


def _left(seconds: float, state: DeviceState) -> float:
    left = max(seconds - state.age, 0)
    return round(left) if left >= 1 else round(left, 1)
