// The quick chat: her chat in a small window, which Escape closes.

import { hers, make, tell, the } from "./common.js";
import { unsent } from "./chat-outbox.js";
import "./chat.js";

const box = the("#say textarea", HTMLTextAreaElement);

// A browser that already runs takes no size from its command line.
if (matchMedia("(display-mode: standalone)").matches && !sessionStorage.getItem("sized")) {
  sessionStorage.setItem("sized", "yes");
  const [width, height] = [460, Math.min(640, screen.availHeight)];
  resizeTo(width, height);
  const { availLeft = 0, availTop = 0 } = /** @type {{availLeft?: number, availTop?: number}} */ (screen);
  moveTo(availLeft + (screen.availWidth - width) / 2, availTop + (screen.availHeight - height) / 3);
}

// A page may close only a window that has no history, so picking a persona makes none.
for (const who of document.querySelectorAll("a[data-who]")) {
  who.addEventListener("click", (event) => {
    event.preventDefault();
    location.replace(`/persona/${who.getAttribute("data-who")}/quick`);
  });
}

the(".chatbar", HTMLElement).append(make("a", {
  className: "button quiet", textContent: "Open the panel", href: hers.replace("/api", "") + "/chat", target: "_blank",
}));

/** Closes the window, once she has what was sent. A draft is kept for the next time. */
async function leave() {
  for (let waited = 0; unsent() && waited < 3000; waited += 50) await new Promise((resolve) => setTimeout(resolve, 50));
  if (unsent()) return tell("your message has not reached her yet, so this window stays open", true);
  close();
  setTimeout(tell, 500, "this browser does not let a page close its tab; press Ctrl+W or ⌘W");
}

addEventListener("keydown", ({ key, isComposing }) => {
  const inner = document.querySelector("dialog[open], :popover-open, #menu:not([hidden]), #recording:not([hidden])");
  if (key === "Escape" && !isComposing && !inner) leave();
}, { capture: true });

// The newest quick chat takes the place of any other.
const others = new BroadcastChannel("quick chat");
others.postMessage("opened");
others.onmessage = () => unsent() || close();

addEventListener("focus", () => document.activeElement === document.body && box.focus());
box.focus();
