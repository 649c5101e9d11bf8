import { call, onSubmit, show, the } from "./common.js";

const form = the("#restore", HTMLFormElement);

onSubmit(form, async (fields) => {
  const { persona, notes = [] } = await call("/api/persona/migrate", fields);
  const chat = `/persona/${persona.id}/chat`;
  if (notes.length === 0) return location.replace(chat);
  for (const note of notes) show(the("#back ul", HTMLElement).appendChild(document.createElement("li")), note);
  the("#back a", HTMLAnchorElement).href = chat;
  the("#back strong", HTMLElement).textContent = `${persona.name} is back`;
  form.hidden = true;
  the("#back", HTMLElement).hidden = false;
});
