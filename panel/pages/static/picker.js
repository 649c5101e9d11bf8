// The fields that choose a model, with the list of the server that they name.

import { call, make, show, the } from "./common.js";

const mostButtons = 10;

/** @type {WeakMap<Element, number>} */
const asked = new WeakMap();

/** @param {Element} picker */
export const partsOf = (picker) => ({
  provider: the("select", HTMLSelectElement, picker),
  url: the("[name$=url]", HTMLInputElement, picker),
  key: the("[name$=api_key]", HTMLInputElement, picker),
  model: the("[name$=model]", HTMLInputElement, picker),
});

/**
 * Shows a server's models, and drops the answer to any earlier question.
 * @param {Element} picker
 * @param {string[]} models
 * @param {string} sentence
 */
function offer(picker, models, sentence) {
  const { model } = partsOf(picker);
  const buttons = the(".models", HTMLElement, picker);
  asked.set(picker, (asked.get(picker) ?? 0) + 1);
  the("datalist", HTMLDataListElement, picker).replaceChildren(...models.map((name) => new Option(name)));
  buttons.replaceChildren(...models.slice(0, mostButtons).map((name) => make("button", {
    type: "button", className: "small", textContent: name,
    onclick() {
      model.value = name;
      model.dispatchEvent(new Event("input", { bubbles: true }));
    },
  })));
  if (models.length === 1 && !model.value) model.value = models[0];
  buttons.hidden = models.every((name) => name === model.value);
  show(the(".found", HTMLElement, picker), sentence);
}

/**
 * Asks for the models of the server that the fields name. Until they name one, or a key is at hand, nobody is called.
 * @param {HTMLElement} picker
 */
export async function listModels(picker) {
  const { provider, url, key } = partsOf(picker);
  const { usual = "", variable = "" } = provider.selectedOptions[0].dataset;
  url.placeholder = provider.value && (usual || "the address of your resource");
  if (variable) key.placeholder = [usual, ""].includes(url.value) ? `the one in ${variable}` : "";
  if (!provider.value) return offer(picker, [], "");
  if (!url.value && !key.value && !variable && provider.value !== "ollama" && !usual.startsWith("plugin:")) return offer(picker, [], "give its address or your key, and its models are listed");
  const mine = (asked.get(picker) ?? 0) + 1;
  asked.set(picker, mine);
  try {
    const server = await call(picker.dataset.route ?? "", { provider: provider.value, url: url.value, api_key: key.value });
    const count = server.models.length;
    const found = `found ${count} ${count === 1 ? "model" : "models"} at ${server.url}${count > mostButtons ? "; type in the field to see the rest" : ""}`;
    if (mine === asked.get(picker)) offer(picker, server.models, found);
  } catch (failure) {
    if (mine === asked.get(picker) && failure instanceof Error) offer(picker, [], failure.message);
  }
}

/**
 * Fills the fields in. A key goes only to the address that it was given for, so each choice starts with none.
 * @param {HTMLElement} picker
 * @param {string} name of the provider
 * @param {string} address
 * @param {string} [chosen] a model
 */
export function pick(picker, name, address, chosen = "") {
  const { provider, url, key, model } = partsOf(picker);
  [provider.value, url.value, model.value, key.value, key.placeholder] = [name, address, chosen, "", ""];
  offer(picker, [], "");
  listModels(picker);
}

document.addEventListener("change", ({ target }) => {
  const picker = target instanceof Element && target.closest(".picker");
  if (!(picker instanceof HTMLElement)) return;
  const { provider, url, key } = partsOf(picker);
  if (target === provider) pick(picker, provider.value, provider.selectedOptions[0].dataset.hers ?? "");
  if (target === url) key.placeholder = "";
  if (target === url || target === key) listModels(picker);
});
