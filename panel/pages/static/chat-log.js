// The messages on the page: one unbroken run of the conversation, which slides as it is scrolled.

import { call, cause, hers, onPress, parse, tell, the } from "./common.js";
import { part, thread } from "./chat-parts.js";
import { inView } from "./notify.js";
import { dress } from "./chat-code.js";

const most = 400; // messages on the page
const scroll = the("#scroll", HTMLElement);
const messages = the("#messages", HTMLElement);
const earlier = the("#earlier", HTMLButtonElement);
const later = the("#later", HTMLButtonElement); // while it shows, the run ends before the present
const newest = the("#newest", HTMLButtonElement);

/** @param {Element | null | undefined} message */
const idOf = (message) => Number(message?.getAttribute("data-id") ?? 0);
const atEnd = () => later.hidden && scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 40;

let following = !scroll.dataset.at;
let lastTop = 0;
let reported = 0;

/** Stays at the end if the person is there, and tells her side what they have seen. */
function settle() {
  if (following) scroll.scrollTop = scroll.scrollHeight;
  else following = atEnd();
  lastTop = scroll.scrollTop;
  newest.hidden = following || (later.hidden && scroll.scrollHeight - scroll.scrollTop < 1.5 * scroll.clientHeight && reported >= idOf(messages.lastElementChild));
  const last = idOf(messages.lastElementChild);
  if (!following || !inView() || last <= reported) return;
  reported = last;
  call(`${hers}/seen`, { thread, up_to: last }).catch(() => (reported = 0)); // it is told again at the next chance
}

/**
 * Changes the run, and keeps what is being read where it is.
 * @param {() => void} change
 */
function steadily(change) {
  const { top } = scroll.getBoundingClientRect();
  const anchor = following ? undefined : [...messages.children].find((message) => message.getBoundingClientRect().bottom > top);
  const before = anchor?.getBoundingClientRect().top ?? 0;
  change();
  if (anchor?.isConnected) scroll.scrollTop += anchor.getBoundingClientRect().top - before;
  settle();
}

/**
 * Puts a message in its place, once. It is drawn again only if it has gained a file.
 * @param {Element} message
 */
function place(message) {
  const id = idOf(message);
  const known = messages.querySelector(`[data-id="${id}"]`);
  if (known?.getAttribute("data-files") === message.getAttribute("data-files") || messages.querySelector(`[data-replaces="${id}"]`)) return;
  dress(message);
  if (known) return known.replaceWith(message);
  messages.querySelector(`[data-id="${message.getAttribute("data-replaces")}"]`)?.remove();
  messages.insertBefore(message, [...messages.children].find((other) => idOf(other) > id) ?? null);
}

/** @param {HTMLButtonElement} side from which to drop what is too many */
function trim(side) {
  while (messages.childElementCount > most) {
    (side === earlier ? messages.firstElementChild : messages.lastElementChild)?.remove();
    side.hidden = false;
  }
}

/** @type {Element[] | undefined} what has come while a fetch is under way */
let meanwhile;
let loading = Promise.resolve();

/**
 * Fetches more, one fetch at a time.
 * @param {HTMLButtonElement} side earlier, later, or newest to begin anew at the present
 */
function load(side) {
  return (loading = loading.then(async () => {
    if (side !== newest && side.hidden) return;
    meanwhile = [];
    const query = side === earlier ? `before=${idOf(messages.firstElementChild)}` : side === later ? `after=${resumeAfter()}` : "";
    const stretch = the("div", HTMLElement, await part(`stretch?${query}`));
    steadily(() => {
      if (side === newest) messages.replaceChildren();
      if (side !== later) earlier.hidden = !stretch.hasAttribute("data-earlier");
      if (side !== earlier) later.hidden = !stretch.hasAttribute("data-later");
      [...stretch.children, ...(later.hidden && meanwhile ? meanwhile : [])].forEach(place);
      trim(side === earlier ? later : earlier);
      following = side === newest || (following && later.hidden);
    });
    watch();
  }).catch((failure) => tell(cause(failure), true)).finally(() => (meanwhile = undefined)));
}

const nearing = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) if (isIntersecting) load(target === earlier ? earlier : later);
}, { root: scroll, rootMargin: "600px" });

function watch() {
  nearing.disconnect();
  nearing.observe(earlier);
  nearing.observe(later);
}

/** Returns the id after which to ask for messages. Two can be announced out of order, so it lies a few back. */
export function resumeAfter() {
  const all = messages.children;
  return all.length > 3 ? idOf(all[all.length - 4]) : Math.max(0, idOf(all[0]) - 1);
}

/** @param {string} html of a message that has just been stored */
export function addMessage(html) {
  const message = parse(html).firstElementChild;
  if (!message) return;
  meanwhile?.push(message);
  if (idOf(message) <= reported) reported = 0; // the page may have had it before it was marked
  if (!later.hidden || (!earlier.hidden && idOf(message) < idOf(messages.firstElementChild))) return;
  steadily(() => {
    if (document.querySelector("#working > [open]")) message.querySelector(".work")?.setAttribute("open", "");
    place(message);
    trim(following ? earlier : later);
  });
}

/** Goes to the present. */
export async function toNewest() {
  if (scroll.dataset.at) history.replaceState(null, "", thread === "main" ? "chat" : `chat?thread=${encodeURIComponent(thread)}`);
  if (!later.hidden) return load(newest);
  following = true;
  settle();
}

/** Makes room for more missed messages than the socket replays. */
export function missedMany() {
  later.hidden = false;
  if (following) load(newest);
  else watch();
}

earlier.addEventListener("click", () => load(earlier));
later.addEventListener("click", () => load(later));
newest.addEventListener("click", toNewest);
onPress("data-whole", async (button) => {
  const message = button.closest("[data-id]");
  const whole = await part(`message?id=${idOf(message)}`);
  dress(whole);
  following = false;
  message?.replaceWith(whole);
});
scroll.addEventListener("click", ({ target }) => { // a fold opens downward, from where it was pressed
  if (target instanceof Element && target.closest("summary")) following = false;
});
scroll.addEventListener("scroll", () => {
  if (scroll.scrollTop < lastTop && !atEnd()) following = false;
  settle();
});
document.addEventListener("visibilitychange", settle);
addEventListener("focus", settle);

dress(messages);
const wanted = messages.querySelector(`[data-id="${scroll.dataset.at}"]`);
wanted?.classList.add("wanted");
wanted?.scrollIntoView({ block: "center" });
settle();
watch();
const resized = new ResizeObserver(settle);
resized.observe(scroll);
resized.observe(the("#view", HTMLElement));
