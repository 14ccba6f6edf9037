// A tile for each measure of a sensor. In the simulator it has a control for what the sensor feels.

import { bridge } from "./bridge.js";
import { plot } from "./chart.js";
import { el } from "./dom.js";
import { language, number, t } from "./words.js";

const isBinary = (device) => device.traits.includes("binary");

export function sensorTiles(device) {
  const tiles = Object.keys(device.measures).map((measure) => tile(device, measure));
  return {
    nodes: tiles.map(({ node }) => node),
    update: () => tiles.forEach(({ update }) => update()),
  };
}

function tile(device, measure) {
  const { unit, recent, label, limits } = device.measures[measure];
  const [value, chart] = [el("p.reading"), el("div.spark")];
  const control = device.measures[measure].span ? simulate(device, measure) : null;
  const node = el(
    "article.tile.sensor",
    { "data-device": device.name, "data-measure": measure, title: device.wiring },
    el("h3", {}, device.label[language()], !isBinary(device) && el("span", {}, label[language()])),
    value,
    chart,
    control?.node,
  );
  const update = () => {
    const reading = device.state?.readings[measure];
    node.dataset.state = reading == null ? "unknown" : "on";
    if (reading == null)
      value.replaceChildren(el("small", {}, t(device.state ? "failed" : "noState")));
    else if (isBinary(device))
      value.replaceChildren(el("b", { "data-on": reading > 0 }, device.shown.text[language()]));
    else value.replaceChildren(number(reading), el("small", {}, unit));
    // An input is never between on and off, so its line is drawn in steps.
    const steps = (point, index) => [[point[0], (recent[index - 1] ?? point)[1]], point];
    chart.replaceChildren(plot(isBinary(device) ? recent.flatMap(steps) : recent, limits).node);
    if (reading != null) control?.follow(reading);
  };
  return { node, update };
}

function simulate(device, measure) {
  const [min, max] = device.measures[measure].span;
  const digital = isBinary(device);
  let sending = false;
  let touched = -Infinity;
  const read = () => (digital ? Number(node.checked) : node.valueAsNumber);
  // One request at a time, and then only the slider's latest place.
  const send = async () => {
    touched = performance.now();
    if (sending) return;
    sending = true;
    for (let value; value !== read();) {
      value = read();
      await bridge.post("sim/set", { device: device.name, measure, value }).catch(() => {});
    }
    sending = false;
  };
  const step = 10 ** Math.floor(Math.log10((max - min) / 50));
  const node = el("input", {
    ...(digital ? { type: "checkbox", role: "switch" } : { type: "range", min, max, step }),
    "aria-label": t(
      "simulate",
      `${device.label[language()]} ${device.measures[measure].label[language()]}`,
    ),
    "data-key": `${device.name}.${measure}`,
    input: send,
  });
  const follow = (reading) => {
    if (performance.now() - touched < 3000) return; // a late reading must not fight the hand
    node[digital ? "checked" : "value"] = reading;
  };
  return { node, follow };
}
