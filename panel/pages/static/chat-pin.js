// Pinning a reply of hers to a dashboard.

import { busy, call, hers, make, onPress } from "./common.js";

onPress("data-pin", async (pin) => {
  const message = pin.closest(".message");
  if (!message) return;
  if (message.querySelector(".pinning")) return message.querySelector(".pinning")?.remove();
  const row = make("p", { className: "answers pinning" });
  /** @param {string} dashboard */
  const pinTo = async (dashboard) => {
    const { id, title } = await call(`${hers}/pin`, { message: Number(message.getAttribute("data-id")), dashboard });
    const link = make("a", { className: "hint", href: `/dashboards/${id}`, textContent: `Pinned on “${title}”` });
    row.replaceChildren(link);
    message.append(row);
    link.focus();
  };
  /** @type {{id: number, title: string}[]} */
  const all = await call("/api/dashboards");
  if (!all.length) return pinTo("");
  const buttons = [...all, { id: "", title: "A new dashboard" }].map(({ id, title }) => {
    const button = make("button", { className: "small", textContent: title.length > 36 ? `${title.slice(0, 35)}…` : title });
    button.onclick = () => busy(button, () => pinTo(String(id)));
    return button;
  });
  row.append(make("small", { textContent: "Pin it on" }), ...buttons);
  message.append(row);
  buttons[0].focus();
});
