/**
 * Posts to a route that answers with one object to a line. It throws the API's own sentence.
 * @param {string} path
 * @param {object} body
 * @returns {AsyncGenerator<any>}
 */
export async function* lines(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }).catch(() => {
    throw new Error("eternego does not answer; start it with `eternego launch` and try again");
  });
  if (!response.ok || !response.body) throw new Error((await response.json()).detail);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const whole = (rest + piece.value).split("\n");
    rest = whole.pop() ?? "";
    for (const line of whole) yield JSON.parse(line);
  }
}
