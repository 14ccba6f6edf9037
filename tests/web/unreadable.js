// Each piece of text on the page that is under 12 px, or under WCAG AA's contrast of 4.5 to 1.
async () => {
  const moving = document.getAnimations().filter((each) => each instanceof CSSTransition);
  await Promise.allSettled(moving.map((each) => each.finished));
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const [color, alpha] of [["#fff", 1], ...layers]) {
      Object.assign(canvas, { fillStyle: color, globalAlpha: alpha });
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const found = [];
  for (const node of document.querySelectorAll("body *:not(svg *, option, .unseen)")) {
    const own = [...node.childNodes].filter((child) => child.nodeType === Node.TEXT_NODE);
    const text = node.placeholder || own.map((child) => child.data).join("").trim();
    if (!text || !node.checkVisibility({ visibilityProperty: true })) continue;
    const behind = [];
    let opacity = 1;
    for (let each = node; each; each = each.parentElement) {
      behind.unshift([getComputedStyle(each).backgroundColor, 1]);
      opacity *= getComputedStyle(each).opacity;
    }
    const { color, fontSize } = getComputedStyle(node, node.placeholder ? "::placeholder" : null);
    const pair = [luminance(behind), luminance([...behind, [color, opacity]])];
    const contrast = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (contrast < 4.5 || parseFloat(fontSize) < 12)
      found.push(`${text}: ${contrast.toFixed(2)} to 1, ${fontSize}`);
  }
  return found;
}
