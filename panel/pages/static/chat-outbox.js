// Messages on their way. Each is kept in this browser, and sent again under its id until she has it.

import { hers, make, the } from "./common.js";
import { thread } from "./chat-parts.js";
import { keep, recalled } from "./chat-draft.js";

/** @typedef {import("./chat-draft.js").Draft & {time: number}} Outgoing */

const prefix = `outbox ${hers} ${encodeURIComponent(thread)} `;
const place = the("#outbox", HTMLElement);

/** @type {Outgoing[]} */
let waiting = [];
try {
  waiting = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map(recalled).filter(Boolean).sort((a, b) => a.time - b.time);
} catch {} // a browser that keeps nothing has nothing waiting

/** @type {(message: Outgoing, sentence: string) => void} */
let refused = () => {};
let sending = false;
let timer = 0;

/** Whether a message has yet to reach her. */
export const unsent = () => waiting.length > 0;

/** @param {typeof refused} handle gets a message that she would not take, and why */
export function onRefusal(handle) {
  refused = handle;
}

/** @param {string} note under each message that waits */
function showWaiting(note) {
  place.replaceChildren(...waiting.map(({ id, text, files }) => {
    const message = make("article", { className: "message person" });
    message.dataset.key = id;
    message.append(
      make("p", { className: "words plain", textContent: [text, ...files.map((file) => file.label)].filter(Boolean).join("\n") }),
      make("footer", { textContent: note }),
    );
    return message;
  }));
}

/** @param {string} id of a message that needs no more sending */
export function arrived(id) {
  waiting = waiting.filter((message) => message.id !== id);
  keep(prefix + id, null);
  place.querySelector(`[data-key="${CSS.escape(id)}"]`)?.remove();
}

/** Sends what waits, in order. */
export async function flush() {
  if (sending || !waiting.length) return;
  sending = true;
  clearTimeout(timer);
  timer = setTimeout(() => place.childElementCount || showWaiting("Sending…"), 400);
  for (let next; (next = waiting[0]); ) {
    const body = JSON.stringify({ message: next.text, id: next.id, thread, files: next.files.map((file) => file.name), voice: Boolean(next.voice) });
    const response = await fetch(`${hers}/read`, { method: "POST", body, headers: { "Content-Type": "application/json" }, signal: AbortSignal.timeout(60_000) }).catch(() => undefined);
    if (!response || response.status > 500) { // a proxy answers so for a daemon that is away
      showWaiting("Not sent yet. It goes as soon as eternego answers.");
      clearTimeout(timer);
      timer = setTimeout(flush, 3000);
      break;
    }
    const { detail } = await response.json().catch(() => ({ detail: `the message was refused with status ${response.status}; try again` }));
    arrived(next.id);
    if (!response.ok) refused(next, detail);
  }
  sending = false;
}

/** @param {import("./chat-draft.js").Draft} message */
export function post(message) {
  const outgoing = { ...message, time: Date.now() };
  waiting.push(outgoing);
  keep(prefix + message.id, outgoing);
  flush();
}
