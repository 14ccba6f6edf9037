// A button that has just appeared, or moved, must not take a click that was meant for another.

const SETTLE_MS = 600;

const settling = new WeakMap();

/** Its buttons take no click for a moment. Not `disabled`, which would drop the focus. */
export function settle(node) {
  for (const button of node.querySelectorAll("button:not([data-rests])")) {
    button.setAttribute("aria-disabled", true);
    clearTimeout(settling.get(button));
    const arm = () => button.removeAttribute("aria-disabled");
    settling.set(button, setTimeout(arm, SETTLE_MS));
  }
}

addEventListener(
  "click",
  (event) => {
    const button = event.target.closest?.("button");
    // The second half of a double click, however slow this person has set theirs to be.
    const again = event.detail > 1 && !button?.hasAttribute("data-repeats");
    if (!button || button.id === "stop") return;
    if (again || button.hasAttribute("aria-disabled")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// Enter that is held down would press each button that the focus comes to.
addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
  { capture: true },
);
