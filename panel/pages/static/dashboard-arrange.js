// Moving and resizing panels, by pointer and by keys. A panel has a column, a size and a place in
// the order; the browser's grid gives it its row, by the same rule as the server.

import { onPress, tell, the } from "./common.js";
import { change, grid, holding, panelOf, putInOrder } from "./dashboard-live.js";

const columns = 12, tallest = 16;

/** @typedef {{panel: HTMLElement, col: number, w: number, h: number, row: number}} Place */

const gap = () => parseFloat(getComputedStyle(grid).rowGap);
const rowHeight = () => parseFloat(getComputedStyle(grid).getPropertyValue("--row")) + gap();
const oneColumn = () => getComputedStyle(grid).gridAutoRows === "auto";

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
const within = (value, least, most) => Math.max(least, Math.min(most, value));

/** @returns {Place[]} */
function places() {
  const top = grid.getBoundingClientRect().top;
  return [...grid.children].map(panelOf).map((panel) => ({
    panel, col: Number(panel.dataset.col), w: Number(panel.dataset.w), h: Number(panel.dataset.h),
    row: Math.round((panel.getBoundingClientRect().top - top) / rowHeight()),
  }));
}

/**
 * @param {Place} a
 * @param {Place} b
 */
const shareColumns = (a, b) => a !== b && a.col < b.col + b.w && b.col < a.col + a.w;

/** @param {Place[]} all */
function draw(all) {
  all.forEach(({ panel, col, w, h }, i) => {
    Object.assign(panel.dataset, { col, w, h });
    panel.style.order = String(i);
  });
}

/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/**
 * Stores the places as they are drawn, after any that are on their way.
 * @param {Place[]} all
 * @param {HTMLElement} moved
 */
function save(all, moved) {
  draw(all);
  putInOrder(all.map(({ panel }) => panel));
  for (const { panel } of all) panel.style.order = "";
  const now = places(), own = now.find(({ panel }) => panel === moved);
  if (own) the("#placed", HTMLElement).textContent = oneColumn() ? `Place ${now.indexOf(own) + 1} of ${now.length}` : `Column ${own.col + 1}, row ${own.row + 1}, ${own.w} wide and ${own.h} high`;
  if (!oneColumn()) putInOrder(now.sort((a, b) => a.row - b.row || a.col - b.col).map(({ panel }) => panel));
  const body = { places: all.map(({ panel, col, w, h }, row) => ({ id: Number(panel.dataset.id), col, row, w, h })) };
  const before = saving;
  saving = holding(() => before.then(() => change("/layout", body))).catch((failure) => tell(failure.message, true));
}

/**
 * Has two panels trade places: side by side within the room that they take together, or else each in the other's.
 * @param {Place[]} all
 * @param {Place} a
 * @param {Place} b
 */
function trade(all, a, b) {
  const [left, right] = a.col < b.col ? [a, b] : [b, a];
  if (shareColumns(a, b) || a.w === b.w) [a.col, b.col] = [Math.min(b.col, columns - a.w), Math.min(a.col, columns - b.w)];
  else [left.col, right.col] = [right.col + right.w - left.w, left.col];
  return all.map((place) => (place === a ? b : place === b ? a : place));
}

/**
 * Returns the order with own just before other, or last if there is none.
 * @param {Place[]} all
 * @param {Place} own
 * @param {Place} [other]
 */
function before(all, own, other) {
  const rest = all.filter((place) => place !== own);
  rest.splice(other ? rest.indexOf(other) : rest.length, 0, own);
  return rest;
}

/**
 * Moves a panel one step, or with resize makes it that much larger.
 * @param {HTMLElement} panel
 * @param {number} across
 * @param {number} down
 * @param {boolean} resize
 */
