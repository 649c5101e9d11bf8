// The box: typing, and sending what is typed as a message or a slash command.

import { hers, onSubmit, show, the } from "./common.js";
import { lines } from "./lines.js";
import { wearSkin } from "./skin.js";
import { thread } from "./chat-parts.js";
import { changeDraft, draft } from "./chat-draft.js";
import { showFiles, uploaded } from "./chat-files.js";
import { toNewest } from "./chat-log.js";
import { menuTakes, showMenu } from "./chat-menu.js";
import { flush, onRefusal, post } from "./chat-outbox.js";
import { follow } from "./chat-find.js";
import { typedLast } from "./chat-record.js";

const form = the("#say", HTMLFormElement);
const box = the("textarea", HTMLTextAreaElement, form);
const error = the(".error", HTMLElement, form);
const command = the("#command", HTMLElement);
const touch = matchMedia("(pointer: coarse)"); // its keyboard has no Shift-Enter for a new line

function fit() {
  box.rows = Math.min(8, box.value.split("\n", 8).length);
}

function showDraft() {
  if (box.value !== draft.text) box.value = draft.text;
  fit();
  showFiles();
}

/**
 * Puts what was not taken back in the box, ahead of anything written since.
 * @param {import("./chat-draft.js").Draft} message
 * @param {string} sentence
 */
function giveBack({ id, text, files }, sentence) {
  changeDraft(draft.text || draft.files.length ? { text: `${text}\n${draft.text}`.trim(), files: [...files, ...draft.files] } : { id, text, files });
  showDraft();
  show(error, sentence);
}

/**
 * Runs what may be a slash command. It never waits in the outbox, since an id does not keep a command from running twice.
 * @param {import("./chat-draft.js").Draft} message
 */
async function obey(message) {
  const slow = setTimeout(() => (command.textContent = `${message.text} …`), 400);
  try {
    /** @type {string[]} */
    const said = [];
    let outcome;
    for await (outcome of lines(`${hers}/command/events`, { message: message.text, thread, platform: "panel" })) {
      clearTimeout(slow);
      if (outcome.type === "error") throw new Error(outcome.error);
      if (outcome.type !== "done") said.push(outcome.message ?? outcome.text ?? "");
      command.textContent = said.join("\n");
    }
    if (outcome?.type !== "done") throw new Error("the command broke off; try it again");
    if (outcome.code === "talk") return post(message);
    if (message.files.length) giveBack({ ...message, text: "" }, "");
    wearSkin();
    follow(outcome.move);
  } catch (failure) {
    command.textContent = "";
    giveBack(message, failure instanceof Error ? failure.message : "");
  } finally {
    clearTimeout(slow);
  }
}

onSubmit(form, async () => {
  if (draft.files.length) await uploaded();
  const message = { ...draft };
  if (!message.text.trim() && !message.files.length) return;
  command.textContent = "";
  if (message.text.trimStart().startsWith("/")) obey(message);
  else post(message);
  changeDraft({ text: "", files: [] });
  showDraft();
  showMenu();
  typedLast();
  toNewest();
  box.focus();
});

box.addEventListener("input", () => {
  changeDraft({ text: box.value });
  fit();
});
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (menuTakes(event)) return event.preventDefault();
  if (event.key !== "Enter" || event.shiftKey || touch.matches) return;
  event.preventDefault();
  form.requestSubmit();
});

if (box.value && !draft.text) changeDraft({ text: box.value }); // typed before this script ran
onRefusal(giveBack);
showDraft();
flush();
