// A todo in the hand, whether by pointer or by keys. Nothing is asked of the server until it is put down.

import { complain } from "./board-forms.js";
import { hold } from "./board-live.js";
import { call, tell, the } from "./common.js";

/** @param {Element} within a lane, or its list */
export const cardsOf = (within) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(".todo")]);

export const lanes = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".lane")]);

/** @param {Element} element */
export const laneOf = (element) => /** @type {HTMLElement} */ (element.closest(".lane"));

/**
 * Tells a screen reader what the eye sees.
 * @param {string} words
 */
const announce = (words) => (the("#announced", HTMLElement).textContent = words);

export class Carried {
  /** @param {HTMLElement} card */
  constructor(card) {
    this.card = card;
    this.from = { lane: laneOf(card), next: card.nextElementSibling };
    this.release = hold();
    card.classList.add("carried");
    announce("Picked up. The arrow keys move it, Space puts it down, and Escape puts it back.");
  }

  /**
   * @param {HTMLElement} lane
   * @param {Element | null} next the card that it goes above
   */
  place(lane, next) {
    // The done lane has its newest first, and no other order.
    if ("done" in lane.dataset) next = lane === this.from.lane ? this.from.next : cardsOf(lane).find((each) => each !== this.card) ?? null;
    if (laneOf(this.card) === lane && this.card.nextElementSibling === next) return;
    const focused = this.card.querySelector(":focus");
    this.moving = true;
    the(".todos", HTMLElement, lane).insertBefore(this.card, next);
    if (focused instanceof HTMLElement) focused.focus();
    this.moving = false;
    announce(`${lane.dataset.name}, place ${cardsOf(lane).indexOf(this.card) + 1}`);
  }

  putBack() {
    this.place(this.from.lane, this.from.next);
    return this.putDown();
  }

  async putDown() {
    const { card, from } = this;
    const lane = laneOf(card);
    card.classList.remove("carried");
    try {
      if (lane === from.lane && card.nextElementSibling === from.next) return void announce("It stays where it was.");
      const before = Number(card.nextElementSibling?.getAttribute("data-todo") ?? lane.dataset.next);
      const to = lane === from.lane ? 0 : Number(lane.dataset.lane); // naming its own would fetch back one that a run has moved on
      await call(`/api/board/todos/${card.dataset.todo}/move`, { lane: to, before: "done" in lane.dataset ? 0 : before });
      announce(`It is in ${lane.dataset.name}.`);
      tell("");
    } catch (failure) {
      complain(failure);
      this.place(from.lane, from.next?.parentElement === the(".todos", HTMLElement, from.lane) ? from.next : null);
    } finally {
      await this.release();
    }
  }
}
