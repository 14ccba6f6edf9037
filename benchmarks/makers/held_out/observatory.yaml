timezone: America/Denver
location: {latitude: 39.7, longitude: -105.0}
boards:
  pier: {model: esp32, link: mqtt, i2c: {sda: 21, scl: 22}}
devices:
  roof: {kind: stepper, class: cover, driver: uln2003, pins: [13, 14, 25, 26], travel: 8000, aliases: [屋根]}
  dew_heater: {kind: relay, pin: 16, aliases: [結露防止ヒーター]}
  mount: {kind: relay, pin: 17, aliases: [赤道儀]}
  camera_cooler: {kind: relay, pin: 18, aliases: [カメラの冷却]}
  flat_panel: {kind: led, driver: pwm, pin: 19, aliases: [フラットパネル]}
  floor_strip: {kind: led, driver: neopixel, count: 30, pin: 23, aliases: [足元ライト]}
  dehumidifier: {kind: relay, pin: 27, aliases: [除湿機]}
  mirror_fan: {kind: motor, class: fan, pin: 32, aliases: [主鏡ファン]}
  pc_button: {kind: servo, pin: 33, positions: {rest: 10, press: 50}, aliases: [PCのボタン]}
  weather: {kind: sensor, driver: bme280, aliases: [外気]}
