import { call, fieldsOf, hers, onPress, tell, the } from "./common.js";
import { arrive, onForm, refresh } from "./move.js";
import { listen } from "./socket.js";

/** @param {string} day */
const cell = (day) => /** @type {HTMLElement | null} */ (document.querySelector(`[data-day="${day}"]`));

/**
 * Opens another day, and its month.
 * @param {string} address
 * @param {string} [day] to have the focus
 */
async function open(address, day) {
  history.pushState(null, "", address);
  await refresh().catch(() => location.reload());
  if (day) cell(day)?.focus({ preventScroll: true });
}

addEventListener("popstate", () => refresh());
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-stay]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(link.href, link.dataset.day);
});

// The grid is one stop for Tab.
document.addEventListener("focusin", ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.day) return;
  for (const each of document.querySelectorAll("[data-day]")) each.setAttribute("tabindex", each === target ? "0" : "-1");
});
document.addEventListener("keydown", (event) => {
  const from = event.target instanceof HTMLElement && event.target.dataset.day;
  if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
  const date = new Date(from);
  const [year, month, day, weekday] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), (date.getUTCDay() + 6) % 7];
  const days = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7, Home: -weekday, End: 6 - weekday, " ": 0 }[event.key];
  const months = { PageUp: -1, PageDown: 1 }[event.key];
  if (days !== undefined) date.setUTCDate(day + days);
  else if (months) date.setTime(Math.min(Date.UTC(year, month + months, day), Date.UTC(year, month + months + 1, 0)));
  else return;
  event.preventDefault();
  const to = date.toISOString().slice(0, 10);
  if (days && cell(to)) cell(to)?.focus();
  else if (days !== 0 || event.key === " ") open(`?day=${to}`, to);
});

onForm("entry", async (form) => {
  const { kind, text, day, time, repeat, rule } = fieldsOf(form);
  if (!text.trim()) throw new Error("write what it is for");
  if (repeat === "other" && !rule.trim()) throw new Error("write how it repeats, or choose one of the other ways");
  // The fields show its next time, which is not where a series such as "the 31st of each month" began.
  const stays = "set" in form.dataset && ["day", "time"].map((name) => the(`[name=${name}]`, HTMLInputElement, form)).every((field) => field.value === field.defaultValue);
  const booked = await call(hers + form.dataset.route, { kind, text, when: stays ? "" : `${day}T${time}`, repeat: repeat === "other" ? rule : repeat });
  const [next, clock] = [booked.next.slice(0, 10), booked.next.slice(11, 16)];
  const named = new Date(next).toLocaleDateString("en-GB", { dateStyle: "full", timeZone: "UTC" });
  const back = new URL(form.dataset.back ?? "", location.href).pathname;
  const warning = booked.warning || (repeat === "other" && !stays && clock !== time ? `not for ${time}, because of how it repeats` : "");
  await arrive(back.endsWith("month") ? `${back}?day=${next}` : back, `it is set for ${named}, ${clock}${warning && `, but ${warning}`}`, Boolean(warning));
});

onForm("checkin", async (form) => {
  const { every, quiet, from, to } = fieldsOf(form);
  if (quiet && !(from && to)) throw new Error("say when the quiet hours begin and end");
  await call(`${hers}/update`, { settings: { "checkin.every": every, "checkin.quiet": quiet ? `${from}-${to}` : "off" } });
  await refresh(form);
  tell(every === "off" ? "she makes no check-ins now" : "it is saved, and she will check in");
});

onForm("webhook", async (form) => {
  const { key, path, warning } = await call(`${hers}/webhooks`, fieldsOf(form));
  await refresh(form).catch(() => {}); // the key must be shown whatever becomes of the list
  const address = location.origin.replace(/eternego-\w+\.localhost/, "127.0.0.1") + path; // the panel's own name is for this browser alone
  the("#key", HTMLElement).textContent = key;
  the("#address", HTMLElement).textContent = address;
  the("#example", HTMLElement).textContent = `curl -H 'Authorization: Bearer ${key}' -d 'what happened' ${address}`;
  Object.assign(the("#made", HTMLElement), { hidden: false }).focus();
  tell(warning ?? "", true);
});

onPress("data-copy", async (button) => {
  const text = the(button.dataset.copy ?? "", HTMLElement);
  getSelection()?.selectAllChildren(text);
  // A page that is not on HTTPS or this machine has no clipboard.
  const copied = await navigator.clipboard?.writeText(text.innerText).then(() => true, () => false);
  tell(copied ? "it is copied" : "it is selected, for you to copy");
});

// What she says may be a reminder that went out, or an entry that she has set.
let due = 0;
listen(() => "", ({ type }) => {
  if (type !== "chat_message" || due) return;
  due = setTimeout(() => {
    due = 0;
    if (document.querySelector("[data-fresh]") && !document.activeElement?.closest("form")) refresh().catch(() => {}); // her state says when she is offline
  }, 500);
});
