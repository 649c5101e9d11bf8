// The thread of this page, and the pieces of the chat that the server renders on request.

import { ask, parse, the } from "./common.js";

export const thread = the("#scroll", HTMLElement).dataset.thread ?? "main";

/**
 * Fetches a piece.
 * @param {string} name with its query, such as "step?id=7"
 */
export async function part(name) {
  return parse(await (await ask(`/persona/${document.body.dataset.persona}/chat/part/${name}&thread=${encodeURIComponent(thread)}`)).text());
}
