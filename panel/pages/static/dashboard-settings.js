// The dialog for a dashboard's title, persona, schedule and filters.

import { call, onPress, onSubmit, the } from "./common.js";
import { change, route } from "./dashboard-live.js";

const dialog = the("#settings", HTMLDialogElement), form = the("form", HTMLFormElement, dialog), list = the("#parameters", HTMLElement);

/**
 * @param {ParentNode} within
 * @param {string} name
 */
const field = (within, name) => /** @type {HTMLInputElement} */ (within.querySelector(`[name=${name}]`));

/** @param {Record<string, any>} parameter */
function addFilter(parameter) {
  const row = the(".parameter", HTMLElement, document.importNode(the("#parameter", HTMLTemplateElement).content, true));
  for (const [name, value] of Object.entries(parameter)) field(row, name).value = Array.isArray(value) ? value.join("\n") : value;
  list.append(row);
  return row;
}

export async function openSettings() {
  const dashboard = await call(route);
  for (const name of ["title", "persona", "schedule"]) field(form, name).value = dashboard[name] ?? "";
  if (!field(form, "persona").value) field(form, "persona").value = "";
  list.replaceChildren();
  the(".error", HTMLElement, form).replaceChildren();
  for (const parameter of dashboard.parameters ?? []) addFilter(parameter);
  dialog.showModal();
}

onPress("data-add-filter", async () => field(addFilter({}), "label").focus());
onPress("data-drop-filter", async (button) => {
  button.closest(".parameter")?.remove();
  the("[data-add-filter]", HTMLElement).focus();
});
onPress("data-delete", async () => {
  if (!confirm("Delete this dashboard with all its panels? This cannot be undone.")) return;
  await call(`${route}/delete`, {});
});

onSubmit(form, async () => {
  const [title, persona, schedule] = ["title", "persona", "schedule"].map((name) => field(form, name).value);
  const parameters = [...list.children].map((row) => ({
    ...Object.fromEntries(["label", "key", "type", "default"].map((name) => [name, field(row, name).value])), options: field(row, "options").value.split("\n"),
  }));
  await change("", { title, persona, schedule, parameters });
  dialog.close();
});
