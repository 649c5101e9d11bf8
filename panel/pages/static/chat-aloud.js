// Voice out: her spoken replies, and any reply read aloud.

import { ask, hers, onPress } from "./common.js";

/** @param {number} id of a message that has just gained her voice */
export function answerAloud(id) {
  const player = document.querySelector(`[data-id="${id}"] audio`);
  if (player instanceof HTMLAudioElement) player.play().catch(() => {}); // a browser that will not still shows the player
}

onPress("data-aloud", async (button) => {
  const message = button.closest("[data-id]");
  const body = { message: Number(message?.getAttribute("data-id")) };
  const sound = await (await ask(`${hers}/speak`, body)).blob();
  const player = Object.assign(new Audio(URL.createObjectURL(sound)), { controls: true, ariaLabel: "Her voice" });
  button.closest("footer")?.before(player);
  button.remove();
  player.focus();
  await player.play().catch(() => {}); // as above
});

document.addEventListener("play", ({ target }) => {
  for (const player of document.querySelectorAll("audio")) if (player !== target) player.pause();
}, true);
