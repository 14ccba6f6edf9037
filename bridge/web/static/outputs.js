// The tile of a thing that moves. It sets variables and classes; drawings.css does the rest.

import { bridge } from "./bridge.js";
import { controls } from "./controls.js";
import { byId, el, icon, svg } from "./dom.js";
import { countdown, language, t } from "./words.js";

/** A class's drawing, and the glyph in its middle. A light's depends on its traits. */
const PICTURES = {
  fan: ["fan"],
  lock: ["lock"],
  cover: ["cover"],
  pump: ["relay", "water"],
  valve: ["relay", "valve"],
  heater: ["relay", "heat"],
};

export function outputTile(device) {
  const [state, timer] = [el("span.state"), el("span.timer")];
  const asks = { title: t("asksFirst"), role: "img", "aria-label": t("asksFirst") };
  const panel = controls(device);
  const tile = el(
    "article.tile",
    { "data-device": device.name, "aria-label": device.label[language()] },
    el(
      "div.stage",
      { title: device.wiring },
      draw(device),
      device.confirm && el("span.asks", asks, icon("confirm")),
    ),
    el("h3", {}, device.label[language()]),
    el("p", {}, state, timer),
    panel.node,
  );
  const update = () => {
    const { on, level, color, angle, effect, capped } = device.state ?? {};
    const { text, open } = device.shown ?? {};
    const left = device.ends ? device.ends - bridge.now() : null;
    tile.dataset.state = !device.state ? "unknown" : (on ?? open > 0) ? "on" : "off";
    tile.toggleAttribute("data-placed", (open ?? angle) != null);
    tile.classList.toggle("tinted", Boolean(on && color && color !== "#ffffff"));
    tile.classList.toggle("blinking", Boolean(device.blink));
    const variables = {
      level: on ? (level ?? 100) / 100 : 0,
      color: effect ? "#ff3b6b" : (color ?? "#ffffff"),
      angle: angle ?? 0,
      open: open ?? 0.5,
      left: left === null ? 1 : Math.max(0, left / device.run),
      interval: `${device.blink ?? 0}s`,
    };
    for (const [name, value] of Object.entries(variables))
      tile.style.setProperty(`--${name}`, value);
    state.textContent = text?.[language()] ?? t("noState");
    state.classList.toggle("sentence", /[.。]$/.test(state.textContent));
    tile.classList.toggle("effect", Boolean(effect));
    timer.textContent = left === null ? "" : t(capped ? "capped" : "left", countdown(left));
    panel.update();
  };
  return { nodes: [tile], update };
}

function picture(device) {
  const has = (trait) => device.traits.includes(trait);
  const offers = (use) => device.controls.some((control) => control.use === use);
  if (device.class === "light")
    return [has("effects") ? "strip" : has("level") && !has("color") ? "lamp" : "bulb"];
  if (Object.hasOwn(PICTURES, device.class ?? "")) return PICTURES[device.class];
  if (has("position")) return [offers("travel") ? "cover" : "servo"];
  if (offers("beep")) return ["buzzer"];
  if (has("on_off")) return has("level") ? ["wheel"] : ["relay", "power"];
  return [device.controls.some((control) => control.type === "text") ? "screen" : "remote"];
}

function draw(device) {
  const [name, glyph] = picture(device);
  const drawing = byId("drawings").content.querySelector(`[data-drawing=${name}]`).cloneNode(true);
  drawing.setAttribute("aria-hidden", true);
  if (glyph) {
    drawing.dataset.glyph = glyph;
    drawing.querySelector(".glyph").setAttribute("href", `#${glyph}-glyph`);
  }
  for (const angle of Object.values(device.positions ?? {})) {
    const stop = svg("circle.stop", { cx: -50, r: 3.5, transform: `rotate(${angle})` });
    drawing.querySelector(".dial")?.append(stop);
  }
  return drawing;
}
