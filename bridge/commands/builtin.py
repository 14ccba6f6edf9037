"""The built-in commands.

One that moves a device returns the `Move` for its board. The others need a database or the
boards' state, which this room may not touch: they are declared here, and the room that owns
their subject serves them (`Engine.serve`).
"""

from typing import Annotated

from bridge.commands.arguments import Color, Duration, Percent, Range, Text
from bridge.commands.declare import Catalog, Command, command
from bridge.commands.devices import Move

AnyDevice = Annotated[str, Text("device")]
Led = Annotated[str, Text("device", "led")]
Relay = Annotated[str, Text("device", "relay")]
Motor = Annotated[str, Text("device", "motor")]
Servo = Annotated[str, Text("device", "servo")]
Buzzer = Annotated[str, Text("device", "buzzer")]
Sensor = Annotated[str, Text("device", "sensor")]
Brand = Annotated[str, Text("brand")]
NewName = Annotated[str, Text()]
Amount = Annotated[int, Range(1, 100, "%")]
Times = Annotated[int, Range(1, 100)]


@command("led on", ja="ライトをつける", effect="moves", takes_for=True)
def led_on(device: Led) -> Move:
    """Turn a light on"""
    return Move("on")


@command("led off", ja="ライトを消す", effect="moves")
def led_off(device: Led) -> Move:
    """Turn a light off"""
    return Move("off")


@command("led toggle", ja="ライトを切り替える", effect="moves", takes_for=True)
def led_toggle(device: Led) -> Move:
    """Switch a light over"""
    return Move("toggle")


@command(
    "led set",
    ja="ライトの明るさや色を変える",
    effect="moves",
    takes_for=True,
    needs_one_of=("level", "color"),
)
def led_set(device: Led, level: Percent | None = None, color: Color | None = None) -> Move:
    """Set a light's level or colour"""
    return Move("set", level=level, color=color)


@command("led dim", ja="ライトを暗くする", effect="moves", takes_for=True)
def led_dim(device: Led, by: Amount = 20) -> Move:
    """Make a light dimmer"""
    return Move("adjust", by=-by)


@command("led brighten", ja="ライトを明るくする", effect="moves", takes_for=True)
def led_brighten(device: Led, by: Amount = 20) -> Move:
    """Make a light brighter"""
    return Move("adjust", by=by)


@command("led blink", ja="ライトを点滅させる", effect="moves", takes_for=True)
def led_blink(
    device: Led, times: Times | None = None, interval: Annotated[float, Duration(0.05, 60)] = 0.5
) -> Move:
    """Blink a light, three times unless told otherwise"""
    return Move("blink", times=times, interval=interval)


@command("relay on", ja="リレーを入れる", effect="moves", takes_for=True)
def relay_on(device: Relay) -> Move:
    """Turn a relay on"""
    return Move("on")


@command("relay off", ja="リレーを切る", effect="moves")
def relay_off(device: Relay) -> Move:
    """Turn a relay off"""
    return Move("off")


@command("relay toggle", ja="リレーを切り替える", effect="moves", takes_for=True)
def relay_toggle(device: Relay) -> Move:
    """Switch a relay over"""
    return Move("toggle")


@command("motor on", ja="モーターを回す", effect="moves", takes_for=True)
def motor_on(device: Motor, speed: Percent | None = None) -> Move:
    """Start a motor"""
    return Move("on", level=speed)


@command("motor off", ja="モーターを止める", effect="moves")
def motor_off(device: Motor) -> Move:
    """Stop a motor"""
    return Move("off")


@command("motor set", ja="モーターの速さを変える", effect="moves", takes_for=True)
def motor_set(device: Motor, speed: Percent) -> Move:
    """Set a motor's speed"""
    return Move("set", level=speed)


@command("servo move", ja="サーボを動かす", effect="moves", needs_one_of=("position", "angle"))
def servo_move(
    device: Servo,
    position: Annotated[str, Text("position")] | None = None,
    angle: Annotated[float, Range(0, 180, "°")] | None = None,
) -> Move:
    """Move a servo to a named position or an angle"""
    # The gate has already looked up the position's angle.
    return Move("angle", angle=angle)


@command("buzzer beep", ja="ブザーを鳴らす", effect="moves", takes_for=True)
def buzzer_beep(
    device: Buzzer, times: Times | None = None, tone: Annotated[int, Range(20, 20000, "Hz")] = 2000
) -> Move:
    """Sound a buzzer, once unless told otherwise"""
    return Move("beep", times=times, tone=tone)


@command("sensor read", ja="センサーの値を読む", effect="reads")
def sensor_read(device: Sensor, measure: Annotated[str, Text("measure")] | None = None) -> None:
    """Read a sensor"""


@command(ja="機器の状態を見る", effect="reads")
def status(device: AnyDevice | None = None) -> None:
    """Show one device, or all of them"""


@command(ja="すべてを止める（緊急停止）", hint="emergency: everything off")
def stop() -> None:
    """Switch everything off, cancel one-off jobs, and pause rules and repeating jobs"""


@command(ja="止めたルールと繰り返しの予約を再開する", hint="rules and jobs, after stop")
def resume() -> None:
    """Let rules and repeating jobs run again after a stop"""


@command(ja="銘柄を追加する", hint="a stock, 銘柄")
def addbrand(brand: NewName, alias: NewName | None = None) -> None:
    """Add a brand (a stock's name)"""


@command(ja="銘柄に別名を追加する")
def addalias(brand: Brand, alias: NewName) -> None:
    """Give a brand another name"""


@command(ja="銘柄とその別名を削除する", confirm="unless typed")
def delbrand(brand: Brand) -> None:
    """Delete a brand and its aliases"""


@command(ja="別名を削除する")
def delalias(alias: Brand) -> None:
    """Delete one alias"""


@command(ja="銘柄を名前か別名で探す", effect="reads")
def findbrand(name: Brand) -> None:
    """Find a brand by its name or an alias"""


@command(ja="銘柄の一覧を見る", effect="reads")
def listbrands() -> None:
    """List the brands"""


@command("scene run", ja="シーンを実行する", takes_schedule=True)
def scene_run(scene: Annotated[str, Text("scene")]) -> None:
    """Run a scene"""


@command(ja="予約の一覧を見る", effect="reads")
def jobs() -> None:
    """List the jobs that are waiting"""


@command(ja="予約を取り消す")
def cancel(job: Annotated[int, Range(1, 10**9)]) -> None:
    """Cancel a job by its number"""


@command(ja="履歴やグラフを見る", effect="reads", hint="log or graph")
def history(
    device: AnyDevice | None = None,
    since: Annotated[float, Duration(1, 3660 * 86400)] = 86400,
    measure: Annotated[str, Text("measure")] | None = None,
) -> None:
    """Show what happened, or chart a sensor"""


@command("help", ja="使い方を見る", effect="reads")
def help_(command: Annotated[str, Text("command")] | None = None) -> None:
    """List the commands, or explain one"""


BUILTIN = Catalog(value for value in list(globals().values()) if isinstance(value, Command))
