// What the ways of bringing a persona here have in common.

import { show, the } from "./common.js";
import { keepPhrase } from "./phrase.js";

/**
 * Puts her words in place of the form, until they are saved.
 * @param {{persona: {id: string, name: string}, recovery_phrase: string, warning?: string}} created
 * @param {string} done the label of the last button
 */
export async function handOver({ persona, recovery_phrase, warning = "" }, done) {
  the("#warning", HTMLElement).hidden = !warning;
  show(the("#warning span", HTMLElement), warning);
  the("#making", HTMLElement).remove();
  the("#words", HTMLElement).hidden = false;
  await keepPhrase(the("#phrase", HTMLElement), recovery_phrase, persona, done);
  the("#words", HTMLElement).hidden = true;
}

/**
 * @param {string[]} notes
 * @param {string} [who] the id of the persona that they are about
 */
export function showNotes(notes, who) {
  for (const note of notes) show(the(".notes", HTMLElement).appendChild(document.createElement("li")), note, who);
}

/**
 * Returns the files of a chosen folder by their paths in it, without the hidden ones.
 * @param {HTMLInputElement} input
 */
export function folderOf(input) {
  const all = [...(input.files ?? [])].map((file) => ({ file, path: file.webkitRelativePath.split("/").slice(1) }));
  return { name: all[0]?.file.webkitRelativePath.split("/")[0] ?? "", files: all.filter(({ path }) => !path.some((part) => part.startsWith("."))) };
}

/**
 * Says in the page's terms what a refusal says in the command's.
 * @param {Error} failure
 * @returns {never}
 */
export function withoutFlags({ message }) {
  throw new Error(message
    .replace("restore with --replace", "tick the box above")
    .replace(" with --id, or in the field id", " under “An earlier night, or a renamed file”")
    .replace("--provider, --model, --url and --key-stdin", "the fields above")
    .replace(/ with --(name|model, and its --provider)|, as api_key or with --key-stdin/, " above"));
}
