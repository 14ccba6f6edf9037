// Elements are only ever built from nodes and strings, so no text can become markup.

export const byId = (id) => document.getElementById(id);

/** An element. `kind` is "tag.class.class"; an attribute that is a function is a listener. */
export function el(kind, attributes = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  return fill(document.createElement(tag), classes, attributes, children);
}

export function svg(kind, attributes = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(node, classes, attributes, children);
}

export const icon = (name) =>
  svg("svg.icon", { "aria-hidden": true }, svg("use", { href: `#${name}-icon` }));

function fill(node, classes, attributes, children) {
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

/**
 * Replace a node's children without losing the focus. It returns to the element with the same
 * `data-key`, or else to the nearest ancestor that can take it.
 */
export function redraw(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement;
  node.replaceChildren(...children.flat(2).filter(Boolean));
  if (!focused || focused.isConnected) return;
  const same = [...node.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === focused.dataset.key,
  );
  (same ?? node.closest("[tabindex]")).focus({ preventScroll: true });
}

/** Web storage throws where it is switched off or full. The page then just forgets. */
export function remembered(storage, name, value) {
  try {
    if (value !== undefined) window[storage].setItem(`pintalk.${name}`, value);
    return window[storage].getItem(`pintalk.${name}`);
  } catch {
    return value ?? null;
  }
}
