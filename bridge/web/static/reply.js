// One answer, with the way that it took: router, command, link, the board's word, the time.

import { historyChart } from "./chart.js";
import { el, icon } from "./dom.js";
import { t, term, word } from "./words.js";

const ANSWER_WITHIN_MS = 60_000;
const OUTCOME_MARKS = { refused: "refused", confirm: "unknown", ask: "unknown", none: "skipped" };

/** `respond(label, value)` answers the question that it asks, if it asks one. */
export function replyCard(answer, respond) {
  const { way, outcome } = answer;
  const steps = way.steps.map((step, index) => stepRow(step, answer.steps[index].status, outcome));
  const notes = way.notes.length > 0 && line(OUTCOME_MARKS[outcome] ?? "skipped", way.notes);
  const router =
    answer.router === "api"
      ? [word("button")]
      : [word("router"), el("b.router", {}, answer.router)];
  const ms = answer.ms.toFixed(answer.ms < 10 ? 1 : 0);
  return el(
    "div.reply",
    { "data-outcome": outcome, lang: way.language },
    answer.router && el("p.route", {}, router, el("span.ms", {}, `${ms} ms`)),
    outcome === "confirm" ? [notes, ...steps] : [...steps, notes],
    (answer.charts ?? []).map(historyChart),
    answer.question && choices(answer, respond),
  );
}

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
  const way = el(
    "ol.way",
    {},
    el("li", {}, el("code", {}, typed)),
    el(
      "li",
      {},
      link && el("span.link", {}, icon(link), `${t(link)} · ${board}`),
      el("span.status", { "data-mark": status ?? "unknown" }, word(status ?? outcome)),
    ),
  );
  return said.length ? line(status, said, way) : el("div.line.bare", {}, way);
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

function choices(answer, respond) {
  const button = (kind, label, value) => el(kind, { click: () => respond(label, value) }, label);
  const buttons =
    answer.outcome === "confirm"
      ? [button("button.primary", t("yes"), true), button("button", t("no"), false)]
      : [
          ...(answer.choices ?? [])
            .slice(0, 25)
            .map((choice) => button("button", term(choice), choice)),
          button("button.quiet", t("cancel"), false),
        ];
  const row = el("div.choices", {}, buttons);
  setTimeout(() => row.remove(), ANSWER_WITHIN_MS);
  return row;
}
