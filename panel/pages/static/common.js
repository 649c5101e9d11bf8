// What every page needs: the API, and the forms and buttons that call it.

/** The path of the API for the persona whose page this is. */
export const hers = `/api/persona/${document.body.dataset.persona}`;

/**
 * Returns the element that a selector must find.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function the(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Returns a new element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} html that the server rendered */
export const parse = (html) => make("template", { innerHTML: html }).content;

/** @type {(n: number, thing: string) => string} */
export const counted = (n, thing) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;

/** @param {unknown} failure */
export const cause = (failure) => (failure instanceof Error ? failure.message : String(failure));

/**
 * Makes a request: a GET without a body, a POST with one. It throws the API's own sentence.
 * @param {string} path
 * @param {object} [body]
 * @param {string} [method] of a request without a body, such as DELETE
 */
export async function ask(path, body, method) {
  /** @type {RequestInit} */
  let request = { method };
  if (body instanceof FormData) request = { method: "POST", body };
  else if (body) request = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, request).catch(() => {
    throw new Error("eternego does not answer; start it with `eternego launch` and try again");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

/** @type {(path: string, body?: object, method?: string) => Promise<any>} ask, for an answer in JSON */
export const call = async (path, body, method) => JSON.parse(await (await ask(path, body, method)).text(), exact);

/**
 * Keeps as text a whole number that a script would round.
 * @param {string} _
 * @param {unknown} value
 * @param {{source?: string}} [read]
 */
const exact = (_, value, read) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? read?.source ?? value : value);

/**
 * Shows one of the API's sentences, with what is between backticks as code.
 * @param {Element} place
 * @param {string} text
 * @param {string} [who] the id of the persona that it is about
 */
export function show(place, text, who = document.body.dataset.persona) {
  const whole = text && text.replace(/^(?!eternego)[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase()) + ".";
  place.replaceChildren(...whole.split("`").filter((part, i) => part || i).map((part, i) => {
    if (i % 2 === 0) return part;
    return make("code", { textContent: part });
  }));
  const commands = text.match(/`eternego [^`]*`/g);
  if (commands && who) linkCures(place, who, commands.join()).catch(() => {}); // the sentence stands without them
}

/**
 * Ends a sentence with links to the other pages that do what its commands do.
 * @param {Element} place
 * @param {string} who
 * @param {string} commands
 */
async function linkCures(place, who, commands) {
  const end = place.lastChild;
  const response = await fetch(`/persona/${who}/cures?${new URLSearchParams({ for: commands })}`);
  const { links } = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || place.lastChild !== end) return;
  for (const link of [...links]) {
    if (link.pathname === location.pathname || link.pathname === `${location.pathname}/now`) continue;
    link.className = "cure";
    place.append(" ", link);
  }
}

/**
 * Says how long something has taken once that is long, so that a slow model does not look like a dead one.
 * @param {number} began as performance.now() had it
 */
export function waited(began) {
  const seconds = Math.floor((performance.now() - began) / 1000);
  return seconds < 5 ? "" : ` ${seconds >= 60 ? `${Math.floor(seconds / 60)} min ` : ""}${seconds % 60} s`;
}

/**
 * Runs work with a button disabled, and shows what goes wrong beside it.
 * @param {HTMLButtonElement} button
 * @param {() => Promise<void>} work
 */
export async function busy(button, work) {
  if (button.ariaDisabled) return;
  const error = button.closest("form, dialog")?.querySelector(".error");
  const label = [...button.childNodes];
  if (error) show(error, "");
  button.ariaDisabled = "true"; // unlike disabled, this keeps the focus
  const [began, clock] = [performance.now(), Object.assign(document.createElement("span"), { className: "waited", ariaHidden: "true" })];
  if (button.dataset.busy) button.replaceChildren(button.dataset.busy, clock);
  const ticking = setInterval(() => (clock.textContent = waited(began)), 1000);
  try {
    await work();
  } catch (failure) {
    const sentence = cause(failure);
    if (error) show(error, sentence);
    else tell(sentence, true);
    error?.scrollIntoView({ block: "nearest" });
  } finally {
    clearInterval(ticking);
    button.ariaDisabled = null;
    if (button.dataset.busy) button.replaceChildren(...label);
  }
}

let fading = 0;

/**
 * Says what came of an action. Bad news stays until the next, or a click.
 * @param {string} sentence
 * @param {boolean} [bad]
 */
export function tell(sentence, bad = false) {
  const toast = the("#outcome", HTMLElement);
  show(toast, sentence);
  toast.classList.toggle("bad", bad);
  toast.onclick = () => tell("");
  clearTimeout(fading);
  if (sentence && !bad) fading = setTimeout(tell, 6000, "");
}

/**
 * Draws #view again as the server has it now. The scroll position and focus stay, as do folds and
 * unsaved forms that have an id, but for the form that was just saved.
 * @param {Element | null} [saved]
 */
export async function redraw(saved) {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#view");
  const view = the("#view", HTMLElement);
  if (!fresh) return location.reload();
  const reachable = () => [...view.querySelectorAll("a, button, input, select, textarea, summary")];
  const focused = document.activeElement ? reachable().indexOf(document.activeElement) : -1;
  for (const old of view.querySelectorAll("details[id], form[id][data-edited]")) {
    const next = fresh.querySelector(`#${CSS.escape(old.id)}`);
    if (old instanceof HTMLDetailsElement) next?.toggleAttribute("open", old.open);
    else if (old !== saved) next?.replaceWith(old);
  }
  view.replaceChildren(...fresh.childNodes);
  const again = reachable()[focused];
  if (focused >= 0) (again instanceof HTMLElement && again.checkVisibility() ? again : view).focus({ preventScroll: true });
}

/**
 * Returns a form's fields as the API takes them. A dot in a name nests it, and a colon stands for a dot in a key.
 * A checkbox is true or false, and a number is a number, unless they are among her plain settings, which are text.
 * @param {HTMLFormElement} form
 */
export function fieldsOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.elements) {
    if (!(field instanceof HTMLInputElement || field instanceof HTMLSelectElement || field instanceof HTMLTextAreaElement)) continue;
    if (!field.name || field.disabled || (field instanceof HTMLInputElement && field.type === "radio" && !field.checked)) continue;
    const path = field.name.split(".").map((key) => key.replaceAll(":", "."));
    const value = field instanceof HTMLInputElement && field.type === "checkbox" ? field.checked : field.type === "number" ? Number(field.value) : field.value;
    path.slice(0, -1).reduce((within, key) => (within[key] ??= {}), body)[path[path.length - 1]] = path[0] === "settings" ? String(value) : value;
  }
  return body;
}

