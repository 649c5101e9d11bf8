import { call, onSubmit, show, the } from "./common.js";

/** @typedef {{provider: string, url: string, models: string[]}} Server */

const form = the("#create", HTMLFormElement);
const provider = the("[name=thinking_provider]", HTMLSelectElement);
const url = the("[name=thinking_url]", HTMLInputElement);
const key = the("[name=thinking_api_key]", HTMLInputElement);
const model = the("[name=thinking_model]", HTMLInputElement);
const found = the("#found", HTMLElement);

/** @param {Server} server */
function offer({ url: address, models }) {
  the("#models", HTMLDataListElement).replaceChildren(...models.map((name) => new Option(name)));
  if (models.length === 1 && !model.value) model.value = models[0];
  model.placeholder = models.slice(0, 3).join(", ");
  found.textContent = `Found ${models.length} ${models.length === 1 ? "model" : "models"} at ${address}.`;
}

let asked = 0;
async function listModels() {
  const mine = ++asked;
  if (!url.value) return;
  try {
    const server = await call("/api/config/models", { provider: provider.value, url: url.value, api_key: key.value });
    if (mine === asked) offer(server);
  } catch (failure) {
    if (mine === asked && failure instanceof Error) show(found, failure.message);
  }
}

// The key goes only to an address that is typed out, so another provider starts with neither.
provider.addEventListener("change", () => {
  url.value = key.value = model.placeholder = "";
  url.placeholder = provider.value === "ollama" ? "http://127.0.0.1:11434" : "http://127.0.0.1:1234";
  found.textContent = "Give the server's address, and its models are listed.";
  asked++;
});
for (const field of [url, key]) field.addEventListener("change", listModels);

call("/api/config/servers").then((/** @type {Server[]} */ [server]) => {
  if (asked || url.value) return;
  if (!server) {
    found.textContent = "No model server was found on this computer. Start Ollama, or give the address of a server.";
    return;
  }
  provider.value = server.provider;
  url.value = server.url;
  offer(server);
});

/** @param {Event} event */
const stay = (event) => event.preventDefault();

onSubmit(form, async (fields) => {
  const created = await call("/api/persona/create", Object.fromEntries(fields));
  /** @type {string} */
  const phrase = created.recovery_phrase;
  the(".phrase", HTMLElement).append(...phrase.split(" ").map((word) => Object.assign(document.createElement("li"), { textContent: word })));
  const warning = the("#warning", HTMLElement);
  warning.hidden = !created.warning;
  show(warning, created.warning ?? "");
  the("#making", HTMLElement).hidden = true;
  the("#words", HTMLElement).hidden = false;
  the("#words h1", HTMLElement).focus();
  addEventListener("beforeunload", stay);

  const copy = the("#copy", HTMLButtonElement);
  copy.hidden = !navigator.clipboard;
  copy.onclick = () => navigator.clipboard.writeText(phrase).then(() => (copy.textContent = "Copied"));
  onSubmit(the("#saved", HTMLFormElement), async () => {
    removeEventListener("beforeunload", stay);
    location.replace(`/persona/${created.persona.id}/chat`);
  });
});
