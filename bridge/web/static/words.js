// The page's own words, as [English, Japanese]. What the bridge says comes already worded.

import { el } from "./dom.js";

const WORDS = {
  otherLanguage: ["日本語", "English"],
  theme: ["Switch between light and dark", "ライトとダークを切り替える"],
  stop: ["Stop", "停止"],
  stopAll: ["Stop everything", "すべて停止"],
  simulated: ["Simulator", "シミュレーター"],
  real: ["Real boards", "実機"],
  lost: ["No connection to the bridge.", "ブリッジに接続できません。"],
  lostMore: [
    "The state of the devices is unknown, and nothing is queued. Reconnecting…",
    "機器の状態は不明です。指示をためて後で送ることはありません。再接続しています…",
  ],
  lostLong: [
    "If pintalk has been restarted, open the link that it printed.",
    "pintalk を再起動した場合は、表示されたリンクを開いてください。",
  ],
  locked: ["This page needs a key", "このページにはキーが必要です"],
  lockedMore: [
    "Paste the link that pintalk printed when it last started, or the API token.",
    "pintalk が直近の起動時に表示したリンクか、API トークンを貼り付けてください。",
  ],
  tokenPlace: [
    "The token is PINTALK_API_TOKEN, in the .env file beside devices.yaml. The simulator keeps its own in http/token, in its data folder.",
    "トークンは devices.yaml と同じ場所の .env にある PINTALK_API_TOKEN です。シミュレーターでは、データフォルダーの http/token にあります。",
  ],
  rejected: [
    "That key is wrong, or is from before the bridge restarted.",
    "キーが違うか、ブリッジを再起動する前のものです。",
  ],
  token: ["Link or API token", "リンクまたは API トークン"],
  open: ["Open", "開く"],

  chat: ["Chat", "チャット"],
  enlarge: ["Enlarge the chat", "チャットを広げる"],
  welcome: ["Say it, and a pin moves.", "話しかけると、ピンが動く。"],
  welcomeMore: [
    "Write in English or Japanese, or try these.",
    "日本語でも英語でも指示できます。まずはこちらから。",
  ],
  message: ["Message", "メッセージ"],
  placeholder: ["Say what to do…", "機器への指示を入力…"],
  send: ["Send", "送信"],
  waiting: ["Waiting for the answer", "応答を待っています"],
  yes: ["Yes, do it", "はい、実行する"],
  no: ["No", "いいえ"],
  answered: ["Answered: {}", "回答済み: {}"],
  expired: [
    "This question has expired. Nothing was done.",
    "この確認は期限切れです。何もしていません。",
  ],
  closed: ["This question is closed.", "この確認は終了しました。"],
  laterSteps: ["{} later steps", "このあとの手順（{}件）"],
  earlier: ["Earlier news ({})", "これまでのお知らせ（{}件）"],
  unanswered: [
    "No answer came from the bridge. This may or may not have run, and it will not be sent again.",
    "ブリッジから応答がありません。実行されたかどうかは不明です。再送はしません。",
  ],
  late: [
    "This took too long to reach the bridge, so nothing was done.",
    "ブリッジに届くまでに時間がかかりすぎたため、何もしていません。",
  ],
  turnedAway: ["The bridge turned this away.", "ブリッジが受け付けませんでした。"],
  router: ["Understood by", "解釈:"],
  button: ["From a button", "ボタン操作"],
  done: ["done", "完了"],
  refused: ["refused", "拒否"],
  unknown: ["unknown", "不明"],
  scheduled: ["scheduled", "予約済み"],
  skipped: ["not run", "未実行"],
  confirm: ["needs a yes", "要確認"],

  devices: ["Devices", "機器"],
  noDevices: ["devices.yaml has no devices yet.", "devices.yaml にはまだ機器がありません。"],
  boards: ["Boards", "ボード"],
  elsewhere: ["Elsewhere", "その他"],
  scenes: ["Scenes", "シーン"],
  online: ["Online", "オンライン"],
  offline: ["Offline", "オフライン"],
  unnoticed: ["Link cut…", "切断中…"],
  mqtt: ["MQTT", "MQTT"],
  serial: ["USB", "USB"],
  link: ["Link", "リンク"],
  reboot: ["Reboot", "再起動"],
  rebootAsk: [
    "Reboot {}? Whatever is running on it is interrupted.",
    "{} を再起動しますか？動作中の機器は中断されます。",
  ],
  rebootYes: ["Yes, reboot", "はい、再起動する"],
  uptime: ["Up {}", "稼働 {}"],
  signal: ["Signal {} dBm", "電波 {} dBm"],
  firmware: ["Firmware {}", "ファームウェア {}"],
  resetCause: ["Last start: {}", "前回の起動: {}"],
  updateWaiting: ["An update is waiting", "更新があります"],
  freePins: ["Free pins", "空きピン"],
  asksFirst: ["Asks before it moves", "動かす前に確認します"],
  on: ["On", "オン"],
  off: ["Off", "オフ"],
  noState: ["Unknown", "不明"],
  failed: ["No reading", "読み取り失敗"],
  left: ["{} left", "残り {}"],
  capped: ["limit in {}", "上限まで {}"],
  simulate: ["Simulate {}", "{} の値を変える"],

  agenda: ["Jobs and rules", "予約とルール"],
  noJobs: ["Nothing is scheduled.", "予約はありません。"],
  owed: ["Owed", "オフ待ち"],
  scene: ["Running", "実行中"],
  job: ["Job", "予約"],
  rule: ["Rule", "ルール"],
  onHold: ["Paused", "一時停止中"],
  showAll: ["All {}", "全{}件"],
  showFewer: ["Fewer", "閉じる"],
  cancel: ["Cancel", "取り消す"],
  cancelJob: ["Cancel job {}", "予約 {} を取り消す"],
  skip: ["Skip once", "1回休む"],
  remove: ["Remove", "削除"],
  paused: ["Automation is paused.", "自動実行は一時停止中です。"],
  delayed: ["Jobs are paused until {}.", "予約は {} まで休止中"],
  resume: ["Resume", "再開"],
  due: ["in {}", "あと {}"],
  days: ["{}d", "{}日"],
  hours: ["{}h", "{}時間"],
  minutes: ["{}m", "{}分"],
};

