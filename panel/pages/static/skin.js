import { call, make } from "./common.js";

/** Gives the page the skin that is chosen now. */
export async function wearSkin() {
  const chosen = await call("/api/settings").catch(() => null); // the page keeps the one that it has
  if (!chosen) return;
  const sheet = document.querySelector('link[href^="/signin/style.css"]');
  if (chosen.colours && sheet instanceof HTMLLinkElement) { // a plugin's may be newer than the page
    const fresh = make("link", { rel: "stylesheet", href: `/signin/style.css?${Date.now()}` });
    await new Promise((loaded) => sheet.after(Object.assign(fresh, { onload: loaded, onerror: loaded })));
    if (fresh.sheet) sheet.remove();
  }
  document.documentElement.dataset.skin = chosen.skin;
}
