// The connection. Only the event stream ever reconnects: a command is sent once, or not at all.

import { remembered } from "./dom.js";
import { language } from "./words.js";

const SILENCE_MS = 8000; // the bridge pings every 3 s
const PATIENCE_MS = 10_000; // the bridge answers each request within half a second
const LOOK_EVERY_MS = 250;

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Sends each event of the stream by its name, and also "lost" and "locked". */
class Bridge extends EventTarget {
  key = "";
  timezone = undefined;
  #listening = new AbortController();
  #open = 0;
  #page = remembered("sessionStorage", "page") || randomId();
  #clock = { time: Date.now() / 1000, at: performance.now() };

  /** Each page is its own person. Its id is stored only over a reload, so no copied tab has it. */
  constructor() {
    super();
    const store = (id) => remembered("sessionStorage", "page", id);
    store("");
    addEventListener("pageshow", () => store(""));
    addEventListener("pagehide", () => store(this.#page));
  }

  on(name, listener) {
    this.addEventListener(name, (event) => listener(event.detail));
  }

  /** The bridge's Unix time, which this browser's clock need not agree with. */
  now() {
    return this.#clock.time + (performance.now() - this.#clock.at) / 1000;
  }

  /**
   * Send a request, and wait for its reply. A failure has a `status` only if the bridge gave one.
   * A browser itself repeats a request on a connection that breaks: `id` makes that harmless.
   */
  async post(path, body, id = randomId()) {
    const query = new URLSearchParams({ way: language(), page: this.#page, sent: this.now() });
    const headers = { "Content-Type": "application/json", "Idempotency-Key": id };
    const options = { method: "POST", headers, body: JSON.stringify(body) };
    const answer = await this.#fetch(`${path}?${query}`, options);
    return answer.pending ? this.replyTo(id) : answer;
  }

  /** The reply to a request that was sent earlier. Asking for it runs nothing. */
  async replyTo(id) {
    for (;;) {
      const answer = await this.get(`replies/${id}`);
      if (!answer.pending) return answer;
      await pause(LOOK_EVERY_MS);
    }
  }

  get(path) {
    return this.#fetch(path, {});
  }

  /** Become another person, whose "yes" cannot answer a question that this page never showed. */
  startAfresh() {
    this.#page = randomId();
  }

  /** A browser keeps six connections to a host. Waiting on them would leave none for a stop. */
  async #fetch(path, { headers, ...options }) {
    const wait = this.#open++ < 2 ? 0.5 : 0;
    try {
      const response = await fetch(`v1/${path}`, {
        ...options,
        headers: { ...this.#headers(), ...headers, Prefer: `wait=${wait}` },
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      const answer = await response.json();
      if (response.ok) return answer;
      // That a reply cannot be fetched does not show that its request did nothing.
      const status = options.method === "POST" ? response.status : undefined;
      throw Object.assign(new Error(answer.error), { status });
    } finally {
      this.#open -= 1;
    }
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
      await pause(1000);
    }
  }

  async #read(signal) {
    const attempt = new AbortController();
    const end = () => attempt.abort();
    // By the wall clock, since timers stand still while a laptop sleeps.
    let heardAt = Date.now();
    const silent = () => Math.abs(Date.now() - heardAt) > SILENCE_MS;
    const watchdog = setInterval(() => silent() && end(), 250);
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
        if (silent()) break;
        heardAt = Date.now();
        const events = (rest + chunk.value).split("\n\n");
        rest = events.pop();
        for (const event of events)
          this.#receive(...event.match(/^event: (.*)\ndata: (.*)$/).slice(1));
      }
    } finally {
      clearInterval(watchdog);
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