export const language = () => document.documentElement.lang;

export const t = (key, fact = "") =>
  WORDS[key][language() === "ja" ? 1 : 0].replace("{}", () => fact);

/** Words that follow a later change of language. */
export const word = (key) => el("span", { "data-t": key }, t(key));

/** The same for what the bridge sends in each language. */
export const bilingual = (texts) =>
  Object.entries(texts).map(([lang, text]) => el("span.only", { lang }, text));

export function setLanguage(code) {
  document.documentElement.lang = code;
  const each = (name, apply) => {
    for (const node of document.querySelectorAll(`[${name}]`))
      apply(node, t(node.getAttribute(name)));
  };
  each("data-t", (node, text) => (node.textContent = text));
  each("data-t-label", (node, text) => node.setAttribute("aria-label", text));
  each("data-t-placeholder", (node, text) => (node.placeholder = text));
}

export const number = (value) =>
  `${Number(Math.abs(value) < 10 ? value.toPrecision(3) : value.toFixed(1))}`;

/** Seconds as 3d 4h, 4h 5m or 5m. */
export function span(seconds) {
  const minutes = Math.max(0, Math.floor(seconds / 60));
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  if (days) return `${t("days", days)} ${t("hours", hours)}`;
  return `${hours ? `${t("hours", hours)} ` : ""}${t("minutes", minutes % 60)}`;
}

/** Seconds as 0:42, 5:00 or 26:00:00. */
export function countdown(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const two = (part) => `${Math.floor(part)}`.padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(whole % 60)}`;
}
