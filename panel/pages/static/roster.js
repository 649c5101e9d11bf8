// The roster: finding someone in a crowd, and staying live on a page that is nobody's.

import { connect } from "./socket.js";
import "./app.js";

const finder = document.querySelector("#find-persona");
if (finder instanceof HTMLInputElement) {
  finder.addEventListener("input", () => {
    const wanted = finder.value.trim().toLowerCase();
    for (const who of document.querySelectorAll("[data-who]")) {
      who.toggleAttribute("hidden", !who.querySelector(".name")?.textContent?.toLowerCase().includes(wanted));
    }
  });
  finder.addEventListener("keydown", ({ key }) => {
    const first = document.querySelector("[data-who]:not([hidden])");
    if (key === "Enter" && first instanceof HTMLElement) first.click();
  });
}

if (!document.body.dataset.persona) connect(() => "system?html", () => {}, () => {});
