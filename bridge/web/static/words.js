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
  locked: ["This page needs a key", "このページにはキーが必要です"],
  lockedMore: [
    "Open the link that pintalk printed when it last started, or enter the API token.",
    "pintalk が直近の起動時に表示したリンクを開くか、API トークンを入力してください。",
  ],
  rejected: [
    "That key is wrong, or is from before the bridge restarted.",
    "キーが違うか、ブリッジを再起動する前のものです。",
  ],
  token: ["API token", "API トークン"],
  open: ["Open", "開く"],

  chat: ["Chat", "チャット"],
  enlarge: ["Enlarge the chat", "チャットを広げる"],
  welcome: ["Say it, and a pin moves.", "話しかけると、ピンが動く。"],
  welcomeMore: [
    "Write in English or Japanese, or try these.",
    "日本語でも英語でも指示できます。まずはこちらから。",
  ],
  message: ["Message", "メッセージ"],
  placeholder: ["Tell your devices what to do…", "機器への指示を入力…"],
  send: ["Send", "送信"],
  waiting: ["Waiting for the answer", "応答を待っています"],
  yes: ["Yes, do it", "はい、実行する"],
  no: ["No", "いいえ"],
  cancel: ["Cancel", "取り消す"],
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
  noBoards: ["devices.yaml has no boards yet.", "devices.yaml にはまだボードがありません。"],
  online: ["Online", "オンライン"],
  offline: ["Offline", "オフライン"],
  unnoticed: ["Link cut…", "切断中…"],
  mqtt: ["MQTT", "MQTT"],
  serial: ["USB", "USB"],
  link: ["Link", "リンク"],
  reboot: ["Reboot", "再起動"],
  freePins: ["Free pins", "空きピン"],
  asksFirst: ["Asks before it moves", "動かす前に確認します"],
  on: ["On", "オン"],
  off: ["Off", "オフ"],
  noState: ["Unknown", "不明"],
  noAngle: ["Angle unknown", "角度は不明"],
  failed: ["No reading", "読み取り失敗"],
  left: ["{} left", "残り {}"],
  capped: ["limit in {}", "上限まで {}"],
  simulate: ["Simulate {}", "{} の値を変える"],

  jobs: ["Jobs", "予約"],
  noJobs: ["Nothing is scheduled.", "予約はありません。"],
  paused: [
    "Rules and repeating jobs are paused by a stop.",
    "停止により、ルールと繰り返しの予約は一時停止中です。",
  ],
  resume: ["Resume", "再開"],
  due: ["in {}", "あと {}"],
};

// Names from devices.yaml. Any other stays as its owner wrote it.
const TERMS = new Map(
  Object.entries({
    temperature: "温度",
    humidity: "湿度",
    moisture: "水分",
    distance: "距離",
    value: "値",
    state: "状態",
    open: "開",
    closed: "閉",
    locked: "施錠",
    unlocked: "解錠",
  }),
);

export const language = () => document.documentElement.lang;

export const t = (key, fact = "") =>
  WORDS[key][language() === "ja" ? 1 : 0].replace("{}", () => fact);

export const term = (name) => (language() === "ja" && TERMS.get(name)) || name;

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

export const number = (value) => `${Number(value.toFixed(Math.abs(value) < 10 ? 2 : 1))}`;

/** Seconds as 0:42, 5:00 or 26:00:00. */
export function countdown(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const two = (part) => `${Math.floor(part)}`.padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(whole % 60)}`;
}
