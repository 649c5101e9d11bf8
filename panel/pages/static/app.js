// The panel as an app: its service worker, the colour of its window, and the button that installs it.

import { make, the } from "./common.js";

navigator.serviceWorker?.register("/app/worker.js", { scope: "/" }).catch(() => {}); // the panel works without

const colour = document.head.appendChild(make("meta", { name: "theme-color" }));
const paint = () => (colour.content = getComputedStyle(document.documentElement).getPropertyValue("--ground"));
new MutationObserver(paint).observe(document.documentElement, { attributeFilter: ["data-skin"] });
paint();

const install = the("#install", HTMLButtonElement);
addEventListener("beforeinstallprompt", (/** @type {Event & {prompt?: () => void}} */ offer) => {
  offer.preventDefault();
  install.hidden = false;
  install.onclick = () => {
    install.hidden = true; // an offer works once
    offer.prompt?.();
  };
});
addEventListener("appinstalled", () => (install.hidden = true));
