// Line charts of [time, value] points. A value of null is a gap.

import { timeText } from "./bridge.js";
import { el, svg } from "./dom.js";
import { number } from "./words.js";

const WIDTH = 1000;
const HEIGHT = 100;

/** `spread` holds each point's [lowest, highest], drawn as a band. The axis keeps within `limits`. */
export function plot(points, limits, spread = []) {
  const values = [...points.map(([, value]) => value), ...spread.flat()].filter((x) => x != null);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // Room around a steady value, or its last digit would fill the chart.
  const margin = Math.max((most - least) * 0.1, (Math.abs(most) * 0.1 - (most - least)) / 2) || 1;
  const floor = limits[0] ?? (least >= 0 ? 0 : -Infinity);
  const low = Math.min(least, Math.max(least - margin, floor));
  const high = Math.max(most, Math.min(most + margin, limits[1] ?? Infinity));
  const start = points[0]?.[0];
  const length = points.at(-1)?.[0] - start;
  const x = (time) => (length ? ((time - start) / length) * WIDTH : WIDTH).toFixed(1);
  const y = (value) => (HEIGHT - ((value - low) / (high - low)) * HEIGHT).toFixed(1);

  const runs = [[]];
  points.forEach(([time, value], index) => {
    if (value == null) runs.push([]);
    else runs.at(-1).push({ x: x(time), value, band: spread[index] ?? [value, value] });
  });
  const paths = { area: "", band: "", trace: "", dots: "" };
  for (const run of runs.filter((part) => part.length)) {
    const along = (pick) => run.map((point) => `${point.x} ${y(pick(point))}`);
    const trace = `M${along((point) => point.value).join("L")}`;
    paths.trace += trace;
    // A line through one point has no length. The latest reading is marked in the same way.
    if (run.length === 1 || run === runs.at(-1))
      paths.dots += `M${along((p) => p.value).at(-1)}h.1`;
    paths.area += `${trace}V${HEIGHT}H${run[0].x}Z`;
    const edge = [...along((point) => point.band[1]), ...along((point) => point.band[0]).reverse()];
    paths.band += `M${edge.join("L")}Z`;
  }
  const node = svg(
    "svg.plot",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true },
    Object.entries(paths).map(([name, d]) => svg(`path.${name}`, { d })),
  );
  return { node, low, high };
}

export function historyChart({ points, spread }, { title, limits }) {
  const { node, low, high } = plot(points, limits, spread);
  const [start, end] = [points[0]?.[0] ?? 0, points.at(-1)?.[0] ?? 0];
  const style = end - start > 12 * 3600 ? { month: "short", day: "numeric" } : {};
  if (end - start > 300 * 86400) style.year = "numeric";
  if (end - start < 600) style.second = "2-digit";
  const labels = (kind, texts) =>
    el(
      kind,
      {},
      texts.map((text) => el("span", {}, text)),
    );
  return el(
    "figure.chart",
    {},
    el("figcaption", {}, title),
    labels("div.values", [high, (high + low) / 2, low].filter(Number.isFinite).map(number)),
    node,
    labels(
      "div.times",
      [start, end].map((time) => timeText(time, style)),
    ),
  );
}
