// One answer, with the way that it took: router, command, link, the board's word, the time.

import { historyChart } from "./chart.js";
import { el, icon } from "./dom.js";
import { t, word } from "./words.js";

const OUTCOME_MARKS = { refused: "refused", confirm: "unknown", ask: "unknown", none: "skipped" };

/** `closed` says why its buttons are gone. `actions` has `respond` and `cancel`, for those. */
export function replyCard(answer, closed, actions) {
  const { way, outcome } = answer;
  const rows = way.steps.map((step, index) => stepRow(step, answer.steps[index].status, outcome));
  const isLater = (_, index) =>
    answer.steps[index].status === "scheduled" && way.steps[index].said.length === 0;
  const later = rows.filter(isLater);
  const folded = el(
    "details.later",
    {},
    el("summary", {}, t("laterSteps", later.length)),
    later.length > 1 && later,
  );
  const steps =
    later.length > 1 ? [rows.filter((row) => !later.includes(row)), folded].flat() : rows;
  const said = [way.headline && el("strong", {}, way.headline), ...way.notes].filter(Boolean);
  const notes = said.length > 0 && line(OUTCOME_MARKS[outcome] ?? "skipped", said);
  const router =
    answer.router === "api"
      ? [word("button")]
      : [word("router"), el("b.router", {}, answer.router)];
  const ms = answer.ms.toFixed(answer.ms < 10 ? 1 : 0);
  const question = answer.question && (closed ? ending(closed) : choices(answer, actions.respond));
  return el(
    "div.reply",
    {
      "data-outcome": outcome,
      "data-open": answer.question && !closed ? "" : null,
      lang: way.language,
    },
    answer.question ? [notes, question, steps] : [steps, notes],
    (answer.charts ?? []).map((chart, index) => historyChart(chart, way.charts[index])),
    !closed && cancelButtons(way.jobs, actions.cancel),
    answer.router && el("p.route", {}, router, el("span.ms", {}, `${ms} ms`)),
  );
}

export const pendingCard = () =>
  el("div.reply.pending", { role: "img", "aria-label": t("waiting") }, el("i"), el("i"), el("i"));

/** Only the bridge's own refusal is certain that nothing happened. */
export function failureCard({ status, message }) {
  const refused = status && status !== 409 && status !== 500;
  const said =
    status === 412
      ? [word("late")]
      : refused
        ? [word("turnedAway"), message]
        : [word("unanswered")];
  const mark = refused ? "refused" : "unknown";
  return el("div.reply", { "data-outcome": mark }, line(mark, said));
}

function stepRow({ typed, said, link, board }, status, outcome) {
  const carrier =
    link === "mqtt" || link === "serial" ? [icon(link), `${t(link)} · ${board}`] : link;
  const way = el(
    "ol.way",
    {},
    el("li", {}, el("code", {}, typed)),
    el(
      "li",
      {},
      link && el("span.link", {}, carrier),
      status && el("span.status", { "data-mark": status }, word(status)),
    ),
  );
  return said.length
    ? line(status ?? OUTCOME_MARKS[outcome], said, way)
    : el("div.line.bare", {}, way);
}

function line(mark, texts, ...more) {
  return el(
    "div.line",
    {},
    el("span.mark", { "data-mark": mark }, icon(mark)),
    el(
      "div",
      {},
      texts.map((text) => el("p", {}, text)),
      more,
    ),
  );
}

function choices({ outcome, choices = [], way }, respond) {
  const button = (kind, label, value) => el(kind, { click: () => respond(label, value) }, label);
  const buttons =
    outcome === "confirm"
      ? [button("button.primary", t("yes"), true), button("button", t("no"), false)]
      : [
          choices.slice(0, 25).map((choice, index) => button("button", way.labels[index], choice)),
          button("button.quiet", way.dismissal, false),
        ];
  return el("div.choices", {}, buttons);
}

const ending = ({ why, label }) => el("p.closed", {}, t(why, label));

function cancelButtons(jobs, cancel) {
  const button = (job) => {
    const label = t("cancelJob", job);
    return el(
      "button",
      { click: () => cancel(label, { command: "cancel", args: { job } }) },
      label,
    );
  };
  return jobs.length > 0 && el("div.choices", {}, jobs.map(button));
}