/**
 * Does what an element's attributes say: data-confirm asks first, data-post is the route (hers, unless it
 * starts with /api), data-done is said afterwards, and data-then is a page to go to in place of a redraw.
 * @param {HTMLElement} element
 * @param {object} body
 */
async function post(element, body) {
  const { post = "", confirm: question, done = "", then } = element.dataset;
  if (question && !confirm(question)) return;
  const answer = await call(post.startsWith("/api") ? post : hers + post, body);
  if (then) return location.assign(then);
  if (element.closest("#view")) await redraw(element.closest("form"));
  tell(answer?.warning || done, Boolean(answer?.warning));
}

/** @param {HTMLFormElement} form */
const submitter = (form) => the("button:not([type])", HTMLButtonElement, form);

/**
 * Has a form call submit in place of leaving the page.
 * @param {HTMLFormElement} form
 * @param {(fields: FormData) => Promise<void>} submit
 */
export function onSubmit(form, submit) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(submitter(form), () => submit(new FormData(form)));
  });
}

/**
 * Has each button with that attribute, now or later, call act.
 * @param {string} attribute
 * @param {(button: HTMLButtonElement) => Promise<void>} act
 */
export function onPress(attribute, act) {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest(`button[${attribute}]`);
    if (button instanceof HTMLButtonElement) busy(button, () => act(button));
  });
}

onPress("data-post", (button) => post(button, JSON.parse(button.dataset.body ?? "{}")));
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.post) return;
  event.preventDefault();
  busy(submitter(form), () => post(form, fieldsOf(form)));
});
document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) target.closest("form")?.setAttribute("data-edited", "");
});
