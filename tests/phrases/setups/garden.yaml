timezone: UTC
location: {latitude: 51.5, longitude: 0}
boards:
  shed: {model: esp32, link: mqtt}
  attic: {model: esp32, link: mqtt}
rooms:
  garden: [庭]
  greenhouse: [温室]
devices:
  front_lawn: {kind: relay, class: valve, board: shed, pin: 13, room: garden, aliases: [zone 1, 芝生, ゾーン1]}
  back_lawn: {kind: relay, class: valve, board: shed, pin: 14, room: garden, aliases: [zone 2, ゾーン2]}
  roses: {kind: relay, class: valve, board: shed, pin: 16, room: garden, aliases: [zone 3, バラ, ゾーン3]}
  tomato_valve: {kind: relay, board: shed, pin: 17, room: greenhouse, aliases: [zone 11, トマト]}
  pond_pump: {kind: relay, board: shed, pin: 18, room: garden, aliases: [池のポンプ]}
  vent: {kind: servo, board: shed, pin: 19, room: greenhouse, positions: {closed: 0, open: 90}, aliases: [天窓]}
  greenhouse_heater:
    kind: relay
    board: shed
    pin: 21
    room: greenhouse
    thermostat: {sensor: air.temperature, target: 12, band: 1, range: [5, 25]}
  air: {kind: sensor, driver: dht22, board: shed, pin: 22, room: greenhouse}
  soil: {kind: sensor, driver: adc, board: shed, pin: 34, measure: moisture, scale: [0, 100], unit: "%"}
  attic_fan: {kind: motor, board: attic, pin: 18, aliases: [2階の換気扇]}
  toms_lamp: {kind: led, board: attic, pin: 19}
scenes:
  morning_cycle: {aliases: [朝の水やり], run: [relay on front_lawn for=10m, wait 10m, relay on back_lawn for=10m]}
