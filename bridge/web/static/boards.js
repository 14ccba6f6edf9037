// Each board's health, its free pins and, in the simulator, its link and its reset button.

import { bridge } from "./bridge.js";
import { settle } from "./clicks.js";
import { byId, el, icon, redraw } from "./dom.js";
import { language, span, t } from "./words.js";

let setup = null;
/** The board whose reboot is waiting for a yes. */
let asking = null;

export function drawBoards() {
  if (!setup) return;
  byId("boards").hidden = setup.boards.length === 0;
  redraw(byId("boards"), el("header", {}, el("h2", {}, t("boards"))), setup.boards.map(boardRow));
}

function boardRow(board) {
  const presence = !board.online ? "offline" : board.cut ? "unnoticed" : "online";
  const carrier = board.via ? [board.via] : [board.title, icon(board.link), t(board.link)];
  const pins = setup.free_pins.filter((pin) => pin.board === board.name).map(freePin);
  return el(
    "article.board",
    { "data-board": board.name, "data-presence": presence, "aria-label": board.name },
    el("h3", {}, icon("chip"), board.name, el("span.presence", {}, t(presence))),
    el("p.facts", {}, el("span", {}, carrier), health(board)),
    board.trouble && el("p.trouble", {}, board.trouble[language()]),
    pins.length > 0 && el("p.pins", {}, t("freePins"), pins),
    "cut" in board && (asking === board.name ? rebootQuestion(board) : simulatorButtons(board)),
  );
}

function health({ online, health }) {
  if (!health || !online) return [];
  const { signal, booted_at: bootedAt, firmware, reset_cause: cause } = health;
  return [
    signal != null && t("signal", signal),
    bootedAt && t("uptime", span(bridge.now() - bootedAt)),
    firmware && t("firmware", firmware),
    cause && t("resetCause", cause[language()]),
    health.update_waiting && el("b", {}, t("updateWaiting")),
  ].map((fact) => fact && el("span", {}, fact));
}

function freePin({ name, pin, state }) {
  const known = !state ? "unknown" : state.on ? "on" : "off";
  const words = el("span.unseen", {}, t(state ? known : "noState"));
  return el("span.free", { "data-device": name, "data-state": known }, `GPIO ${pin}`, words);
}

const operate = (control, board) => bridge.post(`sim/${control}`, { board }).catch(() => {});

function ask(board) {
  asking = board;
  drawBoards();
  settle(byId("boards"));
}

function simulatorButtons({ name, cut, via }) {
  const click = () => operate(cut ? "mend" : "cut", name);
  const link = { role: "switch", "aria-checked": !cut, click, "data-key": `link ${name}` };
  const reboot = { click: () => ask(name), "data-key": `reboot ${name}` };
  return el(
    "div.actions",
    {},
    el("button.switch", link, t("link")),
    !via && el("button", reboot, icon("reboot"), t("reboot")),
  );
}

function rebootQuestion({ name }) {
  const reboot = () => {
    operate("reboot", name);
    ask(null);
  };
  return el(
    "div.actions.asking",
    { role: "group", "aria-label": t("rebootAsk", name) },
    el("p", {}, t("rebootAsk", name)),
    el("button.primary", { click: reboot, "data-key": `yes ${name}` }, t("rebootYes")),
    el("button", { click: () => ask(null), "data-key": `reboot ${name}` }, t("no")),
  );
}

bridge.on("snapshot", (snapshot) => {
  setup = snapshot;
  drawBoards();
});

bridge.on("board", (board) => {
  Object.assign(setup.boards.find(({ name }) => name === board.name) ?? {}, board);
  if (!board.online)
    for (const pin of setup.free_pins) if (pin.board === board.name) pin.state = null;
  drawBoards();
});

bridge.on("device", ({ name, state }) => {
  const pin = setup.free_pins.find((each) => each.name === name);
  if (!pin) return;
  pin.state = state;
  drawBoards();
});

setInterval(drawBoards, 60_000); // for the uptimes
