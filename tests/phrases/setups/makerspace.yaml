timezone: UTC
boards:
  entry: {model: esp32, link: mqtt, i2c: {sda: 21, scl: 22}}
  bench: {model: esp32, link: mqtt}
rooms:
  workshop: [作業場]
  lounge: [ラウンジ]
devices:
  front_door: {kind: sensor, driver: digital, board: entry, pin: 34, aliases: [玄関ドア]}
  strike: {kind: relay, class: lock, board: entry, pin: 13, max_on: 30s, state_from: front_door, aliases: [電気錠]}
  garage_door_opener: {kind: servo, class: cover, board: entry, pin: 14, positions: {closed: 0, open: 90}}
  doorbell: {kind: sensor, driver: digital, board: entry, pin: 35}
  chime: {kind: buzzer, board: entry, pin: 16, tunes: {fanfare: "f:d=4,o=5,b=120:c,e,g", mario: "m:d=4,o=5,b=100:e,e,c"}, aliases: [チャイム]}
  screen: {kind: display, driver: ssd1306, board: entry}
  air: {kind: sensor, driver: scd4x, board: entry, room: lounge}
  lounge_lights: {kind: led, driver: neopixel, count: 30, board: entry, pin: 17, room: lounge, aliases: [strip, テープライト]}
  laser_cutter: {kind: relay, board: bench, pin: 13, room: workshop, max_on: 1h, aliases: [レーザー加工機]}
  extractor: {kind: motor, board: bench, pin: 14, room: workshop, aliases: [換気扇]}
  compressor: {kind: relay, board: bench, pin: 16, room: workshop, aliases: [コンプレッサー]}
  soldering_iron: {kind: relay, board: bench, pin: 17, room: workshop, aliases: [はんだごて]}
  enclosure_fan: {kind: relay, board: bench, pin: 18, room: workshop}
  bench_light: {kind: relay, board: bench, pin: 19, room: workshop}
  wheel: {kind: motor, driver: hbridge, board: bench, pins: [25, 26]}
  head: {kind: servo, board: bench, pin: 27, positions: {left: 160, center: 90, right: 20}, aliases: [首]}
  coffee_maker: {kind: relay, board: bench, pin: 23, room: lounge, on_phrases: [make coffee]}
