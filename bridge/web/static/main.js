import { drawAgenda } from "./agenda.js";
import { drawBoards } from "./boards.js";
import { bridge } from "./bridge.js";
import { command, drawWelcome, restoreChat, reveal } from "./chat.js";
import { dropUnsent } from "./controls.js";
import { byId, remembered } from "./dom.js";
import { drawRooms, forgetStates, pointOut } from "./rooms.js";
import { language, setLanguage, t, word } from "./words.js";

const LOST_LONG_MS = 10_000;
const AFTER_COMPOSING_MS = 1500;

const root = document.documentElement;
let lostLong;
let composedAt = -Infinity;

function setLink(state) {
  if (state === document.body.dataset.link) return;
  document.body.dataset.link = state;
  if (state !== "live") forgetStates();
  if (state === "locked") byId("token").focus();
  clearTimeout(lostLong);
  byId("lost-long").hidden = true;
  lostLong = setTimeout(() => (byId("lost-long").hidden = false), LOST_LONG_MS);
}

function connect(key) {
  bridge.key = remembered("sessionStorage", "key", key) ?? "";
  byId("rejected").hidden = true;
  if (bridge.key) bridge.listen();
  else setLink("locked");
}

/** A fragment never reaches a server. It leaves the address bar too, for the sake of screenshots. */
function connectByLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  history.replaceState(null, "", location.pathname);
  connect(key ?? undefined);
}

/** People paste the token, its line of .env, or the link, perhaps with the words around it. */
function connectByText(text) {
  const [, host, port, key] = text.match(/(?:\/\/([^\s/]+):(\d+)\/?)?#key=([\w-]+)/) ?? [];
  if (host === location.hostname && port !== location.port)
    location.assign(`//${host}:${port}/#key=${key}`);
  else connect(key ?? text.replace(/^PINTALK_API_TOKEN\s*=\s*(["']?)(.*)\1$/, "$2"));
}

function stop() {
  dropUnsent();
  command(t("stopAll"), { command: "stop" });
}

bridge.on("snapshot", ({ simulated }) => {
  byId("mode").replaceChildren(word(simulated ? "simulated" : "real"));
  byId("mode").classList.toggle("real", !simulated);
  byId("mode").hidden = false;
  const unplaced = document.activeElement.matches("body, #unlock *");
  setLink("live");
  // On a phone, the field would raise the keyboard over the devices.
  if (unplaced) byId(matchMedia("(pointer: fine)").matches ? "text" : "bench").focus();
  reveal();
});
bridge.on("lost", () => setLink("lost"));
bridge.on("locked", () => {
  bridge.key = remembered("sessionStorage", "key", "");
  byId("rejected").hidden = false;
  setLink("locked");
});
addEventListener("replied", ({ detail }) => pointOut(detail.answer, detail.typed));

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  connectByText(byId("token").value.trim());
  byId("token").value = "";
});
byId("stop").addEventListener("click", stop);
addEventListener("compositionend", () => (composedAt = performance.now()));
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.repeat || document.body.dataset.link === "locked") return;
  // Escape also closes a menu, and takes back Japanese that is being composed, often pressed twice.
  const composing = event.isComposing || performance.now() - composedAt < AFTER_COMPOSING_MS;
  if (!composing && !event.target.matches("select, [type=color]")) stop();
});
byId("language").addEventListener("click", () => {
  setLanguage(remembered("localStorage", "language", language() === "ja" ? "en" : "ja"));
  for (const draw of [drawRooms, drawAgenda, drawBoards, drawWelcome]) draw();
});
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = remembered("localStorage", "theme", next === system ? "" : next);
});
// A browser keeps six connections to a host. Streams in forgotten tabs would leave none for a stop.
document.addEventListener("visibilitychange", () => {
  if (!bridge.key) return;
  if (document.hidden) {
    bridge.hangUp();
    setLink("connecting");
  } else bridge.listen();
});
addEventListener("hashchange", connectByLink);
// Safari lays its keyboard over the page, where the others make the page shorter.
visualViewport.addEventListener("resize", () => {
  const covered = visualViewport.scale === 1 && visualViewport.height < root.clientHeight - 1;
  document.body.style.height = covered ? `${visualViewport.height}px` : "";
  if (covered) scrollTo(0, 0);
  reveal();
});

root.dataset.theme = remembered("localStorage", "theme") ?? "";
setLanguage(
  remembered("localStorage", "language") ?? (navigator.language.startsWith("ja") ? "ja" : "en"),
);
connectByLink();
restoreChat();
