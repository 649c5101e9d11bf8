import "./board-drag.js";
import "./board-keys.js";
import "./roster.js"; // it keeps the socket open, even where there is no roster to show
import { laneOf } from "./board-carry.js";
import { complain } from "./board-forms.js";
import { refresh, turnTo } from "./board-live.js";
import { call, onPress, show, tell, the } from "./common.js";
import { onForm } from "./move.js";

// Todos can be typed faster than they are stored, and are filed in the order of their typing.
let filing = Promise.resolve();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches(".quick, #sieve")) return;
  event.preventDefault();
  if (form.id === "sieve") return;
  const field = the("input", HTMLInputElement, form);
  const [title, lane] = [field.value, Number(laneOf(form).dataset.lane)];
  form.reset();
  filing = filing.then(async () => {
    const { id } = await call(`/api/board${form.dataset.route}`, { title, lane });
    await refresh();
    const card = document.getElementById(`todo-${id}`);
    card?.scrollIntoView({ block: "nearest", inline: "nearest" });
    tell(card ? "" : `it is filed as #${id}, beyond what is shown`);
  }).catch((failure) => {
    field.value = [title, field.value].filter(Boolean).join(" ");
    complain(failure);
  });
});

let typing = 0;
document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element && target.closest("#sieve");
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(typing);
  const given = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  typing = setTimeout(() => turnTo(given.length ? `?${new URLSearchParams(given)}` : location.pathname), 120);
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  if (target.matches(".narrow")) target.ariaExpanded = String(target.ariaExpanded !== "true");
  const link = target.closest("a[data-stay], .jumps a");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash) document.querySelector(link.hash)?.scrollIntoView({ block: "nearest", inline: "center" });
  else turnTo(link.href);
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || !(target instanceof HTMLElement) || document.querySelector(":popover-open")) return;
  if (target.matches("input, textarea, select")) target.blur();
  else if (!document.querySelector("form[data-edited]")) document.getElementById("leave")?.click();
});

onPress("data-answer", async (button) => {
  const [asker, question] = ["data-asker", "data-question"].map((name) => button.closest(`[${name}]`)?.getAttribute(name));
  await call(`/api/persona/${asker}/approvals/${question}`, { answer: button.dataset.answer });
  await refresh();
});

onForm("import", async (form) => {
  const { projects, todos, notices = [] } = await call("/api/board/import", new FormData(form));
  form.reset();
  the("#imported", HTMLElement).replaceChildren(...[`imported: ${projects.join(", ") || "no project"}, with ${todos} todo${todos === 1 ? "" : "s"}`, ...notices].map((sentence) => {
    const item = document.createElement("li");
    show(item, sentence);
    return item;
  }));
});

// Coming back from a todo, the focus is on it again.
if (/^#todo-\d+$/.test(location.hash)) document.getElementById(location.hash.replace("#todo", "open"))?.focus();
