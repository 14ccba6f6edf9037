# A set-up with awkward names: numbered, coloured, shared, and words of the grammar.
timezone: UTC
boards:
  left_board: {model: esp32, link: mqtt}
  right_board: {model: esp32, link: mqtt}
rooms:
  garage: [ガレージ]
  office: [書斎]
  bedroom: [寝室]
devices:
  garage_light: {kind: led, board: left_board, pin: 5, room: garage}
  office_light: {kind: led, driver: pwm, board: right_board, pin: 5, room: office}
  red_led: {kind: led, board: left_board, pin: 18, room: office, aliases: [赤いLED]}
  green_led: {kind: led, board: left_board, pin: 19, room: office}
  lamp_1: {kind: led, driver: pwm, board: left_board, pin: 21, room: bedroom, aliases: [ライト1]}
  lamp_2: {kind: led, driver: pwm, board: left_board, pin: 22, room: bedroom, aliases: [ライト2]}
  left_pump: {kind: relay, board: left_board, pin: 23, room: garage}
  right_pump: {kind: relay, board: left_board, pin: 25, room: garage, on_phrases: [餌をやって]}
  switch: {kind: relay, board: left_board, pin: 27}
  computer: {kind: relay, board: right_board, pin: 27}
  roof_fan: {kind: motor, board: right_board, pin: 18, room: garage}
  desk_fan: {kind: relay, board: right_board, pin: 19, room: office}
  arm: {kind: servo, board: right_board, pin: 21, positions: {up: 170, half: 80, parked: 0}}
  blind: {kind: servo, board: right_board, pin: 22, positions: {開: 120, 閉: 20}, aliases: [ブラインド]}
  air: {kind: sensor, driver: dht22, board: right_board, pin: 23, room: office}
  probe: {kind: sensor, driver: ds18b20, board: right_board, pin: 25, room: garage}
  tank: {kind: sensor, driver: adc, board: right_board, pin: 34, measure: level}
scenes:
  closing_time: {aliases: [閉店], run: [led off lamp_1]}
  movie: {aliases: [映画], run: [led off lamp_2]}
