// The conversation: what is typed or pressed, what comes back, and news in between.

import { bridge, randomId, timeText } from "./bridge.js";
import { settle } from "./clicks.js";
import { byId, el, redraw, remembered } from "./dom.js";
import { failureCard, pendingCard, replyCard } from "./reply.js";
import { bilingual, language, t } from "./words.js";

const MAX_ENTRIES = 100;
const LOOK_EVERY_MS = 1000;

const log = byId("log");
const input = byId("text");

/**
 * Plain data, so that it outlasts a reload. An entry is a `notice`, or an exchange: its `label`,
 * its request's `id`, in time its `answer` or `failure`, and how its question was `closed`.
 */
let chat = { entries: [], earlier: [], instance: null, lastNotice: 0 };
const nodes = new WeakMap();
let setup = null;
let recalled = 0;
let following = true;

const typedTexts = () => chat.entries.filter((entry) => entry.typed).map((entry) => entry.label);
const openQuestions = () => chat.entries.filter((entry) => entry.answer?.question && !entry.closed);
const save = () => remembered("sessionStorage", "chat", JSON.stringify(chat));

/** A button's command. */
export const command = (label, step) => exchange({ label }, "commands", step);

export function restoreChat() {
  chat = JSON.parse(remembered("sessionStorage", "chat") ?? "null") ?? chat;
  recalled = typedTexts().length;
  for (const entry of chat.entries) {
    draw(entry);
    if (entry.id && !entry.answer && !entry.failure) receive(entry, bridge.replyTo(entry.id));
  }
  drawWelcome();
  checkQuestions();
}

export function drawWelcome() {
  const offer = (text) => () => {
    setText(text);
    // With real boards, a stray tap must not start a pump.
    if (setup.simulated) byId("composer").requestSubmit();
    else input.focus();
  };
  const texts = setup?.examples[language()] ?? [];
  const button = (text) => el("button", { click: offer(text), "data-key": text }, text);
  redraw(byId("examples"), texts.map(button));
  const summary = el("summary", { "data-key": "earlier" }, t("earlier", chat.earlier.length));
  const news = chat.earlier.map(noticeLine);
  redraw(byId("earlier"), news.length > 0 && el("details", {}, summary, news));
}

/** Show the end of the log, but never at the cost of an open question's or new reply's sentence. */
export function reveal() {
  const latest = chat.entries.findLast((entry) => entry.id);
  const asking = openQuestions().includes(latest);
  const [first, last] = [nodes.get(latest ?? {}) ?? byId("welcome"), log.lastElementChild];
  // On a phone the chat is as tall as the latest exchange needs.
  const need = last.offsetTop + last.offsetHeight - first.offsetTop;
  byId("chat").style.setProperty("--need", `${need}px`);
  byId("chat").classList.toggle("asking", asking);
  const held = asking || first === last;
  const top = (latest ? first.lastElementChild : first).offsetTop - 6;
  if (following) log.scrollTop = held ? top : log.scrollHeight;
}

function exchange(entry, path, body) {
  entry.id = randomId();
  following = true;
  add(entry);
  return receive(entry, bridge.post(path, body, entry.id));
}

async function receive(entry, reply) {
  try {
    entry.answer = await reply;
    entry.expires = Date.now() + 1000 * entry.answer.way.expires_in;
  } catch ({ status, message }) {
    entry.failure = { status, message };
    if (!status) {
      // The lost reply may have been a question.
      bridge.startAfresh();
      for (const asked of openQuestions()) close(asked, { why: "closed" });
    }
  }
  following = true;
  draw(entry);
  save();
  if (entry.answer) dispatchEvent(new CustomEvent("replied", { detail: entry }));
  checkQuestions();
}

function respond(entry, label, answer) {
  close(entry, { why: "answered", label });
  if (matchMedia("(pointer: fine)").matches) input.focus();
  exchange({ label }, "answers", { question: entry.answer.question, answer });
}

function close(entry, closed) {
  entry.closed ??= closed;
  draw(entry);
  save();
}

/** A question may be answered in words, voided by anyone's stop, or run out of time. */
async function checkQuestions() {
  for (const entry of openQuestions()) {
    const late = Date.now() > entry.expires - LOOK_EVERY_MS;
    const asked = bridge.get(`questions/${entry.answer.question}`);
    const { open } = await asked.catch(() => ({ open: !late }));
    if (!open && !entry.closed) close(entry, { why: late ? "expired" : "closed" });
  }
}

