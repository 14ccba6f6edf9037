# A garden: six zones, watered one after another at sunrise unless the soil is wet.
language: en
timezone: America/Los_Angeles
location: {latitude: 38.58, longitude: -121.49}     # yours, for the sunrise

boards:
  shed:
    model: esp32
    link: mqtt
    i2c: {sda: 21, scl: 22}
    expanders: {bank: {chip: pcf8574, address: 0x20}}

x-zone: &zone {kind: relay, class: valve, active_low: true, max_on: 30m}

devices:
  # The supply has pressure for one zone at a time.
  lawn: {<<: *zone, pin: bank.0, interlock: [roses, tomatoes, herbs, hedge, pots], aliases: [芝生]}
  roses: {<<: *zone, pin: bank.1, interlock: [tomatoes, herbs, hedge, pots], aliases: [バラ]}
  tomatoes: {<<: *zone, pin: bank.2, interlock: [herbs, hedge, pots], aliases: [トマト]}
  herbs: {<<: *zone, pin: bank.3, interlock: [hedge, pots], aliases: [ハーブ]}
  hedge: {<<: *zone, pin: bank.4, interlock: [pots], aliases: [生け垣]}
  pots: {<<: *zone, pin: bank.5, aliases: [鉢植え]}
  soil:
    kind: sensor
    driver: adc
    pin: 34
    measure: moisture
    unit: "%"
    scale: [100, 0]           # a capacitive probe's voltage falls as the soil gets wetter
    interval: 1m
    aliases: [土の水分]

scenes:
  watering:
    aliases: [watering cycle, water the garden, 水やり]
    run:
      # Each wait is a little longer than its run, so that one valve shuts before the next opens.
      - relay on lawn for=15m
      - wait 15m10s
      - relay on roses for=8m
      - wait 8m10s
      - relay on tomatoes for=10m
      - wait 10m10s
      - relay on herbs for=4m
      - wait 4m10s
      - relay on hedge for=10m
      - wait 10m10s
      - relay on pots for=3m

schedules:
  morning: {at: sunrise, only_if: soil < 60, run: [scene run watering], tell: true}

rules:
  parched: {when: soil < 15, hold: 1h, tell: {text: The soil is very dry. Is the water on?}}
