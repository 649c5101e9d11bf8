import { call, onPress, the } from "./common.js";
import { lines } from "./lines.js";

/**
 * Says what it takes for Ollama to run here with a model, and does that when the person presses yes.
 * @param {(ready: {model: string, url: string}) => void} use
 */
export async function offerOllama(use) {
  const card = the("#prepare", HTMLElement);
  const said = the("#offer", HTMLElement);
  const bar = the("progress", HTMLProgressElement, card);
  const { offer, model, url, install, start } = await call("/api/setup/ollama");
  said.textContent = `${offer}?`;
  card.hidden = !offer;

  onPress("data-prepare", async () => {
    bar.hidden = false;
    try {
      for await (const { stage, done = 0, total, ready, error } of lines("/api/setup/ollama", { model, url, install, start })) {
        if (error) throw new Error(error);
        if (ready) {
          card.hidden = true;
          return use(ready);
        }
        said.textContent = total ? `Now ${stage}: ${Math.floor((100 * done) / total)}% of ${Math.round(total / 1e6).toLocaleString()} MB.` : `Now ${stage}…`;
        if (total) bar.value = done / total;
        else bar.removeAttribute("value");
      }
      throw new Error("eternego stopped before it was done; start it with `eternego launch` and try again");
    } finally {
      bar.hidden = true;
      said.textContent = `${offer}?`;
    }
  });
}
