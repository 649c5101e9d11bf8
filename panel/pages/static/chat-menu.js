// The menu over the box, which completes a slash command, its argument or an @file.

import { call, hers, make, the } from "./common.js";

/**
 * @typedef {object} Option
 * @property {string} text that takes the place of what is typed
 * @property {string} label
 * @property {string} [about]
 *
 * @typedef {object} Offer
 * @property {number} from where in the box that begins
 * @property {Option[]} options
 * @property {boolean} [open] the person may mean none of them, so none is chosen at first
 */

const box = the("#say textarea", HTMLTextAreaElement);
const menu = the("#menu", HTMLElement);

/** @typedef {{name: string, aliases?: string[], usage?: string, description: string, plugin?: string, choices?: string[]}} Command */

/** @type {Promise<Command[]> | undefined} */
let commands;
/** @type {Offer} */
let offer = { from: 0, options: [] };
let offeredFor = "";
let chosen = -1;
let asked = 0;

/**
 * @param {string} typed up to the caret
 * @returns {Promise<Offer | undefined>}
 */
async function offerFor(typed) {
  const slashed = /^\/([\p{L}\d_-]*)(?: +(.*))?$/u.exec(typed);
  if (!slashed) commands = undefined; // their choices change, so they are asked for anew each time
  else {
    /** @type {Command[]} */
    const all = await (commands ??= call(`${hers}/commands`));
    const [word, argument] = [slashed[1].toLowerCase(), slashed[2]];
    if (argument === undefined) {
      const fitting = all.filter(({ name, aliases = [] }) => name !== "exit" && [name, ...aliases].some((each) => each.startsWith(word)));
      return { from: 0, options: fitting.map(({ name, usage, description, plugin }) => ({ text: `/${name}${usage ? " " : ""}`, label: `/${name}`, about: plugin ? `${description} [plugin]` : description })) };
    }
    const choices = all.find(({ name, aliases = [] }) => [name, ...aliases].includes(word))?.choices;
    const options = choices?.filter((choice) => choice.toLowerCase().startsWith(argument.toLowerCase())).slice(0, 50).map((text) => ({ text, label: text }));
    if (options) return { from: typed.length - argument.length, options, open: true };
  }
  const named = /(?:^|[\s([{])(@(?:"([^"\n]{0,200})|([^\s"]{0,200})))$/.exec(typed.slice(-210));
  if (!named || named[1].includes("://")) return;
  /** @type {{name: string, media?: boolean, reference: string}[]} */
  const files = await call(`${hers}/references?q=${encodeURIComponent(named[2] ?? named[3])}`);
  return { from: typed.length - named[1].length, options: files.map(({ name, media, reference }) => ({ text: `${reference} `, label: name, about: media ? "her media" : "her workspace" })) };
}

/** @param {number} index */
function choose(index) {
  chosen = index;
  [...menu.children].forEach((item, i) => (item.ariaSelected = String(i === index)));
  menu.children[index]?.scrollIntoView({ block: "nearest" });
  if (menu.children[index]) box.setAttribute("aria-activedescendant", menu.children[index].id);
  else box.removeAttribute("aria-activedescendant");
}

/** @param {Offer} [next] none closes the menu */
export function showMenu(next = { from: 0, options: [] }) {
  [offer, offeredFor, asked] = [next, box.value, asked + 1];
  menu.hidden = !next.options.length;
  menu.replaceChildren(...next.options.map((option, i) => {
    const item = make("li", { id: `option-${i}`, role: "option", onclick: () => take(option) });
    item.append(make("span", { textContent: option.label }), make("small", { textContent: option.about ?? "" }));
    return item;
  }));
  choose(next.open || menu.hidden ? -1 : 0);
}

/** @param {Option} option */
function take({ text }) {
  box.setRangeText(text, offer.from, box.selectionStart, "end");
  showMenu();
  box.focus();
  box.dispatchEvent(new Event("input"));
}

async function lookUp() {
  const turn = ++asked;
  const next = await offerFor(box.value.slice(0, box.selectionStart)).catch(() => (commands = undefined)); // typing goes on without it
  if (turn === asked) showMenu(next);
}

box.addEventListener("input", lookUp);
box.addEventListener("pointerdown", () => showMenu());
menu.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
box.addEventListener("blur", () => showMenu());

/**
 * Reports whether the menu has used a key.
 * @param {KeyboardEvent} event
 */
export function menuTakes({ key, shiftKey }) {
  const typed = box.value.slice(offer.from, box.selectionStart);
  if (!menu.hidden && offeredFor !== box.value && key.length > 1) { // it lags behind quick fingers, so it keeps what still fits
    const wanted = typed.replace(/^@"?/, "").toLowerCase();
    showMenu({ ...offer, options: box.value.startsWith(offeredFor) ? offer.options.filter(({ text }) => text.toLowerCase().includes(wanted)) : [] });
    lookUp();
  }
  if (menu.hidden || shiftKey) return false;
  const { options } = offer;
  const option = options[key === "Tab" ? Math.max(chosen, 0) : chosen];
  const completes = option && (key === "Tab" ? option.text !== typed : option.text.trim() !== typed);
  if (key === "ArrowDown") choose((chosen + 1) % options.length);
  else if (key === "ArrowUp") choose((Math.max(chosen, 0) + options.length - 1) % options.length);
  else if (key === "Escape") showMenu();
  else if ((key === "Tab" || key === "Enter") && completes) take(option);
  else {
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) showMenu();
    return false;
  }
  return true;
}
