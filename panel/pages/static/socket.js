// The one websocket over which a page is kept up to date.

import { the } from "./common.js";
import { showMarks } from "./marks.js";
import { hearMarks } from "./notify.js";

/**
 * @typedef {object} Frame
 * @property {string} type
 * @property {number} [id]
 * @property {string} [key] the sender's id for a message
 * @property {string} [html] rendered by the server
 * @property {string} [stage]
 * @property {string} [status]
 * @property {string} [message]
 * @property {string} [toolCallId]
 * @property {Record<string, string>} [marks]
 * @property {boolean} [whole]
 */

/**
 * Shows the board's mark in the roster, and lets a page of the board know that it changed, or the log of one run did.
 * @param {Frame} frame
 */
function stir({ id, html = "" }) {
  const mark = document.querySelector("#to-board .marks");
  if (mark && !id) mark.innerHTML = html;
  document.dispatchEvent(new CustomEvent("board", { detail: id }));
}

/**
 * Keeps a websocket open, and the roster up to date.
 * @param {() => string} path below /ws/, asked at each connection
 * @param {(frame: Frame) => void} hear
 * @param {() => void} lost
 */
export function connect(path, hear, lost) {
  let wait = 250;
  const open = () => {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${path()}`);
    socket.onmessage = ({ data }) => {
      wait = 250;
      /** @type {Frame} */
      const frame = JSON.parse(data);
      if (frame.type === "roster") hearMarks(frame);
      if (frame.type === "roster") showMarks(frame);
      else if (frame.type.startsWith("board")) stir(frame);
      else hear(frame);
    };
    // After a change of network, a socket can be dead and not know it.
    const gone = new AbortController();
    const again = () => {
      gone.abort();
      socket.onmessage = socket.onclose = null;
      socket.close();
      lost();
      document.dispatchEvent(new Event("lost"));
      setTimeout(open, (wait = Math.min(wait * 2, 5000)));
    };
    socket.onclose = again;
    addEventListener("online", again, { signal: gone.signal });
  };
  open();
}

/**
 * Keeps her websocket open, and her status and banner up to date.
 * @param {() => string} query says at each connection where to resume
 * @param {(frame: Frame) => void} hear
 */
export function listen(query, hear) {
  const state = the("#state", HTMLElement);
  /** @param {string} status */
  const setState = (status) => Object.assign(state, { textContent: status === "hibernate" ? "hibernating" : status, className: `state ${status}` });
  connect(() => `${document.body.dataset.persona}?html${query()}`, (frame) => {
    if (frame.type === "status") {
      setState(frame.status ?? "");
      the("#banner", HTMLElement).innerHTML = frame.html ?? "";
      document.body.dataset.live = "";
    }
    hear(frame);
  }, () => setState("offline"));
}
