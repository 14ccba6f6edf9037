# エアコン、カーテン、お風呂のボタンを、日本語で動かします。
language: ja
timezone: Asia/Tokyo
location: {latitude: 35.68, longitude: 139.77}      # 日の入りの計算に使います
default_room: リビング

boards:
  living: {model: esp32, link: mqtt, i2c: {sda: 21, scl: 22}}
  kitchen: {model: pico_w, link: mqtt}

rooms:
  リビング: [居間, living room]
  台所: [キッチン, kitchen]

devices:
  エアコン:
    kind: ir
    board: living
    pin: 27
    receiver: 26
    room: リビング
    aliases: [aircon]
    codes:                    # 仮の信号です。ir learn で覚えさせたら、この3行は消してください
      冷房: nec 0x10 0x2f
      暖房: nec 0x10 0x2e
      off: nec 0x10 0x30
  カーテン:
    kind: stepper
    driver: uln2003
    board: living
    pins: [13, 14, 25, 33]
    travel: 8192              # 全閉から全開までのステップ数
    room: リビング
    aliases: [curtain]
  室温計:
    kind: sensor
    driver: sht3x
    board: living
    interval: 1m
    room: リビング
    aliases: [温湿度計, thermometer]
  お風呂ボタン:               # 給湯器の「ふろ自動」を押すサーボ
    kind: servo
    board: kitchen
    pin: 16
    positions: {離す: 20, 押す: 60}
    confirm: true             # 栓をしたか、確かめてから
    room: 台所
    aliases: [bath button]

scenes:
  おはよう: {aliases: [good morning], run: [stepper move カーテン 100]}
  おやすみ: {aliases: [good night], run: [stepper move カーテン 0, ir send エアコン off]}
  お風呂:
    aliases: [お風呂を沸かして, お風呂沸かして, run the bath]
    run: [servo move お風呂ボタン 押す for=1s]

schedules:
  朝: {at: "07:00", every: weekday, run: [scene run おはよう]}
  夕方: {at: sunset, run: [stepper move カーテン 0]}

rules:
  猛暑:
    when: 室温計.temperature > 31
    hold: 10m
    cooldown: 2h
    run: [ir send エアコン 冷房]
    tell: {text: 室温が31℃を超えたので、冷房の信号を送りました。}
