// The service worker. It keeps the page that says eternego is away, and nothing else; and it opens what a notification is about.

const worker = /** @type {any} */ (self); // a worker's types cannot be loaded beside a page's
const awayPage = "/app/away";
const kept = [awayPage, "/app/away.js", "/signin/style.css"];

worker.addEventListener("install", (/** @type {any} */ event) => {
  event.waitUntil(caches.open("away").then((cache) => cache.addAll(kept)).then(() => worker.skipWaiting()));
});

// With preloading a page is asked for by the browser itself, whose headers tell the daemon where the request came from.
worker.addEventListener("activate", (/** @type {any} */ event) => {
  event.waitUntil(Promise.all([worker.registration.navigationPreload?.enable(), worker.clients.claim()]));
});

/**
 * Returns the daemon's answer, or what is kept under path if there is none.
 * @param {{request: Request, preloadResponse?: Promise<Response | undefined>}} event
 * @param {string} path
 */
async function answer({ request, preloadResponse }, path) {
  const response = await Promise.resolve(preloadResponse).then((early) => early ?? fetch(request)).catch(() => undefined);
  const byProxy = response && response.status > 501 && !response.headers.get("Content-Type")?.includes("json");
  return response && !byProxy ? response : (await caches.match(path)) ?? response ?? Response.error();
}

worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const { method, mode, url } = event.request;
  const path = mode === "navigate" ? awayPage : new URL(url).pathname;
  if (method === "GET" && kept.includes(path)) event.respondWith(answer(event, path));
});

/**
 * Brings a chat to the front: in the window that has it, or one that has another chat, or a new one.
 * Any other page is left alone, since it may hold a form that is not saved.
 * @param {string} link
 */
async function openChat(link) {
  /** @type {any[]} */
  const windows = await worker.clients.matchAll({ type: "window" });
  const there = windows.find(({ url }) => url === new URL(link, location.href).href);
  if (there) return there.focus();
  const chat = windows.find(({ url }) => /^\/persona\/[^/]+\/chat$/.test(new URL(url).pathname));
  return chat ? (await chat.focus()).navigate(link) : worker.clients.openWindow(link);
}

worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(openChat(event.notification.data.link));
});
