// What her Markdown gains in a browser: a button that copies code, and tables that a keyboard can scroll.

import { make, onPress } from "./common.js";

/** @param {ParentNode} within */
export function dress(within) {
  for (const table of within.querySelectorAll("table")) table.tabIndex = 0;
  for (const block of within.querySelectorAll(".prose pre")) {
    if (block.parentElement?.matches(".code")) continue;
    const frame = make("div", { className: "code" });
    const button = make("button", { className: "quiet", textContent: "Copy" });
    button.dataset.copy = "";
    block.replaceWith(frame);
    frame.append(button, block);
  }
}

onPress("data-copy", async (button) => {
  const block = button.nextElementSibling;
  if (!block) return;
  try {
    await navigator.clipboard.writeText((block.textContent ?? "").replace(/\n$/, ""));
    button.textContent = "Copied";
  } catch { // a page that is neither local nor HTTPS has no clipboard
    getSelection()?.selectAllChildren(block);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
});
