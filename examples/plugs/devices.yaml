# The plugs that you already own, beside one board that Home Assistant also sees.
language: en

mqtt: {url: "mqtt://homeassistant.local"}           # its login goes in .env
homeassistant: {discovery: true}

boards:
  cellar: {model: esp32, link: mqtt}

devices:
  # `pintalk discover` prints lines like these for what is on your broker.
  coffee: {kind: relay, via: tasmota, topic: coffee_plug, max_on: 30m, aliases: [coffee maker, コーヒーメーカー]}
  hall_light: {kind: led, via: zigbee2mqtt, topic: hall_bulb, aliases: [廊下のライト]}
  dehumidifier: {kind: relay, via: shelly, topic: shellyplus1-a8032ab12345, max_on: 6h, aliases: [除湿機]}
  washer: {kind: sensor, via: tasmota, topic: washer_plug, measure: power, aliases: [洗濯機]}

  cellar_air: {kind: sensor, driver: dht22, pin: 4, interval: 1m, aliases: [地下室の温湿度]}
  leak: {kind: sensor, driver: digital, pin: 27, pull: up, active_low: true, interval: 1m, aliases: [漏水センサー]}
  sump_pump: {kind: relay, pin: 23, max_on: 5m, aliases: [排水ポンプ]}

scenes:
  bedtime: {aliases: [good night, おやすみ], run: [led off hall_light, relay off coffee]}

schedules:
  breakfast: {at: "06:45", every: weekday, run: [relay on coffee for=20m, led set hall_light 30]}

rules:
  damp: {when: cellar_air.humidity > 70, hold: 10m, run: [relay on dehumidifier for=4h]}
  dry: {when: cellar_air.humidity < 55, run: [relay off dehumidifier]}
  flood: {when: leak is on, run: [relay on sump_pump for=3m], tell: {text: There is water in the cellar}}
  laundry: {when: washer < 5, hold: 5m, tell: {text: The washing machine is idle}}
