timezone: Europe/London
location: {latitude: 51.5, longitude: -0.1}
boards:
  yard: {model: esp32, link: serial}
rooms:
  coop: [hen house, 鶏小屋]
  barn: [納屋]
devices:
  pop_door: {kind: stepper, class: cover, driver: uln2003, pins: [13, 14, 25, 26], travel: 4096, room: coop, aliases: [hatch, 小屋の扉, 扉]}
  coop_light: {kind: led, driver: pwm, pin: 16, room: coop, aliases: [小屋の照明]}
  brooder_lamp: {kind: relay, class: heater, pin: 17, room: barn, aliases: [brooder, ひよこ電球]}
  feeder: {kind: relay, pin: 18, max_on: 2m, room: coop, aliases: [auger, 給餌器], on_phrases: [feed the hens, 餌やり]}
  drinker: {kind: relay, class: valve, pin: 19, room: coop, aliases: [water valve, 給水バルブ]}
  electric_fence: {kind: relay, pin: 23, aliases: [fence, 電気柵]}
  floodlight: {kind: relay, class: light, pin: 27, room: barn, aliases: [投光器]}
  barn_fan: {kind: relay, class: fan, pin: 32, room: barn, aliases: [納屋の扇風機, 扇風機]}
  incubator: {kind: sensor, driver: dht22, pin: 4, room: barn, aliases: [孵卵器]}
  gate: {kind: sensor, driver: digital, class: door, pin: 33, aliases: [門]}
