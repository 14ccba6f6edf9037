// The tiles of things that move. A tile sets variables and classes; drawings.css does the rest.

import { bridge } from "./bridge.js";
import { byId, el, icon, svg } from "./dom.js";
import { countdown, language, number, t, term } from "./words.js";

// Decoration only: a relay can switch anything, and its names hint at what.
const GLYPHS = [
  ["mist", /mist|fog|humidif|spray|ミスト|加湿|霧/i],
  ["heat", /heat|boiler|warm|ヒーター|暖房/i],
  ["water", /pump|valve|water|sprinkl|ポンプ|バルブ|水/i],
  ["power", /./],
];

export const pinName = ({ pin }) => (typeof pin === "number" ? `GPIO ${pin}` : pin);

export function outputTile(device) {
  const drawing = draw(device);
  const [state, timer] = [el("span.state"), el("span.timer")];
  const asks = { title: t("asksFirst"), role: "img", "aria-label": t("asksFirst") };
  const tile = el(
    "article.tile",
    { "data-device": device.name },
    el(
      "div.stage",
      {},
      drawing,
      el("span.pin", {}, pinName(device)),
      device.confirm && el("span.asks", asks, icon("confirm")),
    ),
    el("h3", { title: device.name }, device.label[language()]),
    el("p", {}, state, timer),
  );
  const update = () => {
    const { on, level, color, angle, capped } = device.state ?? {};
    const left = device.ends ? device.ends - bridge.now() : null;
    tile.dataset.state = !device.state ? "unknown" : on || angle != null ? "on" : "off";
    tile.classList.toggle("blinking", Boolean(device.blink));
    const variables = {
      level: on ? (level ?? 100) / 100 : 0,
      color: color ?? "#ffffff",
      angle: angle ?? 0,
      left: left === null ? 1 : Math.max(0, left / device.run),
      interval: `${device.blink ?? 0}s`,
    };
    for (const [name, value] of Object.entries(variables))
      tile.style.setProperty(`--${name}`, value);
    state.textContent = describe(device);
    timer.textContent = left === null ? "" : t(capped ? "capped" : "left", countdown(left));
  };
  return { nodes: [tile], update };
}

export function freePin(device) {
  const state = el("span.unseen");
  const pill = el("span.free", { "data-device": device.name }, pinName(device), state);
  const update = () => {
    pill.dataset.state = !device.state ? "unknown" : device.state.on ? "on" : "off";
    state.textContent = describe(device);
  };
  return { nodes: [pill], update };
}

function describe({ kind, state, positions = {} }) {
  if (!state) return t("noState");
  if (kind !== "servo") {
    if (!state.on) return t("off");
    return state.level == null ? t("on") : `${t("on")} · ${state.level}%`;
  }
  if (state.angle == null) return t("noAngle");
  const name = Object.keys(positions).find((key) => Math.abs(positions[key] - state.angle) < 0.1);
  return `${name ? `${term(name)} · ` : ""}${number(state.angle)}°`;
}

function draw(device) {
  const lights = { gpio: "bulb", pwm: "lamp", neopixel: "strip" };
  const name = { led: lights[device.driver], motor: "fan" }[device.kind] ?? device.kind;
  const drawing = byId("drawings").content.querySelector(`[data-drawing=${name}]`).cloneNode(true);
  drawing.setAttribute("aria-hidden", true);
  if (name === "relay") {
    const [glyph] = GLYPHS.find(([, hint]) => hint.test([device.name, ...device.aliases].join()));
    drawing.dataset.glyph = glyph;
    drawing.querySelector(".glyph").setAttribute("href", `#${glyph}-glyph`);
  }
  for (const angle of Object.values(device.positions ?? {})) {
    drawing
      .querySelector(".dial")
      .append(svg("circle.stop", { cx: -50, r: 3.5, transform: `rotate(${angle})` }));
  }
  return drawing;
}
