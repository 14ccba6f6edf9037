timezone: Asia/Tokyo
boards:
  layout: {model: esp32, link: serial, i2c: {sda: 21, scl: 22}}
devices:
  track_power: {kind: relay, pin: 13, aliases: [線路の電源]}
  tram: {kind: motor, driver: hbridge, pins: [18, 19], aliases: [路面電車]}
  station_lights: {kind: led, driver: pwm, pin: 14, aliases: [駅の照明]}
  street_lamps: {kind: led, pin: 16, aliases: [街灯]}
  sky: {kind: led, driver: neopixel, count: 60, pin: 17, aliases: [backdrop, 背景ライト]}
  crossing: {kind: servo, pin: 23, positions: {closed: 0, open: 80}, aliases: [barrier, 踏切]}
  smoke_unit: {kind: relay, pin: 25, max_on: 3m, aliases: [smoke, 発煙装置]}
  horn: {kind: buzzer, pin: 26, aliases: [警笛]}
  compressor: {kind: relay, pin: 27, aliases: [コンプレッサー]}
  spray_booth: {kind: relay, class: fan, pin: 32, aliases: [booth fan, 塗装ブース]}
  loft: {kind: sensor, driver: bme280, aliases: [屋根裏]}
