// The keys of the MCP server. A new key lives only in its dialog, and only while that is open.

import { busy, call, onPress, redraw, tell, the } from "./common.js";
import { onForm } from "./move.js";

/**
 * Shows a new key wherever the dialog has a place for it.
 * @param {string} key
 */
function present(key) {
  const dialog = the("#minted", HTMLDialogElement);
  /** @type {(from: string, to: string) => void} */
  const swap = (from, to) => dialog.querySelectorAll("pre").forEach((place) => (place.textContent = place.textContent.replace(from, to)));
  swap("YOUR-KEY", key);
  dialog.querySelectorAll("[data-copy]").forEach((button) => (button.textContent = "Copy"));
  dialog.addEventListener("close", () => swap(key, "YOUR-KEY"), { once: true });
  dialog.showModal();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.id !== "mint") return;
  event.preventDefault();
  busy(the("button", HTMLButtonElement, form), async () => {
    const fields = new FormData(form);
    const { key } = await call("/api/keys", { name: fields.get("name"), days: Number(fields.get("days")), read_only: fields.get("may") === "read" });
    present(key);
    await redraw(form);
  });
});

// Only the switches that the person changed are sent, so a page left open gives back nothing that was taken meanwhile.
onForm("switches", async (form) => {
  /** @type {Record<string, Record<string, boolean>>} */
  const changed = {};
  for (const box of form.querySelectorAll("input")) {
    const [kind, name] = box.name.split(".");
    if (box.checked !== box.defaultChecked) (changed[kind] ??= {})[name] = box.checked;
  }
  await call(`/api/keys/${form.dataset.key}`, changed);
  await redraw(form);
  tell("it is saved, and counts at once");
});

onPress("data-copy", async (button) => {
  const text = the("pre", HTMLElement, button.parentElement ?? document);
  getSelection()?.selectAllChildren(text); // where there is no clipboard to write to, it can then be copied by hand
  button.textContent = await Promise.resolve().then(() => navigator.clipboard.writeText(text.textContent)).then(() => "Copied", () => "Selected");
});

onPress("data-all", async (button) => {
  button.closest("section")?.querySelectorAll("input").forEach((box) => (box.checked = button.dataset.all === "on"));
});
