// The jobs that are waiting, and the pause that a stop leaves behind.

import { bridge } from "./bridge.js";
import { command } from "./chat.js";
import { byId, el, icon } from "./dom.js";
import { countdown, language, t } from "./words.js";

let schedule = null;

export function drawJobs() {
  if (!schedule) return;
  const { jobs, paused } = schedule;
  const resume = el("button", { click: () => command(t("resume"), "resume") }, t("resume"));
  const parts = [
    el("h2", {}, t("jobs")),
    jobs.length ? el("ul", {}, jobs.map(row)) : el("p.empty", {}, t("noJobs")),
    paused && el("p.paused", {}, el("span", {}, t("paused")), resume),
  ];
  byId("jobs").replaceChildren(...parts.filter(Boolean));
  tick();
}

function row({ id, due, repeats, text }) {
  const cancel = () => command(`cancel ${id}`, "cancel", { job: id });
  return el(
    "li",
    {},
    icon(repeats ? "repeat" : "scheduled"),
    el("span.what", { id: `job-${id}` }, text[language()]),
    !(repeats && schedule.paused) && el("span.due", { "data-due": due }),
    el("button", { click: cancel, "aria-describedby": `job-${id}` }, t("cancel")),
  );
}

function tick() {
  for (const node of byId("jobs").querySelectorAll(".due")) {
    const left = node.dataset.due - bridge.now();
    node.textContent = left < 86400 ? t("due", countdown(left)) : "";
  }
}

for (const name of ["snapshot", "jobs"]) {
  bridge.on(name, (news) => {
    schedule = news;
    drawJobs();
  });
}
setInterval(tick, 500);
