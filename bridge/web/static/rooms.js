// The devices, room by room. Only what a device has reported is ever drawn.

import { bridge } from "./bridge.js";
import { command } from "./chat.js";
import { byId, el, icon, redraw } from "./dom.js";
import { outputTile } from "./outputs.js";
import { sensorTiles } from "./sensors.js";
import { language, t } from "./words.js";

const RECENT = 60;

let setup = null;
/** By name: {about, update(), nodes}. `about` is the snapshot's entry, kept up to date. */
const views = new Map();

export function drawRooms() {
  if (!setup) return;
  views.clear();
  const alone = setup.rooms.length === 0;
  const rooms = [...setup.rooms, { name: null }].map(({ name, label }) => {
    const devices = setup.devices.filter((device) => device.room === name);
    const title = label?.[language()] ?? t(alone ? "devices" : "elsewhere");
    return devices.length > 0 && room(name, title, devices);
  });
  redraw(
    byId("rooms"),
    setup.scenes.length > 0 && scenes(),
    rooms,
    setup.devices.length === 0 && el("p.card.empty", {}, t("noDevices")),
  );
}

/** Show what this page's own message has moved. A tile that was pressed is in view already. */
export function pointOut({ steps, way }, typed) {
  const moved = steps
    .map((step, index) => ({ step, ...way.steps[index], view: views.get(way.steps[index].device) }))
    .filter(({ step, view }) => view && step.status === "done");
  for (const { view, blink } of moved) {
    // A board reports a blinking light as on.
    if (blink && view.about.state?.on) {
      view.about.blink = blink;
      view.update();
    }
  }
  if (typed) moved[0]?.view.nodes[0].scrollIntoView({ block: "nearest" });
}

/** Of one board, or of all. A state that is no longer being reported must not pass for current. */
export function forgetStates(board) {
  for (const { about, update } of views.values()) {
    if (!about.state || (board && about.board !== board)) continue;
    setState(about, null, null);
    record(about, null);
    update();
  }
}

function room(name, title, devices) {
  const tiles = (about) => {
    const outputs = about.traits.includes("output");
    const view = { about, ...(outputs ? outputTile : sensorTiles)(about) };
    views.set(about.name, view);
    view.update();
    return view.nodes;
  };
  const reads = (device) => Number(!device.traits.includes("output"));
  return el(
    "section.room",
    { "data-room": name ?? "", "aria-label": title },
    el("h2", {}, title),
    el("div.tiles", {}, devices.toSorted((a, b) => reads(a) - reads(b)).map(tiles)),
  );
}

function scenes() {
  const button = ({ label, step }) => {
    const name = label[language()];
    const click = () => command(name, step);
    return el("button", { click, "data-key": `scene ${name}` }, icon("scene"), name);
  };
  return el("section.scenes", { "aria-label": t("scenes") }, setup.scenes.map(button));
}

function setState(about, state, shown) {
  const ends = state?.remaining == null ? null : bridge.now() + state.remaining;
  // The ring shows the whole run, which a change of level does not start again.
  if (!ends || !(Math.abs(ends - about.ends) < 1)) {
    about.run = state?.capped ? about.max_on : state?.remaining;
    about.blink = null;
  }
  Object.assign(about, { state, shown, ends });
}

/** With no state, a gap in the chart. */
function record(about, state) {
  for (const [measure, { recent }] of Object.entries(about.measures ?? {})) {
    const time = bridge.now() - (state?.age ?? 0);
    if (time - recent.at(-2)?.[0] < 1) recent.pop(); // a dragged slider must not wipe out the chart
    if (recent.push([time, state?.readings?.[measure] ?? null]) > RECENT) recent.shift();
  }
}

bridge.on("snapshot", (snapshot) => {
  setup = snapshot;
  for (const about of setup.devices) setState(about, about.state, about.shown);
  drawRooms();
});

bridge.on("device", ({ name, state, shown }) => {
  const view = views.get(name);
  if (!view) return; // a free pin, which is drawn with its board
  setState(view.about, state, shown);
  record(view.about, state);
  view.update();
});

bridge.on("board", (board) => board.online || forgetStates(board.name));

setInterval(() => views.forEach((view) => view.about.ends && view.update()), 250);
