// The list of dashboards: making one, and importing one.

import { busy, call, onPress, onSubmit, the } from "./common.js";

/** @param {object} design */
async function make(design) {
  location.assign(`/dashboards/${(await call("/api/dashboards?wait=false", design)).id}`);
}

/**
 * Reads a file as people save it, also as UTF-16.
 * @param {File} file
 */
async function textOf(file) {
  if (file.size > 1 << 20) throw new Error("that file is larger than 1 MiB, so it is no exported dashboard; choose another");
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}

onPress("data-overview", () => make({ title: "", overview: true }));
if (document.querySelector("#new-dashboard")) {
  const form = the("#new-dashboard", HTMLFormElement), picker = the("#import-file", HTMLInputElement), button = the("#import", HTMLButtonElement);
  onSubmit(form, (fields) => make({ title: fields.get("title") }));
  button.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => busy(button, async () => {
    const [file] = picker.files ?? [];
    picker.value = "";
    if (!file) return;
    const made = await call("/api/dashboard-files?wait=false", { name: file.name, text: await textOf(file) });
    sessionStorage.setItem("imported", made.warning ?? "");
    location.assign(`/dashboards/${made.id}`);
  }));
}
