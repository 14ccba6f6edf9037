"""A set-up with a device of every kind, for the front ends' tests."""

EVERYTHING = """
language: en
timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
boards:
  home:
    model: esp32
    link: mqtt
    i2c: {sda: 21, scl: 22}
    expanders: {bank: {chip: pcf8574, address: 0x20}}
  shed: {model: pico, link: serial}
rooms: {living_room: [リビング], garden: [庭]}
devices:
  strip: {kind: led, driver: neopixel, count: 8, board: shed, pin: 2, room: living_room}
  curtain:
    {kind: stepper, driver: uln2003, board: home, pins: [13, 14, 25, 26], travel: 64,
     room: living_room, aliases: [カーテン]}
  aircon:
    kind: ir
    board: home
    pin: 27
    room: living_room
    aliases: [エアコン]
    codes: {cool: "nec 0x10 0x2f", heat: "nec 0x10 0x31", off: "nec 0x10 0x30"}
  screen: {kind: display, driver: ssd1306, board: home, room: living_room}
  air: {kind: sensor, driver: bme280, board: home, room: living_room}
  roses: {kind: relay, class: valve, board: home, pin: bank.0, room: garden, aliases: [バラ]}
  wheel: {kind: motor, driver: hbridge, board: home, pins: [18, 19], room: garden}
  gate: {kind: sensor, driver: digital, class: door, board: shed, pin: 3, room: garden}
  water: {kind: sensor, driver: ds18b20, board: shed, pin: 4}
  tank_heater:
    {kind: relay, board: shed, pin: 5, thermostat: {sensor: water, target: 25, range: [20, 28]}}
  strike: {kind: relay, class: lock, board: shed, pin: 6, confirm: true, max_on: 10s}
  head: {kind: servo, board: shed, pin: 8}
  feeder: {kind: servo, board: shed, pin: 12, positions: {rest: 0, press: 60}}
  chime: {kind: buzzer, board: shed, pin: 10, tunes: {ding: "ding:d=8,o=5,b=160:e,c"}}
"""
