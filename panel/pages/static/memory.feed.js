// A feed: upload and archive, then the cost, then consolidating if the person agrees.

import { call, counted, hers, onPress, onSubmit, tell, the } from "./common.js";

const upload = the("#feed-upload", HTMLFormElement), offer = the("#feed-offer", HTMLFormElement), work = the("#feed-work", HTMLElement);
const bar = the("progress", HTMLProgressElement, work), outcome = the("#feed-outcome", HTMLElement);
const mostBytes = 64 * 2 ** 30;

/** @type {Record<string, string>} */
const stages = { checking: "Checking the file", storing: "Putting it in her archive", consolidating: "She is reading" };

/** The feed in hand is named in the address, so that a reload comes back to it. */
const feed = () => `${hers}/feed/${encodeURIComponent(location.hash.slice(1))}`;

let stop = () => {};

/** @param {HTMLElement} step */
function showStep(step) {
  for (const each of [upload, offer, work]) each.hidden = each !== step;
  the(step === offer ? "#feed-cost" : "input, button", HTMLElement, step).focus();
}

/**
 * @param {string} words
 * @param {number} [part] of 1, if that is known
 */
function progress(words, part) {
  the("#feed-stage", HTMLElement).textContent = words;
  if (part === undefined) bar.removeAttribute("value");
  else bar.value = part;
}

/**
 * Posts to a route that streams its progress, and returns what was fed, or null if the person stopped it.
 * fetch cannot tell how far an upload is.
 * @param {string} path
 * @param {FormData} [form]
 * @returns {Promise<{feed: string, messages: number, added: number, consolidated: number} | null>}
 */
function follow(path, form) {
  outcome.textContent = "";
  progress("Beginning…");
  showStep(work);
  const request = new XMLHttpRequest();
  stop = () => request.abort();
  const lastLine = () => {
    const text = request.responseText, end = text.lastIndexOf("\n");
    return end < 0 ? {} : JSON.parse(text.slice(text.lastIndexOf("\n", end - 1) + 1, end));
  };
  request.upload.onprogress = ({ loaded, total }) => progress("Uploading…", loaded / total);
  request.onprogress = () => {
    const { stage, done = 0, total } = lastLine();
    if (stage && total) progress(`${stages[stage]}: ${done.toLocaleString("en")} of ${counted(total, "message")}`, done / total);
    else if (stage) progress(`${stages[stage]}: ${counted(done, "message")} so far`);
  };
  return new Promise((resolve, reject) => {
    request.onabort = () => resolve(null);
    request.onloadend = () => {
      const { fed, error, detail } = request.getResponseHeader("Content-Type")?.includes("json") ? lastLine() : Object();
      if (fed) resolve(fed);
      else reject(new Error(error ?? detail ?? "the connection to eternego broke off; try again, and she goes on from where she was"));
    };
    request.open("POST", `${path}?progress=true`);
    request.send(form);
  });
}

/** @param {string} sentence */
function finish(sentence) {
  history.replaceState(null, "", location.pathname);
  upload.reset();
  showStep(upload);
  outcome.textContent = sentence;
}

/**
 * Shows what reading the rest would take, if there is a rest.
 * @param {string} sofar
 */
async function estimate(sofar) {
  progress("Working out what reading them would take…");
  showStep(work);
  const stopped = new Promise((resolve) => (stop = () => resolve(null)));
  const cost = await Promise.race([stopped, call(`${feed()}/cost`).catch((failure) => tell(failure.message, true))]);
  if (!cost?.messages) return finish(cost ? `${sofar} She has read them all.` : sofar);
  const { priceIn, priceOut } = the("#feed", HTMLElement).dataset;
  const dollars = (cost.input_tokens * Number(priceIn) + cost.output_tokens * Number(priceOut)) / 1e6;
  the("#feed-cost", HTMLElement).textContent = `${sofar} She has yet to read ${counted(cost.messages, "message")}, and would learn from them as she does at night. ` +
    `That takes about ${counted(cost.calls, "call")} to her model and ${counted(cost.input_tokens + cost.output_tokens, "token")}` +
    (dollars > 0 ? `, or about $${Math.max(dollars, 0.01).toFixed(2)}.` : ".");
  showStep(offer);
}

onSubmit(upload, async (form) => {
  const bytes = form.getAll("history").reduce((sum, file) => sum + (file instanceof File ? file.size : 0), 0);
  if (bytes > mostBytes) throw new Error("a feed may hold 64 GiB; give it to her in parts");
  form.set("archive_only", "true");
  const fed = await follow(`${hers}/feed`, form).finally(() => showStep(upload));
  if (!fed) return finish("Stopped. Add the same file again, and she goes on from where she was.");
  history.replaceState(null, "", `#${fed.feed}`);
  await estimate(`Her archive has ${counted(fed.messages, "message")} from this file, ${fed.added ? fed.added.toLocaleString("en") : "none"} of them new.`);
});

onSubmit(offer, async () => {
  const fed = await follow(`${feed()}/consolidate`).finally(() => showStep(offer));
  if (fed) finish(`She has read ${counted(fed.consolidated, "message")}. What she learned is under Nights.`);
  else await estimate("Stopped; what she has learned so far stays.");
});

onPress("data-archive-only", async () => finish("They are in her archive, where she can look them up. Add the file again if you want her to read them later."));
onPress("data-stop-feed", async () => stop());
onPress("data-embed", async () => tell(`she can find ${counted((await call(`${hers}/memory/embed`, {})).messages, "message")} by meaning`));

addEventListener("beforeunload", (event) => {
  if (!work.hidden) event.preventDefault();
});

if (location.hash.match(/^#[0-9a-f]+$/)) estimate("Your file is in her archive.");
