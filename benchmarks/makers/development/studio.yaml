timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
boards:
  rack: {model: esp32, link: serial, i2c: {sda: 21, scl: 22}}
rooms:
  studio: [配信部屋]
  tent: [grow tent, テント]
devices:
  backdrop: {kind: led, driver: neopixel, count: 60, pin: 4, room: studio, aliases: [背景]}
  key_light: {kind: led, driver: pwm, pin: 5, room: studio, aliases: [キーライト]}
  on_air_sign: {kind: led, pin: 12, room: studio, aliases: [オンエアサイン]}
  blinds: {kind: stepper, class: cover, driver: uln2003, pins: [13, 14, 25, 26], travel: 4096, room: studio, aliases: [ブラインド]}
  turntable: {kind: motor, driver: hbridge, pins: [18, 19], room: studio, aliases: [回転台]}
  aircon: {kind: ir, pin: 27, room: studio, codes: {on: "nec 0x10 0x01", off: "nec 0x10 0x02", cool: "nec 0x10 0x03"}, aliases: [エアコン]}
  strike: {kind: relay, class: lock, pin: 23, aliases: [玄関の鍵]}
  humidifier: {kind: relay, pin: 32, room: tent, aliases: [加湿器]}
  tent_heater: {kind: relay, pin: 33, room: tent, thermostat: {sensor: climate.temperature, target: 22, band: 0.5}, aliases: [テントのヒーター]}
  climate: {kind: sensor, driver: bme280, room: tent, aliases: [温湿度計]}
  co2_meter: {kind: sensor, driver: scd4x, room: studio, aliases: [CO2センサー]}
