// The chat. Each script that it imports has one job; this one hands them her events.

import { call, hers, make, onPress, tell, the } from "./common.js";
import { listen } from "./socket.js";
import { thread } from "./chat-parts.js";
import { addMessage, missedMany, resumeAfter } from "./chat-log.js";
import { dress } from "./chat-code.js";
import { showWork } from "./chat-work.js";
import { arrived, flush } from "./chat-outbox.js";
import { answerAloud } from "./chat-aloud.js";
import { spokeLast } from "./chat-record.js";
import "./chat-compose.js";
import "./chat-find.js";
import "./chat-pin.js";

const draft = the("#draft", HTMLElement);
const questions = the("#questions", HTMLElement);

/** @param {Element} parent */
const asked = (parent) => [...parent.children].map((question) => question.getAttribute("data-question")).join();

listen(() => `&chat&thread=${encodeURIComponent(thread)}&after=${resumeAfter()}`, (frame) => {
  const { type, html = "" } = frame;
  switch (type) {
    case "chat_heard":
      arrived(frame.key ?? "");
      return addMessage(html);
    case "chat_message":
      return addMessage(html);
    case "chat_audio":
      addMessage(html);
      return spokeLast() && answerAloud(frame.id ?? 0);
    case "chat_gap":
      return missedMany();
    case "chat_draft":
      draft.innerHTML = html;
      return dress(draft);
    case "chat_work":
      return showWork(html);
    case "chat_questions": {
      const fresh = make("div", { innerHTML: html });
      return asked(fresh) !== asked(questions) && questions.replaceChildren(...fresh.children);
    }
    case "chat_elsewhere":
      return void (the("#elsewhere", HTMLElement).innerHTML = html);
    case "tool_progress": // of no call, such as a Mouth that failed
      return !frame.toolCallId && tell(frame.message ?? "", true);
    case "status":
      return flush();
  }
});

const box = the("#say textarea", HTMLTextAreaElement);

onPress("data-stop", async () => {
  await call(`${hers}/command`, { message: "/stop", thread });
  box.focus();
});
onPress("data-answer", async (button) => {
  await call(`${hers}/approvals/${button.closest("[data-question]")?.getAttribute("data-question")}`, { answer: button.dataset.answer });
  box.focus();
});
