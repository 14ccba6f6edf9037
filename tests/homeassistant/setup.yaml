language: en
timezone: UTC
homeassistant: {discovery: true}
boards:
  desk: {model: esp32, link: serial}
groups:
  house: {homeassistant: true}
  adults: {}
devices:
  desk_lamp: {kind: led, driver: pwm, pin: 5, room: study}
  strip: {kind: led, driver: neopixel, pin: 18, count: 3, allow: [house]}
  居間 電気: {kind: relay, pin: 4}
  fan: {kind: motor, pin: 19}
  pump: {kind: relay, pin: 13, max_on: 10m}
  roses: {kind: relay, class: valve, pin: 14}
  window: {kind: servo, pin: 16, positions: {closed: 0, open: 90}}
  cabinet: {kind: relay, class: lock, pin: 17}
  door_lock: {kind: servo, pin: 21, positions: {locked: 0, unlocked: 90}, confirm: true}
  kiln: {kind: relay, pin: 22, allow: [adults]}
  heater: {kind: relay, pin: 23, thermostat: {sensor: water, target: 25}}
  water: {kind: sensor, driver: ds18b20, pin: 25, interval: 1s}
  soil: {kind: sensor, driver: adc, pin: 34, measure: moisture, unit: "%", interval: 0.2s}
  front_door: {kind: sensor, driver: digital, pin: 26}
