# Model-written and model-labelled, for the example devices.yaml.

# Verb forms, spellings and courtesy
- {text: 扇風機をつけて, steps: [motor on device=fan]}
- {text: 扇風機を点けてください, steps: [motor on device=fan]}
- {text: 扇風機つけといて, steps: [motor on device=fan]}
- {text: 扇風機を回してくれる？, steps: [motor on device=fan]}
- {text: 扇風機をかけて, steps: [motor on device=fan]}
- {text: 扇風機オン, steps: [motor on device=fan]}
- {text: 扇風機をオンにする, steps: [motor on device=fan]}
- {text: 扇風機の電源を入れて, steps: [motor on device=fan]}
- {text: ねえアレクサ、扇風機つけてくれない？, steps: [motor on device=fan]}
- {text: 扇風機をつけてもらえますか, steps: [motor on device=fan]}
- {text: 扇風機を起動してほしいんだけど, steps: [motor on device=fan]}
- {text: 暑いので扇風機をつけて, steps: [motor on device=fan]}
- {text: ファンをつけて, steps: [motor on device=fan]}
- {text: ﾌｧﾝをつけて, steps: [motor on device=fan]}
- {text: 「扇風機」をつけて, steps: [motor on device=fan]}
- {text: fanをオンにして, steps: [motor on device=fan]}
- {text: 扇風機をオンでお願いします, steps: [motor on device=fan]}
- {text: 扇風機、つけて。, steps: [motor on device=fan]}
- {text: ポンプを止めて, steps: [relay off device=pump]}
- {text: ポンプを切ってください🙏, steps: [relay off device=pump]}
- {text: ポンプ停止, steps: [relay off device=pump]}
- {text: ぽんぷをとめて, steps: [relay off device=pump]}
- {text: ポンプを止めろ, steps: [relay off device=pump]}
- {text: ちょっとポンプ止めて, steps: [relay off device=pump]}
- {text: 水やりを止めて, steps: [relay off device=pump]}
- {text: 水やりやめて, steps: [relay off device=pump]}
- {text: ポンプをきって, steps: [relay off device=pump]}
- {text: 水やりして, steps: [relay on device=pump]}
- {text: 水やりお願い, steps: [relay on device=pump]}
- {text: 水やりを始めて, steps: [relay on device=pump]}
- {text: デスクライトを点灯して, steps: [led on device=desk_lamp]}
- {text: 机の電気をつけて, steps: [led on device=desk_lamp]}
- {text: turn on デスクライト, steps: [led on device=desk_lamp]}
- {text: desk lampをつけて, steps: [led on device=desk_lamp]}
- {text: ヒータを消して, steps: [relay off device=heater]}
- {text: 暖房をオフにしてね, steps: [relay off device=heater]}
- {text: 扇風機がうるさいから止めて, steps: [motor off device=fan]}
- {text: デスクライトを切り替えて, steps: [led toggle device=desk_lamp]}
- {text: ピン4をオンにして, steps: [led on pin=4 board=desk]}
- {text: 4番ピンをつけて, steps: [led on pin=4 board=desk]}
- {text: GP14をオフ, steps: [relay off device=heater]}

# By reading
- {text: せんぷうきをつけて, steps: [motor on device=fan]}
- {text: 旋風機をつけて, steps: [motor on device=fan]}
- {text: いくせいライトをつけて, steps: [led on device=grow_light]}
- {text: 音質の電気をつけて, steps: [led on device=grow_light]}
- {text: まどをあけて, steps: [servo move device=window position=open]}

