import { busy, call, hers, make, onPress, redraw, show, tell, the } from "./common.js";
import { keepPhrase } from "./phrase.js";
import { listen } from "./socket.js";

const view = the("#view", HTMLElement);

/** @param {string} stage */
function showStage(stage) {
  const words = document.querySelector(`#stages [data-stage="${CSS.escape(stage)}"]`);
  if (!words) return;
  the("#doing", HTMLElement).textContent = words.textContent;
  the("#stage", HTMLElement).textContent = stage;
}

let due = 0;

/** Draws the page again in a moment, but not from under a button that is at work. */
function refresh() {
  due ||= setTimeout(() => {
    due = 0;
    if (document.hidden || view.querySelector("[aria-disabled]")) return;
    redraw().catch(() => {}); // her state says "offline"
  }, 500);
}

// Her diary changes only by night, and its page may be showing her words.
const follows = !location.pathname.endsWith("/diary");
let first = true;

listen(() => "", ({ type, stage = "" }) => {
  const ended = type === "done" || type === "error";
  if (type === "stage" || ended) showStage(stage);
  if (follows && (ended || (type === "status" && !first))) refresh();
  if (type === "status") first = false;
});
if (follows) document.addEventListener("visibilitychange", refresh);
if (document.querySelector(".lanes")) setInterval(refresh, 60_000);

onPress("data-phrase", async ({ dataset }) => {
  if (dataset.phrase && !confirm(dataset.phrase)) return;
  const her = await call(hers);
  const { recovery_phrase, warning } = await call(`${hers}/diary/new-phrase?offer=true`, {});
  const place = document.createElement("div");
  view.replaceChildren(make("h2", { textContent: "Her 24 words" }), place);
  await keepPhrase(place, recovery_phrase, her);
  await redraw();
  view.focus();
  tell(warning || "her diary is written under her new words", Boolean(warning));
});

/** @typedef {{verdict: string, text: string, cure?: string, fixable?: boolean}} Finding */

/** @param {Finding} finding */
function rowOf({ verdict, text, cure }) {
  /** @type {Record<string, string[]>} */
  const tags = { ok: ["fine", "good"], note: ["note", ""], wrong: ["wrong", "bad"], fixed: ["mended", "good"] };
  const [row, words] = [make("li", { className: "row" }), document.createElement("p")];
  show(words.appendChild(document.createElement("span")), text);
  if (cure) show(words.appendChild(document.createElement("small")), cure);
  row.append(words, make("span", { className: `tag ${tags[verdict][1]}`, textContent: tags[verdict][0] }));
  return row;
}

onPress("data-examine", async ({ dataset }) => {
  const form = the("#checkup", HTMLFormElement);
  form.dataset.edited = ""; // so that a redraw keeps the findings
  const asked = { fix: dataset.examine === "fix" };
  /** @type {Finding[]} */
  const shared = (await call("/api/doctor", asked)).findings; // first, since its cures may let hers be read
  /** @type {Finding[]} */
  const own = (await call(`${hers}/doctor`, asked)).findings;
  the("ul", HTMLElement, form).replaceChildren(...own.map(rowOf));
  the("h3 + ul", HTMLElement, form).replaceChildren(...shared.map(rowOf));
  the("h3", HTMLElement, form).hidden = false;
  the("[data-examine=fix]", HTMLElement, form).hidden = ![...own, ...shared].some((each) => each.fixable);
  if (dataset.examine) the("[data-examine]", HTMLElement, form).focus();
});

/** @param {HTMLFormElement} form */
async function verify(form) {
  const words = the("textarea", HTMLTextAreaElement, form);
  const verdict = the("#verdict", HTMLElement);
  verdict.replaceChildren();
  /** @type {{file: string, ok: boolean, earlier?: boolean, problem?: string}[]} */
  const all = await call(`${hers}/diary/verify`, { recovery_phrase: words.value });
  const [whole, earlier] = [all.filter((each) => each.ok).length, all.filter((each) => each.earlier).length];
  const faulty = all.filter((each) => !each.ok && !each.earlier);
  const entries = (/** @type {number} */ count) => (count === 1 ? "1 entry" : `${count} entries`);
  const said = verdict.appendChild(document.createElement("p"));
  said.textContent = faulty.length ? `These words open ${entries(whole)}, but not:` : `These are her words. They open ${entries(whole)}, with nothing damaged.`;
  if (faulty.length) {
    const lines = faulty.map(({ file, problem }) => make("li", { textContent: `${file}: ${problem}` }));
    verdict.appendChild(document.createElement("ul")).append(...lines);
  }
  if (earlier) verdict.appendChild(document.createElement("p")).textContent = `Her earlier words are needed for ${entries(earlier)} from before these.`;
  words.value = "";
}

/** @param {HTMLFormElement} form */
async function remove(form) {
  const plain = (name = "") => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
  if (plain(the("input", HTMLInputElement, form).value) !== plain(form.dataset.name)) throw new Error("that is not her name, so nothing was deleted");
  await call(`${hers}/delete`, {});
  location.replace("/");
}

// The forms are drawn anew, so the listener is not on them.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches("#verify, #delete")) return;
  event.preventDefault();
  busy(the("button", HTMLButtonElement, form), () => (form.matches("#verify") ? verify(form) : remove(form)));
});
