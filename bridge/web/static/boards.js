// Each board with its devices. Only what a board has reported is ever drawn.

import { bridge } from "./bridge.js";
import { byId, el, icon } from "./dom.js";
import { freePin, outputTile } from "./outputs.js";
import { sensorTiles } from "./sensors.js";
import { bilingual, t } from "./words.js";

const RECENT = 60;

let setup = null;
/** By name: {about, update(), nodes}. `about` is the snapshot's entry, kept up to date. */
const boards = new Map();
const devices = new Map();

export function drawBoards() {
  if (!setup) return;
  boards.clear();
  devices.clear();
  const cards = setup.boards.map(boardCard);
  byId("boards").replaceChildren(
    ...(cards.length ? cards : [el("p.card.empty", {}, t("noBoards"))]),
  );
}

/** Point out what this page's own message has moved. */
export function showSteps({ steps, way }) {
  const moved = steps
    .map((step, index) => ({ step, view: devices.get(way.steps[index].device) }))
    .filter(({ step, view }) => view && step.status === "done");
  for (const { step, view } of moved) {
    // A board reports a blinking light as on.
    if (step.command === "led blink" && view.about.state?.on) {
      view.about.blink = step.args.interval ?? 0.5;
      view.update();
    }
  }
  moved[0]?.view.nodes[0].scrollIntoView({ block: "nearest" });
}

function boardCard(board) {
  const row = (kind, members, make) => {
    const views = members
      .filter((device) => device.board === board.name)
      .map((about) => {
        const view = { about, ...make(about, setup.simulated) };
        devices.set(about.name, view);
        view.update();
        return view;
      });
    return (
      views.length > 0 &&
      el(
        kind,
        {},
        views.flatMap((view) => view.nodes),
      )
    );
  };
  const presence = el("span.presence");
  const trouble = el("p.trouble");
  const operate = (control) => bridge.post(`sim/${control}`, { board: board.name }).catch(() => {});
  const link = el(
    "button.switch",
    { role: "switch", click: () => operate(board.cut ? "mend" : "cut") },
    t("link"),
  );
  const reboot = el(
    "button",
    { click: () => operate("reboot") },
    icon("reboot"),
    el("span", {}, t("reboot")),
  );
  const pins = row("div.pins", setup.free_pins, freePin);
  if (pins) pins.prepend(el("span", {}, t("freePins")));
  const card = el(
    "section.card.board",
    { "data-board": board.name, "aria-label": board.name },
    el(
      "header",
      {},
      el("span.chip", {}, icon("chip")),
      el(
        "div.about",
        {},
        el("h2", {}, board.name),
        presence,
        el("p", {}, board.title, icon(board.link), t(board.link)),
      ),
      setup.simulated && el("div.controls", {}, link, reboot),
    ),
    trouble,
    row(
      "div.outputs",
      setup.devices.filter((device) => device.kind !== "sensor"),
      outputTile,
    ),
    row(
      "div.sensors",
      setup.devices.filter((device) => device.kind === "sensor"),
      sensorTiles,
    ),
    pins,
  );
  const update = () => {
    card.dataset.presence = !board.online ? "offline" : board.cut ? "unnoticed" : "online";
    presence.textContent = t(card.dataset.presence);
    trouble.replaceChildren(...bilingual(board.trouble ?? {}));
    link.setAttribute("aria-checked", !board.cut);
  };
  boards.set(board.name, { about: board, update });
  update();
  return card;
}

function setState(about, state) {
  const ends = state?.remaining == null ? null : bridge.now() + state.remaining;
  // The ring shows the whole run, which a change of level does not start again.
  if (!ends || !(Math.abs(ends - about.ends) < 1)) {
    about.run = state?.capped ? about.max_on : state?.remaining;
    about.blink = null;
  }
  Object.assign(about, { state, ends });
}

/** With no state, a gap in the chart. */
function record(about, state) {
  for (const [measure, { recent }] of Object.entries(about.measures ?? {})) {
    const time = bridge.now() - (state?.age ?? 0);
    if (time - recent.at(-2)?.[0] < 1) recent.pop(); // a dragged slider must not wipe out the chart
    if (recent.push([time, state?.readings[measure] ?? null]) > RECENT) recent.shift();
  }
}

function forget(board) {
  for (const view of devices.values()) {
    if (view.about.board !== board || !view.about.state) continue;
    setState(view.about, null);
    record(view.about, null);
    view.update();
  }
}

bridge.on("snapshot", (snapshot) => {
  setup = snapshot;
  for (const about of [...setup.devices, ...setup.free_pins]) setState(about, about.state);
  drawBoards();
});

bridge.on("device", ({ name, state }) => {
  const { about, update } = devices.get(name);
  setState(about, state);
  record(about, state);
  update();
});

bridge.on("board", (board) => {
  const { about, update } = boards.get(board.name);
  Object.assign(about, board);
  update();
  if (!board.online) forget(board.name);
});

bridge.on("lost", () => boards.forEach((_, name) => forget(name)));

setInterval(() => devices.forEach((view) => view.about.ends && view.update()), 250);
