timezone: Europe/London
location: {latitude: 51.5, longitude: -0.1}
boards:
  shed: {model: esp32, link: serial}
rooms:
  brewhouse: [仕込み場]
  cellar: [貯蔵庫]
devices:
  boil_element: {kind: relay, class: heater, pin: 13, room: brewhouse, max_on: 2h, aliases: [element, 煮沸ヒーター]}
  wort_pump: {kind: relay, class: pump, pin: 14, room: brewhouse, aliases: [麦汁ポンプ, ポンプ]}
  cooling_water: {kind: relay, class: valve, pin: 16, room: brewhouse, aliases: [chiller valve, 冷却水]}
  steam_hood: {kind: motor, class: fan, pin: 17, room: brewhouse, aliases: [hood, 排気ファン]}
  stirrer: {kind: motor, pin: 18, room: brewhouse, aliases: [stir plate, 撹拌機]}
  work_light: {kind: led, driver: pwm, pin: 19, room: brewhouse, aliases: [作業灯]}
  heat_belt: {kind: relay, class: heater, pin: 23, room: cellar, thermostat: {sensor: fermenter, target: 19, band: 0.5}, aliases: [belt, 保温ベルト]}
  keg_fridge: {kind: relay, pin: 25, room: cellar, on_boot: on, aliases: [kegerator, 冷蔵庫]}
  fermenter: {kind: sensor, driver: ds18b20, pin: 4, room: cellar, aliases: [発酵タンク]}
  drip_tray: {kind: sensor, driver: digital, class: leak, pin: 27, room: cellar, aliases: [受け皿]}
scenes:
  clean_up: {aliases: [片付け], run: [relay off boil_element, relay on wort_pump for=10m]}
