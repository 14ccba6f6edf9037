# A stream's lights, and a two-motor car that the viewers may drive from Discord.
language: en

boards:
  studio: {model: esp32, link: serial}
  car: {model: pico_w, link: mqtt}

groups:
  viewers: {roles: [100000000000000001]}
  moderators: {roles: [100000000000000002]}

discord:
  channels: [100000000000000010]
  allow: [viewers, moderators]

# Nobody can drive for more than three seconds on one message, and the board times that.
x-wheel: &wheel {kind: motor, driver: hbridge, board: car, max_on: 3s}

devices:
  backdrop: {kind: led, driver: neopixel, count: 60, board: studio, pin: 18, aliases: [背景ライト]}
  key_light: {kind: led, driver: pwm, board: studio, pin: 19, allow: [moderators], aliases: [キーライト]}
  on_air: {kind: led, board: studio, pin: 23, allow: [moderators], aliases: [on air sign, 配信中ランプ]}
  left_wheel: {<<: *wheel, pins: [2, 3], aliases: [左の車輪]}
  right_wheel: {<<: *wheel, pins: [4, 5], aliases: [右の車輪]}
  horn:
    kind: buzzer
    board: car
    pin: 8
    max_on: 5s
    tunes: {fanfare: "fanfare:d=8,o=5,b=160:c,e,g,4c6"}
    aliases: [クラクション]

scenes:
  go_live:
    aliases: [配信開始]
    run: [led set key_light 80 fade=2s, led on on_air, led effect backdrop breathe]
  sign_off:
    aliases: [配信終了]
    run: [led off on_air, led off key_light fade=5s, led off backdrop]
  raid: {aliases: [レイド], run: [led effect backdrop rainbow for=30s, buzzer play horn fanfare]}
  forward:
    aliases: [go forward, 前進]
    run: [motor on left_wheel 70 forward for=1s, motor on right_wheel 70 forward for=1s]
  back_up:
    aliases: [go back, 後退]
    run: [motor on left_wheel 70 reverse for=1s, motor on right_wheel 70 reverse for=1s]
  turn_left:
    aliases: [go left, 左折]
    run: [motor on left_wheel 60 reverse for=0.6s, motor on right_wheel 60 forward for=0.6s]
  turn_right:
    aliases: [go right, 右折]
    run: [motor on left_wheel 60 forward for=0.6s, motor on right_wheel 60 reverse for=0.6s]