# Levels, colours, angles and counts
- {text: デスクライトを四十パーセントにして, steps: [led set device=desk_lamp level=40]}
- {text: デスクライトの明るさを４０％に, steps: [led set device=desk_lamp level=40]}
- {text: デスクライトを4割にして, steps: [led set device=desk_lamp level=40]}
- {text: "デスクライトを40%の明るさにして", steps: [led set device=desk_lamp level=40]}
- {text: デスクライトの明るさを半分にして, steps: [led set device=desk_lamp level=50]}
- {text: デスクライトを最大の明るさにして, steps: [led set device=desk_lamp level=100]}
- {text: デスクライトをめいっぱい明るくして, steps: [led set device=desk_lamp level=100]}
- {text: デスクライトをもう少し暗くして, steps: [led dim device=desk_lamp]}
- {text: デスクライトの明るさを下げて, steps: [led dim device=desk_lamp]}
- {text: デスクライトを弱めて, steps: [led dim device=desk_lamp]}
- {text: デスクライトをもっと明るく, steps: [led brighten device=desk_lamp]}
- {text: "デスクライトを10%明るくして", steps: [led brighten device=desk_lamp by=10]}
- {text: 棚のライトを赤くして, steps: ["led set device=shelf_strip color=#ff0000"]}
- {text: 棚のライトの色を赤色に変えて, steps: ["led set device=shelf_strip color=#ff0000"]}
- {text: 棚のライトを青から赤に変更して, steps: ["led set device=shelf_strip color=#ff0000"]}
- {text: 赤いライトにして, steps: ["led set device=shelf_strip color=#ff0000"]}
- {text: 棚のライトを水色にして, steps: ["led set device=shelf_strip color=#add8e6"]}
- {text: 扇風機を強にして, steps: [motor set device=fan speed=100]}
- {text: 扇風機の速度を半分にして, steps: [motor set device=fan speed=50]}
- {text: "扇風機を50%で回して", steps: [motor on device=fan speed=50]}
- {text: 窓を45度にして, steps: [servo move device=window angle=45]}
- {text: 窓を半分開けて, steps: [servo move device=window angle=45]}
- {text: 窓を全開にして, steps: [servo move device=window position=open]}
- {text: 窓を空けて, steps: [servo move device=window position=open]}
- {text: 窓を閉じてください, steps: [servo move device=window position=closed]}
- {text: 窓を締めて, steps: [servo move device=window position=closed]}
- {text: 鍵をかけて, confirm: true, steps: [servo move device=door_lock position=locked]}
- {text: ドアをロックして, confirm: true, steps: [servo move device=door_lock position=locked]}
- {text: ドアを施錠して, confirm: true, steps: [servo move device=door_lock position=locked]}
- {text: 鍵を開けて, confirm: true, steps: [servo move device=door_lock position=unlocked]}
- {text: ドアのロックを解除して, confirm: true, steps: [servo move device=door_lock position=unlocked]}
- {text: ブザーを三回鳴らして, steps: [buzzer beep device=buzzer times=3]}
- {text: デスクライトを5回点滅させて, steps: [led blink device=desk_lamp times=5]}

# Groups and several orders
- {text: 電気を全部消して, steps: [led off device=desk_lamp, led off device=shelf_strip, led off device=grow_light]}
- {text: すべての照明をオフにして, steps: [led off device=desk_lamp, led off device=shelf_strip, led off device=grow_light]}
- {text: 家中の電気を消して, steps: [led off device=desk_lamp, led off device=shelf_strip, led off device=grow_light]}
- {text: 書斎の電気を消して, steps: [led off device=desk_lamp, led off device=shelf_strip]}
- {text: 育成ライト以外のライトを全部消して, steps: [led off device=desk_lamp, led off device=shelf_strip]}
- {text: 書斎を消灯して, steps: [led off device=desk_lamp, led off device=shelf_strip]}
- {text: ポンプとヒーターをつけて, steps: [relay on device=pump, relay on device=heater]}
- {text: ポンプ、ヒーターをつけて, steps: [relay on device=pump, relay on device=heater]}
- {text: ポンプもヒーターもつけて, steps: [relay on device=pump, relay on device=heater]}
- {text: ヒーターを消してミストをつけて, steps: [relay off device=heater, relay on device=mister]}
- {text: ヒーターを消してからミストをつけて, steps: [relay off device=heater, relay on device=mister]}
- {text: ヒーターを消し、ミストをつけて, steps: [relay off device=heater, relay on device=mister]}
- {text: ヒーターを消して。そしてミストをつけて。, steps: [relay off device=heater, relay on device=mister]}
- {text: "棚のライトは赤に、扇風機は50%にして", steps: ["led set device=shelf_strip color=#ff0000", motor set device=fan speed=50]}
- {text: デスクライトをつけて明るくして, steps: [led on device=desk_lamp, led brighten device=desk_lamp]}

# For, in, at and every
- {text: 5分だけ水やりして, steps: [relay on device=pump for=300]}
- {text: ポンプを五分間動かして, steps: [relay on device=pump for=300]}
- {text: 300秒ポンプをつけて, steps: [relay on device=pump for=300]}
- {text: 1分後に20秒水やりして, steps: [relay on device=pump for=20 after=60]}
- {text: 扇風機を1時間半回して, steps: [motor on device=fan for=5400]}
- {text: 扇風機を一時間三十分つけて, steps: [motor on device=fan for=5400]}
- {text: あと5分で扇風機を止めて, steps: [motor off device=fan after=300]}
- {text: 5分たったら扇風機を止めて, steps: [motor off device=fan after=300]}
- {text: 扇風機を５分後に止めて, steps: [motor off device=fan after=300]}
- {text: 5分で扇風機を止めて, steps: [motor off device=fan after=300]}
- {text: 毎朝6時に育成ライトをつけて, steps: ["led on device=grow_light at=06:00 every=day"]}
- {text: 毎日、午前6時に育成ライトをつけて, steps: ["led on device=grow_light at=06:00 every=day"]}
- {text: 18時半に育成ライトを消して, steps: ["led off device=grow_light at=18:30"]}
- {text: 午後六時三十分に育成ライトを消して, steps: ["led off device=grow_light at=18:30"]}
- {text: 夕方6時半に育成ライトを消して, steps: ["led off device=grow_light at=18:30"]}
- {text: "18:30に育成ライトを消して", steps: ["led off device=grow_light at=18:30"]}
- {text: 夜12時にデスクライトを消して, steps: ["led off device=desk_lamp at=00:00"]}
- {text: 平日の朝7時にヒーターをつけて, steps: ["relay on device=heater at=07:00 every=weekday"]}
- {text: 毎週月曜日の午前8時に水やりして, steps: ["relay on device=pump at=08:00 every=mon"]}
- {text: 窓を閉めて5分後に扇風機を止めて, steps: [servo move device=window position=closed, motor off device=fan after=300]}

