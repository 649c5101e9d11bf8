import { call, fieldsOf, make, onSubmit, the } from "./common.js";
import { folderOf, handOver, showNotes, withoutFlags } from "./onboarding.js";
import "./picker.js";

const form = the("#import", HTMLFormElement);
const folder = the("#folder", HTMLInputElement);

folder.onchange = () => {
  const { name, files } = folderOf(folder);
  the("#chosen", HTMLElement).textContent = `${files.length} ${files.length === 1 ? "file" : "files"} in ${name || "that folder"}.`;
};

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64 = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
  reader.onerror = () => reject(new Error(`${file.name} cannot be read; choose the folder again`));
  reader.readAsDataURL(file);
});

// Of what can be no part of a persona, only the name is sent.
async function readFolder() {
  const { name, files } = folderOf(folder);
  if (files.length === 0) throw new Error("choose the personality’s folder first");
  const wanted = files.filter(({ path }) => /^(skills\/.+|[^/]+\.(md|ya?ml|txt))$/is.test(path.join("/")));
  if (wanted.length > 2000 || wanted.reduce((sum, { file }) => sum + file.size, 0) > 16 << 20) {
    throw new Error("a personality may have 2,000 files and 16 MiB; take what she does not need out of its folder");
  }
  const sent = new Map(files.filter(({ path }) => path[0].toLowerCase() !== "skills").map(({ path }) => [path[0], ""]));
  for (const { file, path } of wanted) sent.set(path.join("/"), await base64(file));
  return { folder: name, files: Object.fromEntries(sent) };
}

onSubmit(form, async () => {
  const imported = await call("/api/persona/import?offer=true", { ...fieldsOf(form), ...(await readFolder()) }).catch(withoutFlags);
  /** @type {{persona: {id: string, name: string}, notes: string[], reach: {kind: string, target: string}[]}} */
  const { persona, notes, reach } = imported;
  const meet = () => location.replace(`/persona/${persona.id}/chat`);
  const more = notes.length + reach.length > 0;
  await handOver(imported, more ? "Go on" : "Meet her");
  if (!more) return meet();

  showNotes(notes, persona.id);
  const asked = reach.map((grant) => {
    const box = make("input", { type: "checkbox" });
    const label = make("label", { className: "check" });
    label.append(box, `${grant.kind === "write" ? "Read and write" : "Read"} in ${grant.target}`);
    the("#reach", HTMLElement).append(label);
    return { box, grant };
  });
  the("#notes", HTMLElement).hidden = notes.length === 0;
  the("#reach", HTMLElement).hidden = reach.length === 0;
  the("#arrived", HTMLElement).hidden = false;
  Object.assign(the("#arrived h1", HTMLElement), { textContent: `${persona.name} is here` }).focus();
  onSubmit(the("#arrived form", HTMLFormElement), async () => {
    for (const { box, grant } of asked) if (box.checked) await call(`/api/persona/${persona.id}/grant`, grant);
    meet();
  });
});
