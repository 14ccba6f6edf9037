timezone: Europe/London
location: {latitude: 51.5, longitude: -0.1}
boards:
  barn: {model: esp32, link: mqtt}
rooms:
  pottery: [工房]
  glaze_room: [釉薬室]
devices:
  kiln_vent: {kind: relay, class: fan, pin: 13, room: pottery, aliases: [排気ファン]}
  wheel: {kind: motor, pin: 14, room: pottery, aliases: [ろくろ]}
  slip_mixer: {kind: relay, pin: 16, room: glaze_room, aliases: [撹拌機]}
  wax_pot: {kind: relay, class: heater, pin: 17, max_on: 3h, room: glaze_room, aliases: [ロウ鍋]}
  lamp_1: {kind: led, driver: pwm, pin: 18, room: pottery, aliases: [ランプ1]}
  lamp_2: {kind: led, driver: pwm, pin: 19, room: pottery, aliases: [ランプ2]}
  lamp_12: {kind: led, driver: pwm, pin: 21, room: glaze_room, aliases: [ランプ12]}
  roller_shutter_motor: {kind: servo, class: cover, pin: 22, positions: {closed: 0, open: 120}, room: pottery, aliases: [シャッター]}
  drying_cupboard: {kind: relay, pin: 23, thermostat: {sensor: cupboard_air.temperature, target: 30}, aliases: [乾燥棚]}
  cupboard_air: {kind: sensor, driver: dht22, pin: 26, aliases: [棚の温湿度計]}
  doorbell: {kind: sensor, driver: digital, pin: 34, aliases: [呼び鈴]}
scenes:
  packing_up: {aliases: [お疲れさま], run: [motor off wheel, relay off wax_pot]}
