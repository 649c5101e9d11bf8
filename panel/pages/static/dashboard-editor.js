// The dialog in which a panel is made or changed.

import { call, counted, make, onPress, onSubmit, show, the } from "./common.js";
import { change, panelOf, route } from "./dashboard-live.js";

const dialog = the("#editor", HTMLDialogElement), form = the("form", HTMLFormElement, dialog);
const tables = the("#tables", HTMLElement), trial = the("#trial", HTMLElement);
const names = { prompt: "A question", sql: "A query", static: "A note", header: "A heading" };

/** @type {any} the panel as the API has it, or only its kind */
let panel;
let owner = "";

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @param {string} text is put where the cursor of the query or the prompt is */
function inserter(text, label = text) {
  const box = field(panel.kind), insert = () => {
    box.setRangeText(text, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
    box.focus();
  };
  return make("button", { type: "button", className: "word", tabIndex: -1, onclick: insert }, label);
}

async function listTables() {
  const source = field("source").value;
  /** @param {string} name */
  const quoted = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`);
  try {
    /** @type {{name: string, columns: {name: string, type: string}[]}[]} */
    const all = await call(`/api/dashboard-sources/tables?source=${encodeURIComponent(source)}`);
    if (source !== field("source").value) return;
    tables.replaceChildren(...all.map(({ name, columns }) => make("div", {}, make("strong", {}, inserter(quoted(name), name)),
      ...columns.map((column) => make("p", {}, inserter(quoted(column.name), column.name), make("small", {}, column.type))))));
    if (!all.length) tables.textContent = "It has no tables yet.";
  } catch (failure) {
    show(tables, failure instanceof Error ? failure.message : "");
  }
}

async function listFiles() {
  const own = panel.files?.[0], list = field("file");
  list.replaceChildren(new Option("None", ""), ...(own ? [new Option(own, own, true, true)] : []));
  /** @type {{files: {name: string, type: string}[]}} */
  const { files } = owner ? await call(`/api/persona/${owner}/media`).catch(() => ({ files: [] })) : { files: [] }; // she may be gone
  list.append(...files.filter(({ name, type }) => name !== own && /^image\/|pdf$/.test(type)).map(({ name }) => new Option(name, name)));
}

/** @param {(dashboard: any) => any} pick */
async function open(pick) {
  const dashboard = await call(route);
  panel = pick(dashboard);
  owner = panel.by ?? dashboard.persona ?? "";
  form.reset();
  for (const part of form.querySelectorAll("[data-for]")) {
    const unused = !part.getAttribute("data-for")?.split(" ").includes(panel.kind);
    for (const control of [part, ...part.querySelectorAll("textarea")]) control.toggleAttribute("disabled", unused);
    part.toggleAttribute("hidden", unused);
  }
  if (panel.source && !form.querySelector(`[name=source] [value="${CSS.escape(panel.source)}"]`)) field("source").append(new Option(panel.source, panel.source));
  const given = { show: panel.kind === "sql" ? "table" : "text", ...panel, ...panel.rules?.[0], defaults: Object.entries(panel.defaults ?? {}).map((pair) => pair.join(" = ")).join("\n") };
  for (const name of ["title", "show", "text", "prompt", "source", "sql", "schedule", "column", "param", "defaults"]) if (given[name]) field(name).value = given[name];
  the("h2", HTMLElement, dialog).textContent = names[/** @type {keyof names} */ (panel.kind)];
  /** @type {string[]} */
  const keys = [
    ...(dashboard.parameters ?? []).flatMap((/** @type {any} */ { key, type }) => (type === "date-range" ? [`${key}_from`, `${key}_to`] : key)),
    ...dashboard.panels.flatMap((/** @type {any} */ { rules = [] }) => rules.map((/** @type {any} */ rule) => rule.param)), "today",
  ];
  the("#blanks", HTMLElement).replaceChildren("It can use ", ...[...new Set(keys)].flatMap((key) => [inserter(`{${key}}`), " "]));
  for (const place of [trial, tables, the(".error", HTMLElement, form)]) place.replaceChildren();
  the("#add", HTMLDialogElement).close();
  dialog.showModal();
  if (panel.kind === "sql") await listTables();
  if (panel.kind === "static") await listFiles();
}

/** Returns the panel as the form has it. */
function design() {
  const [title, show, text, prompt, source, sql, schedule, column, param, file] =
    ["title", "show", "text", "prompt", "source", "sql", "schedule", "column", "param", "file"].map((name) => field(name).value);
  const lines = field("defaults").value.split("\n").filter((line) => line.trim()).map((line) => line.split("="));
  const files = file === panel.files?.[0] ? panel.files : file ? [file] : [];
  return {
    kind: panel.kind, title, show, text, prompt, source, sql, schedule, files, by: files.length ? owner : panel.by,
    defaults: Object.fromEntries(lines.map(([key, ...value]) => [key.trim(), value.join("=").trim()])),
    rules: [...(column || param ? [{ column, param: param || column.toLowerCase() }] : []), ...(panel.rules ?? []).slice(1)],
  };
}

onPress("data-new", (button) => open(() => ({ kind: button.dataset.new })));
onPress("data-edit", (button) => open(({ panels }) => panels.find((/** @type {any} */ { id }) => String(id) === panelOf(button).dataset.id)));
field("source").addEventListener("change", listTables);

onPress("data-try", async () => {
  trial.replaceChildren();
  /** @type {{columns: string[], rows: unknown[][], more?: boolean}} */
  const { columns, rows, more } = await call(`${route}/query`, design());
  const table = make("table", {}, make("tr", {}, ...columns.map((name) => make("th", {}, name))),
    ...rows.slice(0, 5).map((row) => make("tr", {}, ...row.map((cell) => make("td", {}, String(cell ?? "").slice(0, 200))))));
  trial.append(make("div", { tabIndex: 0 }, table), make("small", {}, `${more ? "More than " : ""}${counted(rows.length, "row")}`));
  trial.scrollIntoView({ block: "nearest" });
});

onSubmit(form, async () => {
  const changed = await change(panel.id ? `/panels/${panel.id}` : "/panels", design());
  dialog.close();
  if (!panel.id) reveal(changed);
});

/**
 * Scrolls to the newest panel of a dashboard, which may be on its way.
 * @param {{panels: {id: number}[]}} dashboard
 */
export function reveal({ panels }) {
  const newest = `#panel-${Math.max(...panels.map(({ id }) => id))}`;
  const watch = new MutationObserver(look);
  function look() {
    const found = document.querySelector(newest);
    if (found) watch.disconnect();
    found?.scrollIntoView({ block: "nearest" });
  }
  watch.observe(the("#grid", HTMLElement), { childList: true });
  look();
}
