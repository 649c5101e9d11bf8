// The folds for what she did. What is in one is fetched when it is opened.

import { cause, parse, show, the, waited } from "./common.js";
import { part } from "./chat-parts.js";

const working = the("#working", HTMLElement);

document.addEventListener("toggle", async ({ target: fold }) => {
  if (!(fold instanceof HTMLDetailsElement) || !fold.open || !fold.dataset.load) return;
  const body = the(".body", HTMLElement, fold);
  try {
    body.replaceChildren(await part(fold.dataset.load));
    delete fold.dataset.load;
  } catch (failure) {
    show(body, cause(failure));
  }
}, true);

let began = 0; // of the turn that is under way
const showWait = () => working.querySelector(".busy .waited")?.replaceChildren(waited(began));
setInterval(showWait, 1000);

/**
 * Shows the turn that is under way. A step that has not changed is left alone, and what was opened stays open.
 * @param {string} html
 */
export function showWork(html) {
  const [old, fresh] = [working.firstElementChild, parse(html).firstElementChild];
  the("#stop", HTMLElement).hidden = !fresh?.matches(".busy");
  began = performance.now() - Number(fresh?.getAttribute("data-millis"));
  queueMicrotask(showWait); // once the fold is in place
  if (!old || !fresh) return working.replaceChildren(...(fresh ? [fresh] : []));
  old.className = fresh.className;
  for (const piece of ["summary", ".figures"]) the(piece, HTMLElement, old).replaceChildren(...the(piece, HTMLElement, fresh).childNodes);
  const list = the(".steps", HTMLElement, old);
  const [had, steps] = [[...list.children], [...the(".steps", HTMLElement, fresh).children]];
  steps.forEach((step, i) => {
    if (!had[i]) return list.append(step);
    if (had[i].getAttribute("data-state") === step.getAttribute("data-state")) return;
    the("details", HTMLDetailsElement, step).open = the("details", HTMLDetailsElement, had[i]).open;
    had[i].replaceWith(step);
  });
  for (const step of had.slice(steps.length)) step.remove();
}
