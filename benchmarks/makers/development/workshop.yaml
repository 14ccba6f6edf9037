timezone: Europe/London
boards:
  bench: {model: esp32, link: serial}
rooms:
  workshop: [作業場]
  darkroom: [暗室]
devices:
  fume_extractor: {kind: relay, class: fan, pin: 13, room: workshop, aliases: [換気扇]}
  enclosure_fan: {kind: motor, class: fan, pin: 14, room: workshop, aliases: [庫内ファン]}
  soldering_iron: {kind: relay, pin: 16, max_on: 2h, room: workshop, aliases: [iron, はんだごて]}
  dust_collector: {kind: relay, pin: 17, room: workshop, aliases: [集塵機]}
  filament_dryer: {kind: relay, class: heater, pin: 18, room: workshop, aliases: [dryer, 乾燥機]}
  bench_lamp: {kind: led, driver: pwm, pin: 19, room: workshop, aliases: [手元ライト]}
  safelight: {kind: led, driver: neopixel, count: 8, pin: 21, room: darkroom, aliases: [セーフライト]}
  skylight: {kind: servo, class: cover, pin: 22, positions: {closed: 0, open: 90}, room: workshop, aliases: [天窓]}
  air_valve: {kind: relay, class: valve, pin: 23, room: workshop, aliases: [エアバルブ]}
  chime: {kind: buzzer, pin: 25, aliases: [チャイム]}
  enclosure: {kind: sensor, driver: dht22, pin: 26, room: workshop, aliases: [庫内]}
  kiln: {kind: sensor, driver: ds18b20, pin: 27, room: workshop, aliases: [窯]}
scenes:
  home_time: {aliases: [退室], run: [relay off soldering_iron, led off bench_lamp]}
