// The lanes by keyboard. Each lane is one stop for Tab, and the arrows go from todo to todo.

import { Carried, cardsOf, laneOf, lanes } from "./board-carry.js";

/** @type {Carried | undefined} */
let carried;

/** @param {Element | null | undefined} card */
const focus = (card) => card?.querySelector("a")?.focus();

/**
 * Leaves each lane one todo that Tab reaches.
 * @param {Element | null} [wanted]
 */
function settle(wanted) {
  for (const lane of lanes()) {
    const links = [...lane.querySelectorAll(".todo a")];
    const stop = links.find((link) => link === wanted) ?? links.find((link) => link.getAttribute("tabindex") === "0") ?? links[0];
    for (const link of links) link.setAttribute("tabindex", link === stop ? "0" : "-1");
  }
}

/**
 * Moves the focus, or the todo if it is carried.
 * @param {HTMLElement} card
 * @param {number} across lanes
 * @param {number} down places
 */
function step(card, across, down) {
  const here = lanes().indexOf(laneOf(card));
  const beyond = across > 0 ? lanes().slice(here + 1) : across < 0 ? lanes().slice(0, here).reverse() : [laneOf(card)];
  const lane = beyond.find((each) => carried || cardsOf(each).length);
  if (!lane) return;
  const place = Math.max(0, cardsOf(laneOf(card)).indexOf(card) + down);
  if (carried) carried.place(lane, cardsOf(lane).filter((each) => each !== card)[place] ?? null);
  else focus(cardsOf(lane)[place] ?? cardsOf(lane).at(-1));
}

/** @param {"putDown" | "putBack"} how */
function letGo(how) {
  const was = carried;
  carried = undefined;
  was?.[how]();
}

/** @type {Record<string, [number, number]>} */
const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Home: [0, -Infinity], End: [0, Infinity] };

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.altKey || event.ctrlKey || event.metaKey || document.body.matches(".dragging")) return;
  if (target.matches("input, textarea, select") || !lanes().length) return;
  const card = target.closest(".todo");
  if (key === "/") document.getElementById("find")?.focus();
  else if (key === "?") document.getElementById("keys")?.togglePopover();
  else if (key === "n") (target.closest(".lane") ?? document.querySelector(".lane[data-intake]") ?? lanes()[0]).querySelector("input")?.focus();
  else if (!(card instanceof HTMLElement)) return;
  else if (key in ways) step(card, ...ways[key]);
  else if (carried && (key === " " || key === "Enter")) letGo("putDown");
  else if (carried && key === "Escape") letGo("putBack");
  else if (key === " ") carried = new Carried(card);
  else return;
  event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => target instanceof Element && target.matches(".todo a") && settle(target));
document.addEventListener("focusout", () => carried && !carried.moving && setTimeout(letGo, 0, "putBack"));
document.addEventListener("drawn", () => settle(document.activeElement));
settle();
