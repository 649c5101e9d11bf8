// Notifications of her messages and questions. The windows of one browser agree by Web Locks on which shows each, so nothing is stored.

import { busy, call, tell } from "./common.js";

/** @typedef {{tag: string, title: string, body: string, link: string, time: number, asks: boolean}} News */

const toggle = document.querySelector("#notify");
const since = document.querySelector("#app-controls")?.getAttribute("data-since");
const possible = "Notification" in window && "serviceWorker" in navigator && "locks" in navigator;
const setting = "notifications";
const watching = "in view"; // the lock of each window that is looked at
const claimFor = 60 * 60 * 1000; // a window that hears of the same news within this time stays silent

function switchedOn() {
  try {
    return possible && Notification.permission === "granted" && localStorage.getItem(setting) === "on";
  } catch {
    return false; // a browser that keeps nothing cannot have been told to
  }
}

/** Whether the person sees this page. For someone who wants notifications, a window behind another does not count. */
export const inView = () => !document.hidden && (document.hasFocus() || !switchedOn());

/** @type {(() => void) | undefined} */
let lookAway;

function showState() {
  const on = switchedOn();
  toggle?.setAttribute("aria-checked", String(on));
  toggle?.querySelector("small")?.replaceChildren(on ? "on" : "off");
  if (!on || !inView()) {
    lookAway?.();
    lookAway = undefined;
  } else if (!lookAway) {
    const looking = new Promise((resolve) => (lookAway = () => resolve(null)));
    navigator.locks.request(watching, { mode: "shared" }, () => looking);
  }
}

async function flip() {
  if (!possible) {
    throw new Error(isSecureContext ? "this browser has no notifications here; on a phone, add the panel to the home screen first" : "a browser notifies only from this machine or an https address; open the panel at one of those");
  }
  const wanted = !switchedOn();
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    throw new Error("the browser does not allow notifications from eternego; allow them in its settings for this site, and try again");
  }
  localStorage.setItem(setting, wanted ? "on" : "off");
  showState();
  tell(wanted ? "you will hear of messages and questions while a window of eternego is open and you are elsewhere" : "notifications are off");
}

/** @type {Set<string>} the tags that this window has dealt with */
const heard = new Set();

/**
 * Shows what is new of one persona, and takes back what has been read or answered.
 * @param {string} id
 * @param {string} marks of hers in the roster
 */
async function announce(id, marks) {
  const [unread, asks] = [marks.includes("data-unread"), marks.includes("badge asks")];
  const registration = await navigator.serviceWorker.ready;
  for (const shown of await registration.getNotifications()) {
    if (shown.tag.startsWith(id) && !(shown.data.asks ? asks : unread)) shown.close();
  }
  /** @type {News[]} */
  const all = unread || asks ? await call(`/persona/${id}/news?since=${since}`) : [];
  const silent = !switchedOn() || (await navigator.locks.query()).held?.some(({ name }) => name === watching);
  for (const { tag, title, body, link, asks } of all.filter(({ tag }) => !heard.has(tag))) {
    heard.add(tag);
    navigator.locks.request(tag, { ifAvailable: true }, async (ours) => {
      if (!ours) return;
      if (!silent) await registration.showNotification(title, { tag, body, icon: "/app/icon-192.png", requireInteraction: asks, data: { link, asks } });
      await new Promise((resolve) => setTimeout(resolve, claimFor));
    });
  }
}

/** @type {Record<string, string> | undefined} everyone's marks, from the first frame on */
let known;
/** @type {Set<string>} */
const due = new Set();

/**
 * Looks for news after a moment, so that a reply that is read as it comes is none.
 * @param {import("./socket.js").Frame} frame
 */
export function hearMarks({ marks = {}, whole }) {
  const before = known ?? marks;
  const changed = whole ? Object.keys({ ...before, ...marks }).filter((id) => (before[id] ?? "") !== (marks[id] ?? "")) : Object.keys(marks);
  known = whole ? marks : Object.assign(before, marks);
  if (!since || !switchedOn()) return;
  for (const id of changed.filter((id) => !due.has(id))) {
    due.add(id);
    setTimeout(() => {
      due.delete(id);
      announce(id, known?.[id] ?? "").catch(() => {}); // her marks still tell of it
    }, 500);
  }
}

if (toggle instanceof HTMLButtonElement) toggle.addEventListener("click", () => busy(toggle, flip));
for (const change of ["focus", "blur", "visibilitychange", "storage"]) addEventListener(change, showState);
showState();
