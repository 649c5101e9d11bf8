// Forget. The words travel only in the body of a request, so that no address or history keeps them.

import { call, hers, make, onPress, onSubmit, tell, the } from "./common.js";

/**
 * @typedef {object} Forgotten
 * @property {boolean} removed
 * @property {number} total
 * @property {Record<string, number>} counts
 * @property {{kind: string, place: string, time?: string, text: string}[]} matches
 * @property {string[]} elsewhere
 * @property {{file: string}[]} diary_entries
 * @property {string[]} diary_folders
 */

const search = the("#forget", HTMLFormElement), confirming = the("#forget-confirm", HTMLFormElement), traces = the("#traces", HTMLElement);
const places = new Map(Object.entries(JSON.parse(search.dataset.labels ?? "").places));
const kinds = {
  message: "Messages", file: "Her files", digest: "Digests of her days", change: "What she learned", version: "Earlier versions",
  calendar: "Her calendar", approval: "Questions that she asked you", context: "What she has in mind now", outcome: "Records of her work",
  dashboard: "Dashboards",
};

/** The words whose places are shown. Only those can be confirmed. */
let shown = "";

/** @param {Forgotten["matches"][number]} match */
function whereAndWhen({ place, time }) {
  const where = places.get(place) ?? (place.startsWith("feed:") ? "An old conversation" : place.replace(/^history\/(.*)\.md$/, "Her history of $1"));
  const timeZone = search.dataset.zone === "Local" ? undefined : search.dataset.zone;
  return time ? `${where} · ${new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone })}` : where;
}

/** @param {Forgotten} found */
function list(found) {
  const unnamed = Object.keys(found.counts).filter((kind) => !(kind in kinds)).map((kind) => [kind, kind]);
  return [...Object.entries(kinds), ...unnamed].filter(([kind]) => found.counts[kind] > 0).map(([kind, label]) => {
    const matches = found.matches.filter((match) => match.kind === kind), more = found.counts[kind] - matches.length;
    const rows = matches.map((match) => make("li", { className: "row" }, make("p", {}, match.text, make("small", {}, whereAndWhen(match)))));
    if (more > 0) rows.push(make("li", { className: "row hint" }, `And ${more.toLocaleString("en")} more, which go too.`));
    const fold = make("details", {}, make("summary", {}, `${label} (${found.counts[kind].toLocaleString("en")})`), make("ul", { className: "rows" }, ...rows));
    fold.toggleAttribute("open", matches.length <= 10);
    return fold;
  });
}

/**
 * A file of her workspace is a link to where it can be read and deleted.
 * @param {string} path
 */
function pathShown(path) {
  const { workspace = "" } = search.dataset;
  if (!path.startsWith(workspace) || !"/\\".includes(path[workspace.length])) return make("code", {}, path);
  const within = path.slice(workspace.length + 1);
  return make("span", {}, make("a", { href: `workspace?path=${encodeURIComponent(within)}` }, within), ", in her workspace");
}

/**
 * @param {string} selector
 * @param {string[]} paths
 */
function listPaths(selector, paths) {
  const part = the(selector, HTMLElement);
  part.hidden = paths.length === 0;
  the("ul", HTMLElement, part).replaceChildren(...paths.map((path) => make("li", {}, pathShown(path))));
}

/** @param {Forgotten} found */
function present(found) {
  const heading = the("h2", HTMLElement, traces), count = `${found.total.toLocaleString("en")} ${found.total === 1 ? "place" : "places"}`;
  heading.textContent = found.removed ? `Forgotten, in ${count}` : found.total ? `Found in ${count}` : "Nothing that she remembers holds that";
  the("#matches", HTMLElement).replaceChildren(...(found.removed ? [] : list(found)));
  confirming.hidden = found.removed || !found.total;
  listPaths("#elsewhere", found.elsewhere);
  listPaths("#sealed", found.diary_entries.map((entry) => entry.file));
  the("#sealed summary", HTMLElement).textContent = found.diary_entries.length === 1 ? "1 entry" : `${found.diary_entries.length} entries`;
  the("#sealed span", HTMLElement).replaceChildren(make("code", {}, found.diary_folders.join(" and ")));
  the("#sealed button", HTMLElement).hidden = !found.removed;
  traces.hidden = false;
  heading.focus();
}

search.addEventListener("input", () => (traces.hidden = true));

onSubmit(search, async (fields) => {
  const words = String(fields.get("words"));
  const found = await call(`${hers}/forget`, { words });
  if (words !== new FormData(search).get("words")) return; // others were typed meanwhile
  shown = words;
  present(found);
});

onSubmit(confirming, async () => {
  present(await call(`${hers}/forget`, { words: shown, confirm: true }));
  search.reset();
});

onPress("data-write-diary", async () => {
  await call(`${hers}/diary/write`, {});
  tell("a new entry is written, which needs none of the older ones");
});
