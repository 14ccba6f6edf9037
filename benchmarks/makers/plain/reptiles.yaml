timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
boards:
  rack: {model: esp32, link: serial, i2c: {sda: 21, scl: 22}}
devices:
  basking_lamp: {kind: relay, class: heater, pin: 13, aliases: [basking spot, バスキングライト]}
  uvb: {kind: relay, class: light, pin: 14, aliases: [uv tube, 紫外線ライト]}
  moonlight: {kind: led, driver: neopixel, count: 12, pin: 16, aliases: [月光ライト]}
  heat_mat: {kind: relay, class: heater, pin: 17, thermostat: {sensor: warm_hide, target: 31, band: 0.5}, aliases: [mat, パネルヒーター, パネヒ]}
  fogger: {kind: relay, pin: 18, max_on: 30m, aliases: [加湿器]}
  misting_pump: {kind: relay, class: pump, pin: 19, max_on: 5m, aliases: [mister, ミスト]}
  waterfall: {kind: relay, class: pump, pin: 23, on_boot: on, aliases: [滝]}
  vent_fan: {kind: motor, class: fan, pin: 25, aliases: [換気ファン]}
  warm_hide: {kind: sensor, driver: ds18b20, pin: 4, aliases: [シェルター]}
  viv_air: {kind: sensor, driver: bme280, aliases: [viv, ケージ]}
scenes:
  night_mode: {aliases: [夜モード], run: [relay off basking_lamp, relay off uvb, led set moonlight level=10]}
