mqtt: {advertise: "127.0.0.1:1"}
boards:
  shed: {model: pico_w, link: mqtt}
devices:
  pump: {kind: relay, pin: 15, active_low: true, max_on: 10m}
  heater: {kind: relay, pin: 14, min_off: 1m}
