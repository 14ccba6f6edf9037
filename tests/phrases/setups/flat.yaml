language: ja
timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
default_room: リビング
boards:
  living: {model: esp32, link: mqtt}
  bed: {model: esp32, link: mqtt}
devices:
  エアコン:
    kind: ir
    board: living
    pin: 27
    room: リビング
    aliases: [aircon]
    codes: {cool: "nec 0x10 0x2f", heat: "nec 0x10 0x31", 除湿: "nec 0x10 0x32", off: "nec 0x10 0x30", cool_26: "nec 0x10 0x33"}
  テレビ: {kind: ir, board: living, pin: 23, room: リビング, codes: {power: "nec 0x40 0x12", mute: "nec 0x40 0x10", volume_up: "nec 0x40 0x1a"}}
  リビングのカーテン: {kind: stepper, driver: uln2003, board: living, pins: [13, 14, 25, 26], travel: 4096, room: リビング}
  寝室のカーテン: {kind: stepper, driver: uln2003, board: bed, pins: [13, 14, 25, 26], travel: 4096, room: 寝室}
  リビングの照明: {kind: led, driver: pwm, board: living, pin: 18, room: リビング}
  寝室の照明: {kind: led, driver: pwm, board: bed, pin: 18, room: 寝室}
  こたつ: {kind: relay, board: living, pin: 19, room: リビング}
  扇風機: {kind: motor, board: living, pin: 21, room: リビング}
  加湿器: {kind: relay, board: bed, pin: 19, room: 寝室}
  給湯ボタン: {kind: servo, board: living, pin: 22, positions: {rest: 0, press: 40}}
  玄関の鍵: {kind: servo, board: bed, pin: 21, positions: {施錠: 0, 解錠: 90}}
  温湿度計: {kind: sensor, driver: dht22, board: living, pin: 4, room: リビング}
scenes:
  おやすみ: {run: [led off リビングの照明]}
  いってきます: {run: [relay off こたつ]}
  ただいま: {run: [led on リビングの照明]}
