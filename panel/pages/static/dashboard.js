// A dashboard: its filters, its rows and the menus of its panels.

import { ask, make, onPress, tell, the } from "./common.js";
import { change, grid, panelOf, route } from "./dashboard-live.js";
import { reveal } from "./dashboard-editor.js";
import { openSettings } from "./dashboard-settings.js";
import "./dashboard-arrange.js";

/** @type {Promise<unknown>} */
let filtering = Promise.resolve();

/**
 * Sets values, in the order in which they were picked.
 * @param {object} values
 */
const filter = (values) => (filtering = filtering.then(() => change("/filter", values)).catch((failure) => tell(failure.message, true)));

onPress("data-choose", async ({ dataset, value }) => void filter({ chosen: { [dataset.choose ?? ""]: value } }));
onPress("data-unclick", async ({ dataset }) => void filter({ clicked: { [dataset.unclick ?? ""]: "" } }));
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement) || !target.dataset.choose) return;
  if (target.selectedOptions[0].matches("[data-between]")) target.parentElement?.nextElementSibling?.removeAttribute("hidden");
  else filter({ chosen: { [target.dataset.choose]: target.value } });
});
document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.matches(".between")) return;
  event.preventDefault();
  filter({ chosen: { [event.target.dataset.key ?? ""]: [...new FormData(event.target).values()].join("..") } });
});

/** @param {Event} event on a row, which sets its values, or takes them back if they are set */
function pick({ target }) {
  const row = target instanceof Element && target.closest("[data-click]");
  if (!row) return;
  const set = row.matches("[aria-pressed=true], :has([aria-pressed=true])");
  filter({ clicked: Object.fromEntries(Object.entries(JSON.parse(row.getAttribute("data-click") ?? "")).map(([key, value]) => [key, set ? "" : value])) });
}
grid.addEventListener("click", pick);
grid.addEventListener("keydown", (event) => {
  if (!(event.target instanceof SVGElement) || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  pick(event);
});

onPress("data-refresh", ({ dataset }) => change("/refresh", { panel: Number(dataset.refresh) }));
onPress("data-remove", async (button) => {
  const panel = panelOf(button);
  if (confirm(`Remove “${the("h2", HTMLElement, panel).textContent}”?`)) await change(`/panels/${panel.dataset.id}/remove`, {});
});
onPress("data-csv", async (button) => { // by a link, a refusal would be saved as the file
  const panel = panelOf(button), response = await ask(`${route}/panels/${panel.dataset.id}/csv`);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: `${the("h2", HTMLElement, panel).textContent}.csv` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
});

const adding = the("#add", HTMLDialogElement);
onPress("data-open", async ({ dataset }) => (dataset.open === "add" ? adding.showModal() : openSettings()));
onPress("data-close", async (button) => button.closest("dialog")?.close());
onPress("data-widget", async ({ dataset }) => {
  const changed = await change("/widgets", { widget: dataset.widget });
  adding.close();
  reveal(changed);
});

/** @param {Element | null} [but] */
function closeMenus(but) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === but) continue;
    if (menu.contains(document.activeElement)) the("summary", HTMLElement, menu).focus();
    menu.removeAttribute("open");
  }
}
document.addEventListener("click", ({ target }) => closeMenus(target instanceof Element ? target.closest("summary")?.parentElement : null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

const imported = sessionStorage.getItem("imported");
if (imported) tell(imported, true);
sessionStorage.removeItem("imported");
