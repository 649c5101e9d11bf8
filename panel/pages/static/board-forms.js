// The board's forms and buttons. They are those of common.js, but the page is mended in place afterwards,
// and a form can hold lists, todos and choices that stand for several fields.

import { hold, refresh, served } from "./board-live.js";
import { busy, call, fieldsOf, onPress, tell, the } from "./common.js";

/**
 * Returns the id of the todo that a field names as "#12" and its title, or 0 if it is empty.
 * @param {string} text
 */
function picked(text) {
  const id = /^#(\d+)|^(\d+)$/.exec(text.trim());
  if (!id && text.trim()) throw new Error("choose a todo from the list that opens as you type, or write its number, such as #12");
  return Number(id?.[1] ?? id?.[2] ?? 0);
}

/**
 * Returns a form as the API takes it. Beside named fields, data-list gathers ticked boxes and words between commas,
 * data-map gathers values by data-key, data-pick is a todo, and the value of data-merge is JSON with any fields.
 * @param {HTMLFormElement} form
 */
function bodyOf(form) {
  const body = fieldsOf(form);
  for (const field of form.querySelectorAll("input, select")) {
    if (!(field instanceof HTMLInputElement || field instanceof HTMLSelectElement) || field.closest(".layout:not(:has([type=radio]:checked))")) continue;
    const { list, map, key = "", pick, merge } = field.dataset;
    if (merge !== undefined) Object.assign(body, JSON.parse(field.value));
    else if (map) body[map] = { ...body[map], ...(field.value && { [key]: field.value }) };
    else if (pick === "parent") body.parent = picked(field.value);
    else if (pick) body[pick] = [...(body[pick] ?? []), picked(field.value)].filter(Boolean);
    else if (list && field.type !== "checkbox") (body[list] ??= []).push(...field.value.split(",").map((word) => word.trim()).filter(Boolean));
    else if (list) (body[list] ??= []).push(...(field.matches(":checked") ? [field.value] : []));
  }
  return body;
}

/** @type {(a: unknown, b: unknown) => boolean} */
const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/**
 * Returns what a form held before the person began on it.
 * @param {HTMLFormElement} form
 */
function startOf(form) {
  const untouched = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  untouched.reset();
  return bodyOf(untouched);
}

/**
 * Returns only what the person changed, so that saving a title does not undo what a persona has written meanwhile.
 * @param {HTMLFormElement} form
 */
function changesOf(form) {
  const before = startOf(form);
  return Object.fromEntries(Object.entries(bodyOf(form)).filter(([key, value]) => differ(value, before[key])));
}

/** @type {WeakMap<HTMLFormElement, string[]>} the changes by others that the person was last told of */
const told = new WeakMap();

/**
 * Throws, once, if saving a form would replace what someone else has put in the same field meanwhile.
 * @param {HTMLFormElement} form
 */
async function warnOfOthers(form) {
  const alike = `form[data-do="${CSS.escape(form.dataset.do ?? "")}"]`;
  const place = [...document.querySelectorAll(alike)].indexOf(form);
  const twin = (await served())?.querySelectorAll(alike)[place];
  if (!(twin instanceof HTMLFormElement)) return;
  const [before, now] = [startOf(form), bodyOf(twin)];
  const lost = Object.entries(changesOf(form)).filter(([key, mine]) => differ(now[key], before[key]) && differ(now[key], mine)).map(([key]) => {
    const readable = twin.querySelector(`[name="${key}"], [data-list="${key}"]`);
    return `the ${key.replaceAll("_", " ")} was changed meanwhile${readable ? `, to “${now[key]}”` : ""}`;
  });
  if (!lost.length || !differ(lost, told.get(form))) return;
  told.set(form, lost);
  throw new Error(`${lost.join("; ")}; save again to put yours in its place`);
}

/**
 * Does what an element's attributes say: data-do is a method and a route, which data-name ends; data-confirm asks first;
 * data-done is said afterwards; and data-then is a page to go to, in which ID stands for that of the answer.
 * @param {HTMLElement} element
 * @param {object} body
 */
async function act(element, body) {
  const { do: action = "", name = "", confirm: question, done = "", then } = element.dataset;
  if (question && !confirm(question)) return;
  const [method, route] = action.split(" ");
  const release = hold();
  let typedOn = false; // while the answer was on its way; the form then stays as it is
  element.addEventListener("input", () => (typedOn = true), { once: true });
  try {
    const answer = await call(`/api/board${route}${encodeURIComponent(name)}`, method === "POST" ? body : undefined, method);
    if (element instanceof HTMLFormElement && !typedOn) putAway(element);
    if (then) return location.assign(then.replace("ID", answer.id));
  } finally {
    await release();
  }
  if (element instanceof HTMLFormElement && !("edited" in element.dataset)) element.reset();
  tell(done);
}

/**
 * Lets a form follow the server again, and closes its fold.
 * @param {HTMLFormElement} form
 */
function putAway(form) {
  delete form.dataset.edited;
  told.delete(form);
  form.querySelector(".error")?.replaceChildren();
  const fold = form.closest("details");
  if (fold?.contains(document.activeElement)) fold.querySelector("summary")?.focus();
  fold?.removeAttribute("open");
}

/** @param {HTMLFormElement} form */
const send = async (form) => act(form, "changes" in form.dataset ? changesOf(form) : bodyOf(form));

/** @param {unknown} failure */
export const complain = (failure) => tell(failure instanceof Error ? failure.message : String(failure), true);

onPress("data-do", (button) => act(button, JSON.parse(button.dataset.body ?? "{}")));

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.do) return;
  event.preventDefault();
  if ("atOnce" in form.dataset) return;
  busy(the("button:not([type])", HTMLButtonElement, form), async () => {
    if ("changes" in form.dataset) await warnOfOthers(form);
    await send(form);
  });
});

document.addEventListener("change", ({ target }) => {
  const form = target instanceof Element && target.closest("form[data-at-once]");
  if (!(form instanceof HTMLFormElement) || !form.reportValidity()) return;
  send(form).catch((failure) => {
    putAway(form);
    form.reset();
    complain(failure);
  });
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || target.type !== "reset" || !target.form) return;
  putAway(target.form);
  refresh();
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target instanceof HTMLTextAreaElement) target.form?.requestSubmit();
});

addEventListener("beforeunload", (event) => {
  /** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */
  const texts = document.querySelectorAll("form[data-edited]:not([role=search]) :is(textarea, input:not([type]))");
  if ([...texts].some((field) => field.value !== field.defaultValue)) event.preventDefault();
});

// A field for a todo offers those that match what is typed.
document.addEventListener("input", async ({ target: field }) => {
  if (!(field instanceof HTMLInputElement) || !field.dataset.pick || /^#\d+ /.test(field.value)) return;
  const search = field.value;
  const found = await call(`/api/board/todos?${new URLSearchParams({ project: field.dataset.among ?? "", search, limit: "12" })}`).catch(() => ({ todos: [] }));
  if (field.value !== search) return;
  field.list?.replaceChildren(...found.todos.map((/** @type {{id: number, title: string}} */ todo) => new Option("", `#${todo.id} ${todo.title}`)));
});
