// Her 24 words, from when they are made until the person has shown that they are saved. They go into no storage.

import { call, make } from "./common.js";

const asked = 3;

/**
 * Returns a few different places in a phrase of that length, in order.
 * @param {number} length
 */
function places(length) {
  /** @type {Set<number>} */
  const chosen = new Set();
  while (chosen.size < Math.min(asked, length)) chosen.add(Math.floor(Math.random() * length));
  return [...chosen].sort((a, b) => a - b);
}

/**
 * Shows a recovery phrase in place, offers to print it, and then hides it and asks for a few of its words. It resolves,
 * with place empty again, once those are right and the daemon is told; until then, leaving the page is warned of. Nothing may redraw place meanwhile.
 * @param {HTMLElement} place
 * @param {string} phrase
 * @param {{id: string, name: string}} her
 * @param {string} [done] the label of the last button
 * @returns {Promise<void>}
 */
export function keepPhrase(place, phrase, her, done = "Done") {
  const words = phrase.split(" ");
  const list = () => make("ol", { className: "phrase", translate: false }, ...words.map((word) => make("li", {}, word)));
  const style = make("link", { rel: "stylesheet", href: "/static/phrase.css" });
  const paper = make("div", { className: "phrase-paper", hidden: true },
    make("h1", {}, `${her.name}’s 24 words`),
    make("p", {}, `Made on ${new Date().toLocaleDateString("en-GB", { dateStyle: "long" })}, for the persona ${her.id}.`),
    list(),
    make("p", {}, "To bring her to another computer, start eternego there, choose “Restore from a diary”, and give it her diary and these words in this order."),
    make("p", {}, "Whoever has both can read all that she knows. Keep this page somewhere safe, apart from her diary. Nobody can make the words again."));
  style.onload = () => (paper.hidden = false);
  document.head.append(style);
  document.body.append(paper);
  /** @param {Event} event */
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);

  return new Promise((resolve) => {
    function present() {
      const lead = make("p", { className: "lead", tabIndex: -1 },
        "They open her diary on any computer, and nothing else can. You see them only this once, so write them down or print them. She will ask you for three.");
      const copy = make("button", { type: "button", hidden: !navigator.clipboard }, "Copy");
      copy.onclick = () => navigator.clipboard.writeText(phrase).then(() => (copy.textContent = "Copied"), () => (copy.textContent = "Not copied"));
      place.replaceChildren(make("div", { className: "phrase-step" }, lead, list(), make("div", { className: "answers" },
        make("button", { type: "button", className: "primary", onclick: check }, "I have saved them"),
        make("button", { type: "button", name: "print", onclick: () => print() }, "Print"), copy)));
      lead.focus();
    }

    function check() {
      // A field with no name is neither sent nor remembered by the browser.
      const fields = places(words.length).map((at) => ({ at, input: make("input", { required: true, autocomplete: "off", autocapitalize: "none", spellcheck: false }) }));
      const error = make("p", { className: "error", role: "alert" });
      const form = make("form", { className: "phrase-step" },
        make("p", { className: "lead" }, "“Just so I know that you have them: what are these three?”"),
        make("div", { className: "phrase-asked" }, ...fields.map(({ at, input }) => make("label", {}, `Word ${at + 1}`, input))),
        error,
        make("div", { className: "answers" }, make("button", { className: "primary" }, done), make("button", { type: "button", onclick: present }, "Show them again")));
      form.onsubmit = async (event) => {
        event.preventDefault();
        const wrong = fields.find(({ at, input }) => input.value.trim().toLowerCase() !== words[at]);
        for (const each of fields) each.input.ariaInvalid = String(each === wrong);
        if (wrong) {
          error.textContent = `That is not word ${wrong.at + 1}. Look at your copy, or have them shown again.`;
          return wrong.input.focus();
        }
        try {
          await call(`/api/persona/${her.id}/diary/confirm`, { recovery_phrase: phrase });
        } catch (failure) {
          error.textContent = /** @type {Error} */ (failure).message;
          return;
        }
        removeEventListener("beforeunload", stay);
        for (const part of [form, paper, style]) part.remove();
        resolve();
      };
      place.replaceChildren(form);
      fields[0].input.focus();
    }

    present();
  });
}
