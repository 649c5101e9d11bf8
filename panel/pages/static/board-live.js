// Keeps a page of the board as the server has it, and touches only what differs.

import { the } from "./common.js";

const view = the("#view", HTMLElement);

/** What the person did to an element, which the server knows nothing of. */
const theirs = ["open", "aria-disabled", "tabindex", "data-edited"];

/**
 * Makes old like fresh. A form that is being filled in, and what was said to be wrong with one, stay as they are.
 * @param {Node} old
 * @param {Node} fresh
 */
function mend(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches(".error[role], [data-keep]") || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (theirs.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (old.matches("form[data-edited]")) return;
  mendChildren(old, fresh);
  if (old instanceof HTMLFormElement) old.reset();
}

/**
 * Pairs children by their id, and those without one in order.
 * @param {Element} old
 * @param {Element} fresh
 */
function mendChildren(old, fresh) {
  /** @param {Node} node */
  const key = (node) => node.nodeName + (node instanceof Element ? `#${node.getAttribute("id") ?? ""}.${node.classList[0] ?? ""}` : "");
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of old.childNodes) spare.get(key(child))?.push(child) ?? spare.set(key(child), [child]);
  const wanted = [...fresh.childNodes].map((child) => {
    const same = spare.get(key(child))?.shift();
    if (same) mend(same, child);
    return same ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let place = old.firstChild;
  for (const child of wanted) {
    // Moving what has the focus would take that from it, so its neighbours move.
    while (place && place !== child && child.contains(document.activeElement)) place = place.nextSibling;
    if (child === place) place = place.nextSibling;
    else old.insertBefore(child, place);
  }
}

/** Returns the view as the server has it now, or null if it does not answer. */
export async function served() {
  const text = await fetch(location.href).then((response) => response.text()).catch(() => "");
  return new DOMParser().parseFromString(text, "text/html").querySelector("#view");
}

let holds = 0;
let version = 0;
let stale = false;
/** @type {Promise<void> | undefined} */
let drawing;

async function draw() {
  while (stale && !holds) {
    stale = false;
    const asked = version;
    const fresh = await served(); // if there is none, the socket asks again once it is back
    if (asked !== version) stale = true;
    else if (fresh) {
      const focused = document.activeElement;
      mendChildren(view, fresh);
      if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus();
      document.dispatchEvent(new Event("drawn"));
    }
  }
}

/** Draws the page again, unless it is held; then it is drawn on release. */
export function refresh() {
  stale = true;
  return (drawing ??= draw().finally(() => (drawing = undefined)));
}

/** Keeps the page still until what it returns is called. An answer that is on its way is not used. */
export function hold() {
  holds++;
  version++;
  return () => {
    holds--;
    return refresh();
  };
}

/**
 * Shows the same page with another query.
 * @param {string} address
 */
export function turnTo(address) {
  history.replaceState(null, "", address);
  version++;
  return refresh();
}

document.addEventListener("board", async (event) => {
  const run = event instanceof CustomEvent && event.detail;
  if (run && !document.querySelector(`[data-run="${run}"]`)) return;
  the("#offline", HTMLElement).hidden = true;
  if (!document.hidden) await refresh();
  document.body.dataset.live = "";
});
document.addEventListener("lost", () => (the("#offline", HTMLElement).hidden = false));
document.addEventListener("visibilitychange", () => document.hidden || refresh());

// A button that is drawn again between the press and the release would lose its click.
document.addEventListener("pointerdown", ({ button }) => {
  if (button !== 0) return;
  holds++;
  const pressed = new AbortController();
  const release = () => {
    pressed.abort();
    setTimeout(() => --holds || (stale && refresh()));
  };
  for (const end of ["pointerup", "pointercancel", "blur", "change"]) addEventListener(end, release, { signal: pressed.signal });
});
