import { drawBoards } from "./boards.js";
import { bridge } from "./bridge.js";
import { command, offerExamples, setReady } from "./chat.js";
import { byId, remembered } from "./dom.js";
import { drawJobs } from "./jobs.js";
import { language, setLanguage, t, word } from "./words.js";

const root = document.documentElement;

function setLink(state) {
  document.body.dataset.link = state;
  setReady(state === "live");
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

bridge.on("snapshot", ({ simulated }) => {
  byId("mode").replaceChildren(word(simulated ? "simulated" : "real"));
  byId("mode").classList.toggle("real", !simulated);
  byId("mode").hidden = false;
  const first = document.body.dataset.link !== "live" && document.activeElement === document.body;
  setLink("live");
  // On a phone, that would raise the keyboard over the devices.
  if (first && matchMedia("(pointer: fine)").matches) byId("text").focus();
});
bridge.on("lost", () => setLink("lost"));
bridge.on("locked", () => {
  bridge.key = remembered("sessionStorage", "key", "");
  byId("rejected").hidden = false;
  setLink("locked");
});

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  connect(byId("token").value.trim());
  byId("token").value = "";
});
byId("stop").addEventListener("click", () => command(t("stopAll"), "stop"));
byId("language").addEventListener("click", () => {
  setLanguage(remembered("localStorage", "language", language() === "ja" ? "en" : "ja"));
  drawBoards();
  drawJobs();
  offerExamples();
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

root.dataset.theme = remembered("localStorage", "theme") ?? "";
setLanguage(
  remembered("localStorage", "language") ?? (navigator.language.startsWith("ja") ? "ja" : "en"),
);
connectByLink();
