import { call, onSubmit, the } from "./common.js";
import { folderOf, showNotes, withoutFlags } from "./onboarding.js";
import "./picker.js";

const form = the("#restore", HTMLFormElement);
const folder = the("#folder", HTMLInputElement);
const files = the("#files", HTMLInputElement);

/** @type {File[]} */
let diary = [];

/**
 * @param {File[]} chosen
 * @param {string} where
 */
function choose(chosen, where) {
  diary = chosen;
  the("#chosen", HTMLElement).textContent = `${diary.length === 1 ? diary[0].name : diary.length ? `${diary.length} files` : "There is no diary"}${where}.`;
}

files.onchange = () => choose([...(files.files ?? [])], "");
folder.onchange = () => {
  const chosen = folderOf(folder);
  choose(chosen.files.map(({ file }) => file).filter(({ name }) => /\.(age|diary)$/i.test(name)), ` in ${chosen.name || "that folder"}`);
};

onSubmit(form, async (fields) => {
  if (diary.length === 0) throw new Error("choose her diary first, as a folder or as files");
  for (const file of diary) fields.append("diary", file, file.name);
  const { persona, notes = [] } = await call("/api/persona/migrate", fields).catch(withoutFlags);
  const chat = `/persona/${persona.id}/chat`;
  form.remove();
  if (notes.length === 0) return location.replace(chat);
  showNotes(notes, persona.id);
  the("#back strong", HTMLElement).textContent = `${persona.name} is back`;
  the("#back", HTMLElement).hidden = false;
  Object.assign(the("#back a", HTMLAnchorElement), { href: chat }).focus();
});
