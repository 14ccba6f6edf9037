timezone: UTC
location: {latitude: 51.5, longitude: 0}
boards:
  sump: {model: esp32, link: mqtt}
devices:
  water: {kind: sensor, driver: ds18b20, pin: 4, aliases: [tank temperature, 水温計]}
  ph: {kind: sensor, driver: adc, pin: 34, measure: ph, scale: [0, 14], unit: ""}
  float_switch: {kind: sensor, driver: digital, pin: 35, aliases: [water level]}
  tank_heater:
    kind: relay
    pin: 23
    thermostat: {sensor: water, target: 25, band: 0.5}
    aliases: [ヒーター]
  return_pump: {kind: relay, pin: 33, on_boot: on, on_stop: keep, aliases: [揚水ポンプ]}
  skimmer: {kind: relay, pin: 32, aliases: [スキマー]}
  alk_doser: {kind: relay, pin: 27, max_on: 30s, aliases: [dosing pump, 添加ポンプ]}
  top_off: {kind: relay, class: pump, pin: 26, max_on: 2m, aliases: [ato], on_phrases: [top off the tank, 足し水]}
  wavemaker: {kind: motor, pin: 25, aliases: [水流ポンプ]}
  blues: {kind: led, driver: pwm, pin: 18, aliases: [blue lights, 青ライト]}
  whites: {kind: led, driver: pwm, pin: 19, aliases: [white lights, 白ライト]}
  moonlight: {kind: led, driver: pwm, pin: 21, aliases: [月光ライト]}
  sump_light: {kind: relay, pin: 22}
  feeder: {kind: relay, pin: 13, max_on: 10s, aliases: [給餌器], on_phrases: [feed the fish, 餌やり]}
scenes:
  feeding: {aliases: [給餌], run: [relay off return_pump for=10m]}
  water_change: {aliases: [水換え], run: [relay off return_pump, relay off tank_heater]}
