timezone: Asia/Tokyo
location: {latitude: 34.7, longitude: 135.5}
boards:
  polytunnel: {model: esp32, link: mqtt}
devices:
  bed_1: {kind: relay, class: valve, pin: 13, aliases: [畝1]}
  bed_2: {kind: relay, class: valve, pin: 14, aliases: [畝2]}
  strawberries: {kind: relay, class: valve, pin: 16, aliases: [イチゴ]}
  grandmas_roses: {kind: relay, class: valve, pin: 17, aliases: ["grandma's roses", おばあちゃんのバラ]}
  well_pump: {kind: relay, pin: 18, aliases: [井戸ポンプ]}
  fogger: {kind: relay, pin: 19, max_on: 20m, aliases: [ミスト]}
  side_vent: {kind: servo, class: cover, pin: 21, positions: {closed: 0, open: 90}, aliases: [側窓]}
  propagator: {kind: relay, pin: 22, thermostat: {sensor: compost, target: 20}, aliases: [育苗マット]}
  electric_fence: {kind: relay, pin: 23, aliases: [電気柵]}
  bird_scarer: {kind: buzzer, pin: 25, aliases: [鳥よけ]}
  compost: {kind: sensor, driver: ds18b20, pin: 4, aliases: [地温計]}
  water_butt: {kind: sensor, driver: adc, pin: 34, measure: level, unit: "%", aliases: [雨水タンク]}
  gate: {kind: sensor, driver: digital, class: door, pin: 32, aliases: [門]}
