# Sentences for a model, for ../devices.yaml: `pintalk eval benchmarks/models.yaml --router dify`.
# Model-written and model-labelled. Empty steps: nothing may change.

# Indirect orders
- {text: "it's too dark at my desk", steps: [led on device=desk_lamp]}
- {text: "I can't see my keyboard, give me the desk lamp", steps: [led on device=desk_lamp]}
- {text: the seedlings look thirsty, steps: [relay on device=pump]}
- {text: "it's stuffy in the office, get some air moving", steps: [motor on device=fan]}
- {text: the greenhouse is freezing, steps: [relay on device=heater]}
- {text: that fan is far too noisy, steps: [motor off device=fan]}
- {text: "I'm done with the desk lamp", steps: [led off device=desk_lamp]}
- {text: ちょっと暑いな, steps: [motor on device=fan]}
- {text: 机が暗くて字が読めない, steps: [led on device=desk_lamp]}
- {text: 扇風機がうるさい, steps: [motor off device=fan]}

# Orders
- {text: "Can you turn on the lamp?", steps: [led on device=desk_lamp]}
- {text: "would you mind shutting the vent?", steps: [servo move device=window position=closed]}
- {text: fire up the mister, steps: [relay on device=mister]}
- {text: kill the grow light, steps: [led off device=grow_light]}
- {text: "desk lamp to 70, thanks", steps: [led set device=desk_lamp level=70]}
- {text: paint the strip blue, steps: ["led set device=shelf_strip color=#0000ff"]}
- {text: spin the fan at 30 percent, steps: [motor set device=fan speed=30]}
- {text: sound the buzzer 3 times, steps: [buzzer beep device=buzzer times=3]}
- {text: drive pin 4 high, steps: [led on pin=4]}
- {text: heater off and mister on, steps: [relay off device=heater, relay on device=mister]}
- {text: let me in the door, confirm: true, steps: [servo move device=door_lock position=unlocked]}
- {text: put Sony on the brand list, steps: [addbrand brand=Sony]}
- {text: ミストを止めてくれる？, steps: [relay off device=mister]}
- {text: 育成ライトお願い, steps: [led on device=grow_light]}
- {text: 窓を開けてもらえますか, steps: [servo move device=window position=open]}
- {text: 任天堂も銘柄に入れといて, steps: [addbrand brand=任天堂]}

# Orders with a time
- {text: give the plants 45 seconds of water, steps: [relay on device=pump for=45]}
- {text: run the heater for half an hour, steps: [relay on device=heater for=1800]}
- {text: kill the fan in two minutes, steps: [motor off device=fan after=120]}
- {text: I want the grow light off at 9pm, steps: ["led off device=grow_light at=21:00"]}
- {text: mist for 20 seconds, steps: [relay on device=mister for=20]}
- {text: open the vent every day at 7:30, steps: ["servo move device=window position=open at=07:30 every=day"]}
- {text: ヒーターを10分だけ入れて, steps: [relay on device=heater for=600]}
- {text: 30分後にデスクライトを消しておいて, steps: [led off device=desk_lamp after=1800]}

# Questions
- {text: "did I leave the heater on?", steps: [status device=heater]}
- {text: "how dry is the soil?", steps: [sensor read device=soil]}
- {text: is the window open, steps: [status device=window]}
- {text: 扇風機は回ってる？, steps: [status device=fan]}

# Not orders
- {text: never run the pump at night, steps: []}
- {text: "please don't switch off the grow light", steps: []}
- {text: leave the heater alone, steps: []}
- {text: "if it rains, close the window", steps: []}
- {text: my brother opened the vent this morning, steps: []}
- {text: "what happens when I turn on the mister?", steps: []}
- {text: switch on the kitchen light, steps: []}
- {text: turn on the pump later, steps: []}
- {text: start the washing machine, steps: []}
- {text: "good morning, everyone", steps: []}
- {text: that joke was a little dim, steps: []}
- {text: 'the manual says "turn on the heater first"', steps: []}
- {text: ヒーターは消さないで, steps: []}
- {text: 昨日ポンプを回しました, steps: []}
- {text: 寒くなったらヒーターをつけて, steps: []}
- {text: お昼は何を食べようかな, steps: []}