function add(entry) {
  chat.entries.push(entry);
  if (chat.entries.length > MAX_ENTRIES) nodes.get(chat.entries.shift()).remove();
  draw(entry);
  save();
}

function draw(entry) {
  if (!chat.entries.includes(entry)) return;
  if (!nodes.has(entry)) nodes.set(entry, log.appendChild(el(entry.id ? "div.exchange" : "div")));
  const node = nodes.get(entry);
  if (entry.notice) redraw(node, noticeLine(entry.notice));
  else redraw(node, el("p.said", {}, entry.label), card(entry));
  // Every button in the log has just moved, and this entry's are new.
  for (const buttons of log.querySelectorAll(".choices")) settle(buttons);
  reveal();
}

function card(entry) {
  if (entry.failure) return failureCard(entry.failure);
  if (!entry.answer) return pendingCard();
  return replyCard(entry.answer, entry.closed, {
    respond: (label, answer) => respond(entry, label, answer),
    cancel: command,
  });
}

const noticeLine = ({ time, text }) =>
  el("p.notice", {}, el("time", {}, timeText(time)), el("span", {}, bilingual(text)));

function showNotice(notice) {
  if (notice.id <= chat.lastNotice) return;
  chat.lastNotice = notice.id;
  add({ notice });
}

function setText(text) {
  input.value = text;
  input.rows = Math.min(text.split("\n").length, 4);
}

/** A reply keeps its Cancel only while its job waits. After a restart, the number may be another's. */
function dropCancels({ agenda, instance = chat.instance }) {
  const waits = (job) => agenda.some(({ kind, id }) => kind !== "rule" && id === job);
  for (const entry of chat.entries) {
    const jobs = entry.closed ? [] : (entry.answer?.way.jobs ?? []);
    if (jobs.length > 0 && !(instance === chat.instance && jobs.some(waits)))
      close(entry, { why: "closed" });
  }
}

bridge.on("jobs", dropCancels);
bridge.on("notice", showNotice);
bridge.on("snapshot", (snapshot) => {
  setup = snapshot;
  dropCancels(snapshot);
  if (chat.instance === null) {
    // A newcomer sees the welcome, with what happened before they came folded away.
    Object.assign(chat, {
      earlier: snapshot.notices,
      lastNotice: snapshot.notices.at(-1)?.id ?? 0,
    });
  } else if (chat.instance !== snapshot.instance) chat.lastNotice = 0;
  chat.instance = snapshot.instance;
  drawWelcome();
  snapshot.notices.forEach(showNotice);
  save();
});
setInterval(checkQuestions, LOOK_EVERY_MS);

// Whatever the state of the link, and however many wait: only the bridge knows what is a stop.
byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  // Still over a message's limit, but within a request's, so that a stop at its head is heard.
  const text = input.value.trim().slice(0, 8000).toWellFormed();
  if (!text) return;
  setText("");
  exchange({ label: text, typed: true }, "messages", { text });
  recalled = typedTexts().length;
});

input.addEventListener("input", () => (input.rows = Math.min(input.value.split("\n").length, 4)));
input.addEventListener("keydown", (event) => {
  // Safari ends the composition before it reports the key that ended it, and tells only by 229.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    if (!composing) byId("composer").requestSubmit();
  }
  const [move, said] = [{ ArrowUp: -1, ArrowDown: 1 }[event.key], typedTexts()];
  if (move && !composing && (!input.value || input.value === said[recalled])) {
    event.preventDefault();
    recalled = Math.min(Math.max(recalled + move, 0), said.length);
    setText(said[recalled] ?? "");
  }
});

// Someone who has scrolled back to read is not pulled away by news.
for (const gesture of ["wheel", "touchmove", "keydown", "pointerdown"])
  log.addEventListener(gesture, () => (following = false), { passive: true });
log.addEventListener("scroll", () => {
  if (log.scrollHeight - log.scrollTop - log.clientHeight < 8) following = true;
});
new ResizeObserver(() => requestAnimationFrame(reveal)).observe(byId("composer"));
addEventListener("resize", reveal);

byId("grip").addEventListener("click", ({ currentTarget: grip }) => {
  grip.setAttribute("aria-expanded", byId("chat").classList.toggle("tall"));
  following = true;
  reveal();
});
