import { ask } from "./common.js";

/**
 * Posts to a route that answers with one object to a line. It throws the API's own sentence.
 * @param {string} path
 * @param {object} body
 * @returns {AsyncGenerator<any>}
 */
export async function* lines(path, body) {
  const reader = /** @type {ReadableStream<BufferSource>} */ ((await ask(path, body)).body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const whole = (rest + piece.value).split("\n");
    rest = whole.pop() ?? "";
    for (const line of whole) yield JSON.parse(line);
  }
}
