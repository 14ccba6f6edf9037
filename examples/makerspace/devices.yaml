# A makerspace, run from its Discord server. Replace each id with your own.
language: en

boards:
  entrance: {model: esp32, link: mqtt}
  workshop: {model: pico_w, link: mqtt, i2c: {sda: 4, scl: 5}}

groups:
  members: {roles: [100000000000000001]}
  keyholders: {roles: [100000000000000002]}

discord:
  channels: [100000000000000010]
  allow: [members, keyholders]

devices:
  door:
    kind: relay
    class: lock
    board: entrance
    pin: 23
    max_on: 10s               # the strike locks again by itself
    state_from: reed
    confirm: true
    allow: [keyholders]
    aliases: [front door, ドア]
  reed:                       # the magnet holds it closed, so it is on while the door is open
    kind: sensor
    driver: digital
    class: door
    board: entrance
    pin: 27
    pull: up
    interval: 1m
    aliases: [ドアセンサー]
  doorbell:
    kind: sensor
    driver: digital
    board: entrance
    pin: 26
    pull: up
    active_low: true
    interval: 1m
    aliases: [呼び鈴]
  air:
    kind: sensor
    driver: scd4x
    board: workshop
    interval: 30s
    aliases: [空気]
  screen:
    kind: display
    driver: ssd1306
    board: workshop
    shows: [air.co2, air.temperature]
    aliases: [画面]
  extractor:
    kind: relay
    board: workshop
    pin: 15
    max_on: 4h
    aliases: [換気扇]
  lights:
    kind: relay
    board: workshop
    pin: 14
    on_link_loss: keep        # nobody is left in the dark beside a saw,
    on_stop: keep             # by a lost link or by a stop
    aliases: [照明]

scenes:
  closing_time: {aliases: [閉館], run: [relay off extractor, relay off lights]}

rules:
  ding:
    when: doorbell is on
    cooldown: 30s
    tell: {text: Someone is at the door, channel: 100000000000000010, ping: [members]}
  propped:
    when: reed is on
    hold: 5m
    tell: {text: The door has been open for five minutes, ping: [keyholders]}
  stuffy: {when: air.co2 > 1200, hold: 2m, cooldown: 20m, run: [relay on extractor for=20m], tell: true}
