// Sentences to start with, about the devices that this set-up really has.

import { language } from "./words.js";

const any = () => true;
const SENTENCES = [
  ["led", (device) => device.driver !== "neopixel", "turn on the {}", "{}をつけて"],
  ["led", (device) => device.driver === "neopixel", "make the {} purple", "{}を紫にして"],
  ["motor", any, "set the {} to 60%", "{}を60%にして"],
  ["relay", (device) => !(device.max_on < 30), "run the {} for 30 seconds", "{}を30秒つけて"],
  ["servo", (device) => !device.confirm, "move the {} to 90 degrees", "{}を90度にして"],
];

export function examples(devices) {
  const sentences = SENTENCES.flatMap(([kind, fits, en, ja]) => {
    const device = devices.find((candidate) => candidate.kind === kind && fits(candidate));
    if (!device) return [];
    const name = device.label[language()].replaceAll("_", " ");
    return (language() === "ja" ? ja : en).replace("{}", () => name);
  });
  return [...sentences, "help"];
}
