// A tile's buttons, sliders and menus, as the bridge lists them. Each sends a command to the gate.
// A button always means the same thing: a switch could turn from "off" to "on" under a finger.

import { command } from "./chat.js";
import { el, icon } from "./dom.js";
import { language, t } from "./words.js";

const KEYS_REST_MS = 400;

/** Puts back the slider whose new place has not been sent yet. */
let unsent = null;

/** Or it would be sent after the stop. */
export const dropUnsent = () => unsent?.();

export function controls(device) {
  const made = device.controls.map((control, index) => {
    const [name, label] = [device.label[language()], control.label[language()]];
    const send = (value, words = value) => {
      const { command: does, args } = control.step;
      const given = control.param ? { [control.param]: value } : {};
      const said = `${name}: ${label}${control.param ? ` ${words}` : ""}`;
      return command(said, { command: does, args: { ...args, ...given } });
    };
    const about = { "data-key": `${device.name} ${index}`, "aria-label": `${name}: ${label}` };
    return { type: control.type, ...MAKERS[control.type](control, label, about, send) };
  });
  const nodes = (...types) => made.filter((x) => types.includes(x.type)).map((x) => x.node);
  const row = (kind, children) => children.length > 0 && el(kind, {}, children);
  return {
    node: el(
      "div.controls",
      {},
      nodes("color", "menu", "slider", "text"),
      row("div.buttons", nodes("button")),
    ),
    update: () => made.forEach((each, index) => each.show?.(device.shown?.controls[index] ?? null)),
  };
}

const MAKERS = {
  button({ rests }, label, about, send) {
    const node = el(
      "button",
      { ...about, "data-rests": rests ? "" : null, click: () => send() },
      label,
    );
    const show = (current) =>
      current === null
        ? node.removeAttribute("aria-pressed")
        : node.setAttribute("aria-pressed", current);
    return { node, show };
  },

  slider({ low, high, increment, unit }, label, about, send) {
    const range = { type: "range", min: low, max: high, step: increment };
    const [input, output] = [el("input", { ...about, ...range }), el("span.value")];
    let [reported, held, scrolled, timer] = [null, false, false, undefined];
    const draw = (value) => {
      input.value = value ?? low;
      input.style.setProperty("--filled", `${((input.value - low) / (high - low)) * 100}%`);
      output.textContent = value === null ? "–" : `${value}${unit}`;
    };
    const release = () => {
      clearTimeout(timer);
      [held, timer] = [false, undefined];
      draw(reported);
    };
    const commit = async () => {
      const mine = timer;
      await send(input.valueAsNumber, output.textContent);
      // Back to what the device reports, also if this was refused or awaits a yes.
      if (timer === mine) release();
    };
    input.addEventListener("pointerdown", () => (scrolled = false));
    input.addEventListener("keydown", () => (scrolled = false));
    // A finger that lands on a slider on its way to scrolling must not move the device.
    input.addEventListener("pointercancel", () => {
      scrolled = true;
      release();
    });
    // A drag that ends where it began is no change.
    input.addEventListener("pointerup", () => setTimeout(() => timer ?? release(), 100));
    input.addEventListener("input", () => {
      clearTimeout(timer);
      [held, timer, unsent] = [!scrolled, undefined, release];
      draw(scrolled ? reported : input.valueAsNumber);
    });
    // Each press of an arrow key is a change. Only where they come to rest is sent.
    input.addEventListener("change", () => {
      clearTimeout(timer);
      if (held) timer = setTimeout(commit, input.matches(":focus-visible") ? KEYS_REST_MS : 0);
    });
    const show = (value) => {
      reported = value;
      if (!held) draw(value);
    };
    return { node: el("label.slider", { title: label }, input, output), show };
  },

  color(_, label, about, send) {
    const node = el("input", {
      ...about,
      type: "color",
      title: label,
      change: () => send(node.value),
    });
    const show = (value) => document.activeElement === node || (node.value = value ?? "#ffffff");
    return { node, show };
  },

  menu({ options }, label, about, send) {
    const items = options.map((option) =>
      el("option", { value: option.value }, option.label[language()]),
    );
    const change = () => {
      const { value, text } = node.selectedOptions[0];
      node.value = "";
      send(value, text);
    };
    // On a closed menu, an arrow or a letter would choose an entry, and so send it, unseen.
    const keydown = (event) => {
      if (!/^(Arrow.*|Home|End|Page.*|\S)$/.test(event.key) || event.ctrlKey || event.metaKey)
        return;
      event.preventDefault();
      node.showPicker?.();
    };
    const node = el(
      "select",
      { ...about, change, keydown },
      el("option", { value: "", hidden: "" }, label),
      items,
    );
    return { node };
  },

  text(_, label, about, send) {
    const input = el("input", { ...about, placeholder: label, required: "", enterkeyhint: "send" });
    const submit = (event) => {
      event.preventDefault();
      send(input.value);
    };
    // Safari submits a form on the Enter that ends a composition.
    input.addEventListener(
      "keydown",
      (event) =>
        event.key === "Enter" &&
        (event.isComposing || event.keyCode === 229) &&
        event.preventDefault(),
    );
    const button = el("button.square", { "aria-label": t("send") }, icon("send"));
    return { node: el("form.field", { submit }, input, button) };
  },
};
