// The marks in the roster, and their sum in the tab's title.

import { make } from "./common.js";

const title = document.title;
const names = document.querySelector("#everyone .names");

/** Sums up the marks, and in a crowd brings whoever has one into sight. */
function sum() {
  /** @param {string} who */
  const count = (who) => [...document.querySelectorAll(`${who} [data-unread]`)].reduce((all, badge) => all + Number(badge.getAttribute("data-unread")), 0);
  /** @param {number} n */
  const capped = (n) => (n > 99 ? "99+" : String(n));
  const unread = count(".who");
  const signs = [unread && capped(unread), document.querySelector(".who .asks") && "?"].filter(Boolean);
  document.title = signs.length ? `(${signs.join(" ")}) ${title}` : title;
  navigator.setAppBadge?.(unread + document.querySelectorAll(".who .asks").length).catch(() => {}); // only an installed app has one

  const others = count(".who:not([aria-current])");
  const asks = document.querySelector(".who:not([aria-current]) .asks")?.cloneNode(true) ?? "";
  const badge = others ? make("span", { className: "badge", textContent: capped(others) }) : "";
  document.querySelector("#open-everyone .marks")?.replaceChildren(...[asks, badge].filter(Boolean));

  if (document.querySelector("#find-persona") && !names?.matches(":hover, :focus-within")) {
    names?.prepend(...document.querySelectorAll("[data-who][aria-current]"), ...document.querySelectorAll("[data-who]:not([aria-current]):has(.badge)"));
  }
}

/** @type {Record<string, string>} */
let due = {};
let timer = 0;

/**
 * Shows marks after a moment, so that a reply that is read as it comes leaves none.
 * @param {import("./socket.js").Frame} frame
 */
export function showMarks({ marks = {}, whole }) {
  if (whole) due = Object.fromEntries([...document.querySelectorAll("[data-who]")].map((who) => [who.getAttribute("data-who"), ""]));
  Object.assign(due, marks);
  timer ||= setTimeout(() => {
    for (const who of document.querySelectorAll("[data-who]")) {
      const html = due[who.getAttribute("data-who") ?? ""];
      if (html !== undefined && who.lastElementChild) who.lastElementChild.innerHTML = html;
    }
    [due, timer] = [{}, 0];
    sum();
  }, 250);
}

sum();
