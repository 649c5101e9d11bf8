import { call, make, onSubmit, show, the } from "./common.js";
import { handOver, withoutFlags } from "./onboarding.js";
import { partsOf, pick } from "./picker.js";
import { offerOllama } from "./prepare.js";

/** @typedef {{provider: string, url: string, models: string[]}} Server */
/** @typedef {{provider: string, url: string, variable: string}} Key */

const form = the("#create", HTMLFormElement);
const picker = the(".picker", HTMLElement);
const looking = the("#looking", HTMLElement);
const { provider, url, key, model } = partsOf(picker);

function describeKind() {
  const kind = form.querySelector("[name=template]:checked");
  if (kind instanceof HTMLElement) show(the("#about", HTMLElement), kind.dataset.about?.replace(/\.$/, "") ?? "");
}
the(".kinds", HTMLElement).addEventListener("change", describeKind);
describeKind();

/** @param {string} name */
const option = (name) => the(`[value="${name}"]`, HTMLOptionElement, provider);

/**
 * @param {string} label
 * @param {() => void} onclick
 */
const source = (label, onclick) => make("button", { type: "button", textContent: label, onclick });

// A server on this computer is filled in. A key that was found waits until its provider is picked.
async function look() {
  url.placeholder = option("ollama").dataset.usual = (await call("/api/config/providers")).ollama.url;
  /** @type {{servers: Server[], keys: Key[]}} */
  const { servers, keys } = await call("/api/setup");
  const [first, second] = servers;
  for (const each of keys) option(each.provider).dataset.variable = each.variable;
  if (second || keys.length) {
    the("#sources", HTMLElement).append(
      ...servers.map((server) => source(`${option(server.provider).text} at ${new URL(server.url).host}`, () => pick(picker, server.provider, server.url))),
      ...keys.map((each) => source(`${option(each.provider).text}, with ${each.variable}`, () => pick(picker, each.provider, ""))),
    );
  }
  looking.textContent = first ? "" : `No model was found on this computer. ${keys.length ? "Pick a provider whose key was found" : "Choose a provider below"}, or have one downloaded.`;
  if (first && provider.selectedIndex === 0 && !url.value && !key.value) pick(picker, first.provider, first.url, model.value);
  if (!first) {
    await offerOllama((ready) => {
      looking.textContent = "";
      pick(picker, "ollama", ready.url, ready.model);
    });
  }
}
look().catch((failure) => show(looking, failure.message));

onSubmit(form, async (fields) => {
  const created = await call("/api/persona/create?offer=true", Object.fromEntries(fields)).catch(withoutFlags);
  await handOver(created, "Meet her");
  location.replace(`/persona/${created.persona.id}/chat`);
});