# Orders that wait for a yes
- {text: 5分後に扇風機を止めて窓を閉めて, confirm: true, steps: [motor off device=fan after=300, servo move device=window position=closed after=300]}
- {text: 窓を開けたい, confirm: true, steps: [servo move device=window position=open]}
- {text: 窓を開けよう, confirm: true, steps: [servo move device=window position=open]}
- {text: 窓を開ける, confirm: true, steps: [servo move device=window position=open]}
- {text: 止めて, confirm: true, steps: [stop]}
- {text: ストップ, steps: [stop]}

# Questions
- {text: 温度を教えて, steps: [sensor read device=climate measure=temperature]}
- {text: 今何度？, steps: [sensor read device=climate measure=temperature]}
- {text: 今の温度は？, steps: [sensor read device=climate measure=temperature]}
- {text: 温度を確認して, steps: [sensor read device=climate measure=temperature]}
- {text: 湿度は何パーセント？, steps: [sensor read device=climate measure=humidity]}
- {text: 土の水分はどのくらい？, steps: [sensor read device=soil]}
- {text: 窓は開いてる？, steps: [status device=window]}
- {text: 窓の状態は, steps: [status device=window]}
- {text: 窓閉めた？, steps: [status device=window]}
- {text: 窓は閉まっていますか, steps: [status device=window]}
- {text: ポンプはオンですか, steps: [status device=pump]}
- {text: ポンプ動いてる。, steps: [status device=pump]}
- {text: 温度のグラフを見せて, steps: [history device=climate measure=temperature]}
- {text: 過去12時間の湿度をグラフにして, steps: [history device=climate measure=humidity since=43200]}

# Stops, jobs, help and brands
- {text: 全部止めて, steps: [stop]}
- {text: 緊急停止, steps: [stop]}
- {text: すべて停止してください, steps: [stop]}
- {text: ジョブ3をキャンセルして, steps: [cancel job=3]}
- {text: 3番のジョブを取り消して, steps: [cancel job=3]}
- {text: 予約の一覧を見せて, steps: [jobs]}
- {text: ルールを再開して, steps: [resume]}
- {text: 使い方を教えて, steps: [help]}
- {text: ソニーを銘柄に追加して, steps: [addbrand brand=ソニー]}
- {text: 銘柄にソニーを登録してください, steps: [addbrand brand=ソニー]}
- {text: ソニーを銘柄として追加してくれる？, steps: [addbrand brand=ソニー]}
- {text: はごろもフーズを銘柄に追加して, steps: [addbrand brand=はごろもフーズ]}
- {text: 「はごろもフーズ」を銘柄に追加, steps: [addbrand brand=はごろもフーズ]}
- {text: 味の素を銘柄に登録して, steps: [addbrand brand=味の素]}
- {text: 三菱UFJを銘柄に追加して、別名はMUFG, steps: [addbrand brand=三菱UFJ alias=MUFG]}
- {text: 電電をNTTの別名として登録して, steps: [addalias brand=NTT alias=電電]}
- {text: ＮＴＴに別名電電を追加して, steps: [addalias brand=NTT alias=電電]}
- {text: 銘柄からソニーを消して, confirm: true, steps: [delbrand brand=ソニー]}
- {text: 別名の電電を削除して, steps: [delalias alias=電電]}
- {text: NTTの別名を教えて, steps: [findbrand name=NTT]}
- {text: 銘柄NTTを検索して, steps: [findbrand name=NTT]}
- {text: 銘柄の一覧を見せて, steps: [listbrands]}
- {text: 銘柄一覧, steps: [listbrands]}

# A remark before the order
- {text: 目が痛いからデスクライトを暗くして, steps: [led dim device=desk_lamp]}
- {text: もう寝ますヒーターを消してください, steps: [relay off device=heater]}
- {text: 扇風機はもういらないから止めて, steps: [motor off device=fan]}
- {text: 土が乾いてるから5分水やりして, steps: [relay on device=pump for=300]}
- {text: 換気したいから窓開けて, steps: [servo move device=window position=open]}
- {text: 温室が暗いから電気つけて, steps: [led on device=grow_light]}

# Paraphrases
- {text: デスクライトの明るさを増加させて, steps: [led brighten device=desk_lamp]}
- {text: デスクライトを暗くできますか, steps: [led dim device=desk_lamp]}
- {text: ポンプをオンにできますか, confirm: true, steps: [relay on device=pump]}
- {text: 棚のライトを濃い青にして, steps: ["led set device=shelf_strip color=#0000ff"]}
- {text: ヒーターを消して頂けると幸いです, steps: [relay off device=heater]}
