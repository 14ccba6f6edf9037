# An aquarium. What keeps the fish alive runs on the board, with or without the bridge.
language: en

boards:
  tank: {model: esp32, link: mqtt}

devices:
  water:
    kind: sensor
    driver: ds18b20
    pin: 4
    interval: 10s
    aliases: [水温]
  heater:
    kind: relay
    pin: 23
    thermostat: {sensor: water, target: 25, band: 0.3, range: [22, 28]}
    off_when: [water > 29]
    aliases: [ヒーター]
  light:
    kind: led
    driver: pwm
    pin: 19
    aliases: [tank light, ライト]
  return_pump:
    kind: relay
    pin: 33
    on_boot: on               # it comes back after a power cut,
    on_stop: keep             # and a stop does not suffocate the tank
    aliases: [filter, フィルター]
  doser:
    kind: relay
    class: pump
    pin: 25
    max_on: 20s
    min_off: 1m
    on_phrases: [dose the tank]
    aliases: [添加ポンプ]
  top_off:
    kind: relay
    class: pump
    pin: 32
    max_on: 1m                # a stuck float cannot empty the reservoir in one go
    off_when: [float_switch is on]
    aliases: [足し水]
  float_switch:               # it opens when the tank is full, so a cut wire also reads "full"
    kind: sensor
    driver: digital
    pin: 27
    pull: up
    interval: 30s
    aliases: [フロートスイッチ]

scenes:
  feeding:
    aliases: [feeding time, feed the fish, 餌やり]
    run: [relay off return_pump for=10m]

schedules:
  dawn: {at: "08:00", run: [led set light 80 fade=30m]}
  dusk: {at: "18:00", run: [led off light fade=30m]}
  dose: {at: "09:00", run: [relay on doser for=8s]}
  refill: {every: 2h, only_if: float_switch is off, run: [relay on top_off for=45s]}

rules:
  cold: {when: water < 22, hold: 10m, tell: {text: The tank is too cold. Check the heater.}}
  hot: {when: water > 28.5, hold: 1m, tell: {text: The tank is too warm.}}
  away: {when: tank is offline, hold: 10m, tell: {text: The tank's board has been offline for ten minutes.}}