function step(panel, across, down, resize) {
  let all = places();
  const at = all.findIndex((place) => place.panel === panel), own = all[at];
  if (resize) {
    Object.assign(own, { w: within(own.w + across, 1, columns - own.col), h: within(own.h + down, 1, tallest) });
    all = before(all, own, all.find((place) => place.row >= own.row && shareColumns(place, own)) ?? all[at + 1]);
  } else if (oneColumn()) {
    const other = all[at + across + down];
    if (other) all = trade(all, own, other);
  } else if (down) {
    const other = down < 0 ? all.slice(0, at).reverse().find((place) => shareColumns(place, own)) : all.slice(at).find((place) => shareColumns(place, own));
    if (other) all = down < 0 ? before(all, own, other) : before(all, own, all[all.indexOf(other) + 1]);
  } else {
    const next = { ...own, col: within(own.col + across, 0, columns - own.w) };
    const other = all.find((place) => place !== own && place.row === own.row && shareColumns(place, next));
    if (other) all = trade(all, own, other);
    else own.col = next.col;
  }
  save(all, panel);
  panel.scrollIntoView({ block: "nearest" });
}

grid.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!way || event.altKey || !(event.target instanceof Element) || !event.target.matches(".grip")) return;
  event.preventDefault();
  step(panelOf(event.target), way[0], way[1], event.shiftKey);
});

onPress("data-step", async (button) => step(panelOf(button), 0, Number(button.dataset.step), false));

/**
 * Returns the places that a drag of so many columns and rows leads to.
 * @param {Place[]} began
 * @param {HTMLElement} panel
 * @param {number} across
 * @param {number} down
 * @param {boolean} resize
 */
function dragged(began, panel, across, down, resize) {
  const all = began.map((place) => ({ ...place })), own = all[began.findIndex((place) => place.panel === panel)];
  if (resize) {
    Object.assign(own, { w: within(own.w + across, 1, columns - own.col), h: within(own.h + down, 1, tallest) });
    return all;
  }
  const target = { ...own, col: within(own.col + across, 0, columns - own.w), row: own.row + down };
  const met = all.find((place) => place !== own && place.row === target.row && Math.abs(2 * place.col + place.w - 2 * target.col - own.w) <= Math.max(place.w, own.w)
    && (place.row === own.row || (place.w === own.w && place.h === own.h)));
  if (met) return trade(all, own, met);
  own.col = target.col;
  // Going down it passes a panel when its foot does, and going up when its head does.
  const edge = down > 0 ? target.row + own.h : target.row;
  return before(all, own, all.find((place) => shareColumns(place, own) && place.row + place.h / 2 > edge));
}

grid.addEventListener("pointerdown", (press) => {
  const handle = press.target instanceof Element && press.target.closest(".grip, .corner, .panel > header h2");
  if (!handle || press.button !== 0 || oneColumn() || (press.pointerType === "touch" && handle.matches("h2"))) return;
  const panel = panelOf(handle), began = places(), scroller = the("#scroll", HTMLElement), scrolled = scroller.scrollTop;
  const pitch = (grid.clientWidth + gap()) / columns, over = new AbortController();
  let now = began;
  holding(() => new Promise((done) => {
    /** @param {boolean} keep */
    const end = (keep) => {
      over.abort();
      panel.classList.remove("carried");
      if (now !== began) save(keep ? now : began, panel);
      done(null);
    };
    addEventListener("pointermove", ({ clientX, clientY }) => {
      scroller.scrollTop += clientY > innerHeight - 40 ? 12 : clientY < 40 ? -12 : 0;
      const across = Math.round((clientX - press.clientX) / pitch), down = Math.round((clientY - press.clientY + scroller.scrollTop - scrolled) / rowHeight());
      if (now === began && !across && !down) return;
      panel.classList.add("carried");
      draw((now = across || down ? dragged(began, panel, across, down, handle.matches(".corner")) : [...began]));
    }, { signal: over.signal });
    addEventListener("pointerup", () => end(true), { signal: over.signal });
    addEventListener("pointercancel", () => end(false), { signal: over.signal });
    addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal: over.signal });
  }));
});
