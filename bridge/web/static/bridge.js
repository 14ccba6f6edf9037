// The connection. Only the event stream ever reconnects: a command is sent once, or not at all.

import { language } from "./words.js";

const SILENCE_MS = 8000; // the bridge pings every 3 s
const PATIENCE_MS = 180_000; // a message may wait for others, and then for a model
const STOP_PATIENCE_MS = 10_000;

/** Sends each event of the stream by its name, and also "lost" and "locked". */
class Bridge extends EventTarget {
  key = "";
  timezone = undefined;
  #listening = new AbortController();
  #clock = { time: Date.now() / 1000, at: performance.now() };

  on(name, listener) {
    this.addEventListener(name, (event) => listener(event.detail));
  }

  /** The bridge's Unix time, which this browser's clock need not agree with. */
  now() {
    return this.#clock.time + (performance.now() - this.#clock.at) / 1000;
  }

  /** The answer. A failure has a `status` only if the bridge gave one. */
  async post(path, body) {
    // A browser itself repeats a request on a connection that breaks. The key makes that harmless.
    const once = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const response = await fetch(`v1/${path}?way=${language()}&sent=${this.now()}`, {
      method: "POST",
      headers: { ...this.#headers(), "Content-Type": "application/json", "Idempotency-Key": once },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(body.command === "stop" ? STOP_PATIENCE_MS : PATIENCE_MS),
    });
    const answer = await response.json();
    if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
    return answer;
  }

  hangUp() {
    this.#listening.abort();
  }

  async listen() {
    this.hangUp();
    const { signal } = (this.#listening = new AbortController());
    while (!signal.aborted) {
      const status = await this.#read(signal).catch(() => null);
      if (signal.aborted) return;
      if (status === 401) return this.#emit("locked");
      this.#emit("lost");
      await new Promise((wake) => setTimeout(wake, 1000));
    }
  }

  async #read(signal) {
    const attempt = new AbortController();
    const end = () => attempt.abort();
    let watchdog = setTimeout(end, SILENCE_MS);
    signal.addEventListener("abort", end, { signal: attempt.signal });
    try {
      const response = await fetch("v1/events", {
        headers: this.#headers(),
        signal: attempt.signal,
      });
      if (!response.ok) return response.status;
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let chunk; !(chunk = await reader.read()).done;) {
        clearTimeout(watchdog);
        watchdog = setTimeout(end, SILENCE_MS);
        const events = (rest + chunk.value).split("\n\n");
        rest = events.pop();
        for (const event of events)
          this.#receive(...event.match(/^event: (.*)\ndata: (.*)$/).slice(1));
      }
    } finally {
      clearTimeout(watchdog);
      end();
    }
  }

  #receive(name, json) {
    const data = JSON.parse(json);
    if (name === "snapshot" || name === "ping")
      this.#clock = { time: data.time, at: performance.now() };
    if (name === "snapshot") this.timezone = data.timezone;
    this.#emit(name, data);
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  #headers() {
    // A header holds bytes, and a token of someone's own choosing may be any text.
    return {
      Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(this.key))}`,
    };
  }
}

export const bridge = new Bridge();

/** A Unix time as it reads where the bridge is, which is also how jobs are worded. */
export function timeText(time, options) {
  const style = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...options };
  const date = new Date(time * 1000);
  try {
    return date.toLocaleString(language(), { ...style, timeZone: bridge.timezone });
  } catch {
    return date.toLocaleString(language(), style); // a zone with no name that this browser knows
  }
}
