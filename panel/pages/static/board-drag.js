// Dragging a todo: with a mouse at once, and with a finger after a short press, so that a swipe still scrolls.

import { Carried, cardsOf, lanes } from "./board-carry.js";
import { make, the } from "./common.js";

const slack = 6; // pixels that a click may wander
const longPress = 280; // milliseconds
const edge = 48; // pixels from an edge within which it scrolls

let dragging = false;

/**
 * Returns how far to scroll, in a frame, for a pointer at that place between two edges.
 * @param {number} at
 * @param {number} low
 * @param {number} high
 */
const pull = (at, low, high) => Math.max(-edge, Math.min(edge, Math.min(0, at - low - edge) + Math.max(0, at - high + edge))) / 4;

/**
 * Has card follow the pointer until signal ends, and shows where it would land.
 * @param {HTMLElement} card
 * @param {{x: number, y: number}} pointer is kept up to date by the caller
 * @param {{x: number, y: number}} grip where it was pressed
 * @param {AbortSignal} signal
 */
function lift(card, pointer, grip, signal) {
  const board = the("#lanes", HTMLElement);
  const box = card.getBoundingClientRect();
  const ghost = make("div", { className: "todo ghost", inert: true });
  ghost.append(...card.cloneNode(true).childNodes);
  ghost.querySelector("[id]")?.removeAttribute("id");
  Object.assign(ghost.style, { width: `${box.width}px`, left: `${box.left}px`, top: `${box.top}px` });
  document.body.append(ghost);
  document.body.classList.add("dragging");
  dragging = true;
  const carried = new Carried(card);

  const aim = () => {
    ghost.style.translate = `${pointer.x - grip.x}px ${pointer.y - grip.y}px`;
    const lane = lanes().find((each) => pointer.x < each.getBoundingClientRect().right + slack) ?? lanes().at(-1);
    if (!lane) return;
    const next = cardsOf(lane).find((each) => {
      const { top, height } = each.getBoundingClientRect();
      return each !== card && pointer.y < top + height / 2;
    });
    carried.place(lane, next ?? null);
    const [across, down] = [board.getBoundingClientRect(), the(".pile", HTMLElement, lane)];
    board.scrollLeft += pull(pointer.x, across.left, across.right);
    down.scrollTop += pull(pointer.y, down.getBoundingClientRect().top, down.getBoundingClientRect().bottom);
  };
  let frame = requestAnimationFrame(function again() {
    aim();
    frame = requestAnimationFrame(again);
  });
  signal.addEventListener("abort", () => {
    cancelAnimationFrame(frame);
    ghost.remove();
    document.body.classList.remove("dragging");
    if (signal.reason === "drop") aim(), carried.putDown();
    else carried.putBack();
    setTimeout(() => (dragging = false)); // after the click that a release makes
  });
}

document.addEventListener("pointerdown", (down) => {
  const card = down.target instanceof Element && down.target.closest(".lane .todo");
  if (!(card instanceof HTMLElement) || down.button !== 0 || !down.isPrimary || document.querySelector(".carried")) return;
  const grip = { x: down.clientX, y: down.clientY };
  const pointer = { ...grip };
  const press = new AbortController();
  const { signal } = press;
  const finger = down.pointerType !== "mouse";
  const begin = () => signal.aborted || !card.isConnected || lift(card, pointer, grip, signal);
  if (finger) setTimeout(begin, longPress);
  addEventListener("pointermove", (event) => {
    if (event.pointerId !== down.pointerId) return;
    Object.assign(pointer, { x: event.clientX, y: event.clientY });
    if (dragging || Math.hypot(pointer.x - grip.x, pointer.y - grip.y) < slack) return;
    if (finger) press.abort();
    else begin();
  }, { signal });
  addEventListener("pointerup", ({ pointerId }) => pointerId === down.pointerId && press.abort("drop"), { signal });
  for (const end of ["pointercancel", "blur"]) addEventListener(end, () => press.abort(), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && press.abort(), { signal });
});

// While a todo is dragged, the browser must not scroll, offer its menu, or follow the link.
for (const kind of ["touchmove", "contextmenu", "click"]) {
  document.addEventListener(kind, (event) => dragging && event.cancelable && event.preventDefault(), { passive: false, capture: true });
}
