timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
default_room: den
boards:
  cabinet: {model: esp32, link: serial, i2c: {sda: 21, scl: 22}}
rooms:
  den: [ゲーム部屋]
  landing: [2階, upstairs]
devices:
  pinball: {kind: relay, pin: 13, room: den, aliases: [ピンボール]}
  jukebox: {kind: relay, pin: 14, room: den, aliases: [ジュークボックス]}
  marquee: {kind: led, driver: neopixel, count: 40, pin: 16, room: den, aliases: [看板]}
  neon_light: {kind: relay, pin: 17, room: den, aliases: [ネオン]}
  landing_light: {kind: led, driver: pwm, pin: 18, room: landing}
  smoke_machine: {kind: relay, pin: 19, max_on: 30s, room: den, aliases: [スモーク]}
  mirror_ball: {kind: motor, driver: hbridge, pins: [23, 25], room: den, aliases: [ミラーボール]}
  projector: {kind: ir, pin: 26, room: den, codes: {on: "nec 0x20 0x01", off: "nec 0x20 0x02", mute: "nec 0x20 0x03"}, aliases: [プロジェクター]}
  scoreboard: {kind: display, driver: ssd1306, room: den, aliases: [スコアボード]}
  beer_fridge: {kind: relay, pin: 27, room: den, aliases: [冷蔵庫]}
  klaxon: {kind: buzzer, pin: 32, tunes: {victory: "victory:d=8,o=5,b=160:c,e,g,4c6"}, room: den, aliases: [ホーン]}
  room_air: {kind: sensor, driver: scd4x, room: den, aliases: [空気センサー]}
scenes:
  game_night: {aliases: [ゲーム大会], run: [relay on pinball, relay on jukebox]}
  bedtime: {aliases: [おやすみ], run: [relay off pinball, led off marquee]}
