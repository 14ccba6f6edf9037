// The conversation: what is typed, what comes back, and news in between.

import { showSteps } from "./boards.js";
import { bridge, timeText } from "./bridge.js";
import { byId, el } from "./dom.js";
import { examples } from "./examples.js";
import { failureCard, replyCard } from "./reply.js";
import { bilingual, t } from "./words.js";

const MAX_ENTRIES = 200;
const MAX_WAITING = 3; // of a browser's six connections to a host, one must stay free for a stop

const log = byId("log");
const input = byId("text");
const said = [];
let recalled = 0;
let waiting = 0;
let ready = false;
let setup = null;
let lastNotice = 0;

export function setReady(now) {
  ready = now;
  byId("send").disabled = !ready || waiting >= MAX_WAITING;
}

/** A button's command. Only a stop is tried while the bridge seems lost. */
export function command(label, name, args = {}) {
  if (ready || name === "stop") exchange(label, "commands", { command: name, args });
}

export function offerExamples() {
  const offer = (text) => () => {
    input.value = text;
    // With real boards, a stray tap must not start a pump.
    if (setup.simulated) byId("composer").requestSubmit();
    else input.focus();
  };
  const texts = setup ? examples(setup.devices) : [];
  byId("examples").replaceChildren(...texts.map((x) => el("button", { click: offer(x) }, x)));
}

async function exchange(label, path, body) {
  for (const buttons of log.querySelectorAll(".choices")) buttons.remove();
  const pending = el(
    "div.reply.pending",
    { "aria-label": t("waiting") },
    el("i"),
    el("i"),
    el("i"),
  );
  const entry = el("div.exchange", {}, el("p.said", {}, label), pending);
  add(entry, true);
  waiting += 1;
  setReady(ready);
  let card;
  try {
    const answer = await bridge.post(path, body);
    card = replyCard(answer, (text, value) => {
      if (!ready) return;
      exchange(text, "answers", { question: answer.question, answer: value });
      if (matchMedia("(pointer: fine)").matches) input.focus();
    });
    showSteps(answer);
  } catch (error) {
    card ??= failureCard(error);
  }
  waiting -= 1;
  setReady(ready);
  pending.replaceWith(card);
  // A long answer is read from its top.
  const top = entry.offsetHeight > log.clientHeight && !card.querySelector(".choices");
  log.scrollTop = top ? card.offsetTop - 8 : log.scrollHeight;
}

function add(entry, follow = log.scrollHeight - log.scrollTop - log.clientHeight < 80) {
  log.append(entry);
  if (log.children.length > MAX_ENTRIES) log.children[1].remove();
  if (follow) log.scrollTop = log.scrollHeight;
}

function showNotice({ id, time, text }) {
  if (id <= lastNotice) return;
  lastNotice = id;
  add(el("p.notice", {}, el("time", {}, timeText(time)), el("span", {}, bilingual(text))));
}

bridge.on("notice", showNotice);
bridge.on("snapshot", (snapshot) => {
  if (snapshot.instance !== setup?.instance) lastNotice = 0;
  setup = snapshot;
  offerExamples();
  snapshot.notices.forEach(showNotice);
});

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value.trim();
  if (!text || byId("send").disabled) return;
  input.value = "";
  recalled = said.push(text);
  exchange(text, "messages", { text });
});

input.addEventListener("keydown", (event) => {
  // Safari ends the composition before it reports the key that ended it, and tells only by 229.
  if (event.isComposing || event.keyCode === 229) {
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (move && (!input.value || input.value === said[recalled])) {
    event.preventDefault();
    recalled = Math.min(Math.max(recalled + move, 0), said.length);
    input.value = said[recalled] ?? "";
  }
});

byId("grip").addEventListener("click", ({ currentTarget: grip }) => {
  grip.setAttribute("aria-expanded", byId("chat").classList.toggle("tall"));
  log.scrollTop = log.scrollHeight;
});
