// What will happen by itself: owed switch-offs, running scenes, jobs and rules, and their pauses.

import { bridge, timeText } from "./bridge.js";
import { command } from "./chat.js";
import { settle } from "./clicks.js";
import { byId, el, icon, redraw } from "./dom.js";
import { countdown, language, span, t } from "./words.js";

const ORDER = ["owed", "scene", "job", "rule"];

const agenda = byId("agenda");
let schedule = null;
let drawn = "";

export function drawAgenda() {
  if (!schedule) return;
  const items = schedule.agenda.toSorted(
    (a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind) || (a.due ?? 0) - (b.due ?? 0),
  );
  const roomsAt = byId("rooms").offsetTop;
  const all = agenda.classList.contains("all");
  const toggle = () => {
    agenda.classList.toggle("all");
    drawAgenda();
  };
  const more = el(
    "button.quiet.more",
    { click: toggle, "aria-expanded": all, "data-key": "more" },
    all ? t("showFewer") : t("showAll", items.length),
  );
  const counts = ORDER.map((kind) => {
    const { length } = items.filter((item) => item.kind === kind);
    const about = { "data-kind": kind, role: "img", "aria-label": `${t(kind)}: ${length}` };
    return length > 0 && el("span.count", about, kindIcon({ kind }), `${length}`);
  });
  redraw(
    agenda,
    el("header", {}, el("h2", {}, t("agenda")), counts, items.length > 2 && more),
    items.length ? el("ul", {}, items.map(row)) : el("p.empty", {}, t("noJobs")),
  );
  redraw(byId("pauses"), pauses());
  tick();
  // Rows that have moved must not take a click that was aimed at their neighbours.
  const layout = JSON.stringify([items.map((item) => [item.kind, item.actions]), pauses().length]);
  if (drawn && (layout !== drawn || roomsAt !== byId("rooms").offsetTop))
    settle(roomsAt === byId("rooms").offsetTop ? agenda : byId("bench"));
  drawn = layout;
}

function pauses() {
  const { paused, paused_until: until } = schedule;
  const banner = (key, text) => {
    const click = () => command(t("resume"), { command: "resume" });
    const resume = el("button", { click, "data-key": key }, t("resume"));
    return el("p.paused", {}, icon("paused"), el("span", {}, text), resume);
  };
  const day = { month: "short", day: "numeric" };
  return [
    paused && banner("stop", t("paused")),
    until && banner("delay", t("delayed", timeText(until, day))),
  ].filter(Boolean);
}

const kindIcon = ({ kind, repeats }) =>
  icon(kind !== "job" ? kind : repeats ? "repeat" : "scheduled");

function row(item, index) {
  const { kind, due, paused, text, actions } = item;
  const button = ({ name, step }) => {
    const click = () => command(`${t(name)}: ${text[language()]}`, step);
    const about = { click, "aria-describedby": `item-${index}`, "data-key": JSON.stringify(step) };
    return el("button", about, t(name));
  };
  return el(
    "li",
    { "data-kind": kind },
    kindIcon(item),
    el("span.what", { id: `item-${index}` }, text[language()]),
    el(
      "span.when",
      {},
      (kind === "owed" || kind === "scene") && el("b", {}, t(kind)),
      paused ? el("b.held", {}, t("onHold")) : due && el("b.due", { "data-due": due }),
    ),
    el("span.actions", {}, actions.map(button)),
  );
}

function tick() {
  for (const node of agenda.querySelectorAll(".due")) {
    const left = node.dataset.due - bridge.now();
    node.textContent = t("due", left < 3600 ? countdown(left) : span(left));
  }
}

for (const name of ["snapshot", "jobs"]) {
  bridge.on(name, (news) => {
    schedule = news;
    drawAgenda();
  });
}
setInterval(tick, 500);
