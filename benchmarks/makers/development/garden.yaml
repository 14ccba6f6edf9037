timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}
default_room: lounge
boards:
  house: {model: esp32, link: serial}
rooms:
  lounge: [リビング]
  garden: [庭]
devices:
  roses: {kind: relay, class: valve, pin: 13, room: garden, aliases: [バラ]}
  drip_line: {kind: relay, class: valve, pin: 14, room: garden, aliases: [点滴チューブ]}
  fountain: {kind: relay, class: pump, pin: 16, room: garden, aliases: [噴水]}
  fairy_lights: {kind: led, driver: neopixel, count: 50, pin: 17, room: garden, aliases: [イルミ]}
  skimmer: {kind: relay, class: pump, pin: 18, room: lounge, aliases: [スキマー]}
  tank_heater: {kind: relay, pin: 19, room: lounge, aliases: [水槽ヒーター]}
  bubbler: {kind: relay, pin: 21, room: lounge, aliases: [air stone, エアレーション, ブクブク]}
  ceiling_light: {kind: led, driver: pwm, pin: 22, room: lounge, aliases: [シーリングライト]}
  kotatsu: {kind: relay, class: heater, pin: 23, room: lounge, aliases: [こたつ]}
  doser: {kind: relay, pin: 25, max_on: 1m, room: lounge, on_phrases: [dose the tank, 添加剤入れて]}
  tank: {kind: sensor, driver: ds18b20, pin: 4, room: lounge, aliases: [水槽]}
  soil: {kind: sensor, driver: adc, pin: 34, measure: moisture, unit: "%", room: garden, aliases: [土]}
  back_door: {kind: sensor, driver: digital, class: door, pin: 32, aliases: [勝手口]}
