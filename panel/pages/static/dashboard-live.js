// Keeps the page as the server has its dashboard. Only what has changed is replaced, so the focus and scroll positions stay.

import { call, parse, the } from "./common.js";
import { connect } from "./socket.js";

const id = the("[data-dashboard]", HTMLElement).dataset.dashboard;
export const route = `/api/dashboards/${id}`;
export const grid = the("#grid", HTMLElement);

/**
 * Changes the dashboard. What comes of it arrives over the socket.
 * @param {string} path
 * @param {object} body
 */
export const change = (path, body) => call(`${route}${path}?wait=false`, body);

/** @param {Element} within */
export const panelOf = (within) => /** @type {HTMLElement} */ (within.closest(".panel"));

/** @type {WeakMap<Element, string>} how the server sent each part */
const sent = new WeakMap();
for (const part of document.querySelectorAll("#filters, .panel > *")) sent.set(part, part.outerHTML);

/**
 * @param {Element} old
 * @param {Element} next
 */
function renew(old, next) {
  if (sent.get(old) === next.outerHTML) return;
  sent.set(next, next.outerHTML);
  const { scrollTop, scrollLeft } = old;
  const focused = old.contains(document.activeElement) && document.activeElement?.getAttribute("data-focus");
  old.replaceWith(next);
  Object.assign(next, { scrollTop, scrollLeft });
  const again = [next, ...next.querySelectorAll("[data-focus]")].find((each) => each.getAttribute("data-focus") === focused);
  if (again instanceof HTMLElement || again instanceof SVGElement) again.focus({ preventScroll: true });
}

/**
 * Returns the panel of the page that now shows next.
 * @param {Element} next
 */
function renewPanel(next) {
  const old = document.getElementById(next.id), parts = [...next.children];
  if (old?.classList[1] !== next.classList[1]) { // its kind
    old?.replaceWith(next);
    for (const part of parts) sent.set(part, part.outerHTML);
    return next;
  }
  old.ariaBusy = next.ariaBusy;
  parts.forEach((part, i) => renew(old.children[i], part));
  return old;
}

/** @param {DocumentFragment} fresh */
function renewAll(fresh) {
  const filters = the("#filters", HTMLElement, fresh), panels = [...fresh.querySelectorAll(".panel")];
  document.title = `${(the("#title", HTMLElement).textContent = filters.dataset.title ?? "")} · eternego`;
  renew(the("#filters", HTMLElement), filters);
  for (const old of [...grid.children]) if (!panels.some((next) => next.id === old.id)) old.remove();
  const order = panels.map((next) => {
    const panel = renewPanel(next);
    for (const name of holds ? [] : ["data-col", "data-w", "data-h"]) panel.setAttribute(name, next.getAttribute(name) ?? "");
    if (panel.parentElement !== grid) grid.append(panel);
    return panel;
  });
  if (!holds) putInOrder(order);
}

/**
 * Moves the panels around the one that has the focus, since moving that one would take it away.
 * @param {Element[]} order
 */
export function putInOrder(order) {
  if (order.every((panel, i) => grid.children[i] === panel)) return;
  const at = Math.max(0, order.findIndex((panel) => panel.contains(document.activeElement)));
  order[at].before(...order.slice(0, at));
  order[at].after(...order.slice(at + 1));
}

let holds = 0;

/**
 * Keeps the server's places from the page while work lasts, since they would be older than what it shows.
 * @param {() => Promise<unknown>} work
 */
export async function holding(work) {
  holds++;
  try {
    await work();
  } finally {
    holds--;
  }
}

let opened = false;
connect(() => `dashboards/${id}`, ({ type, html }) => {
  if (!html) return location.assign("/dashboards");
  if (type === "dashboard_panel") return void renewPanel(the(".panel", HTMLElement, parse(html)));
  renewAll(parse(html));
  the("#offline", HTMLElement).hidden = true;
  document.body.dataset.live = "";
  if (!opened) change("/refresh", { stale: true }).catch(() => {}); // a daemon that is away shows as offline
  opened = true;
}, () => (the("#offline", HTMLElement).hidden = false));
