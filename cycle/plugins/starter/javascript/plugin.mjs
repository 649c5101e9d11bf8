import { serve, tool } from "./eternego.mjs";

// Without readOnly, her person is asked before it runs.
tool("count_words", { description: "Count the words in a text.", args: { text: "string" }, readOnly: true }, ({ text }) => {
  return `${text.split(/\s+/).filter(Boolean).length} words`;
});

// plugin.json names it as a command's, so she never sees it.
tool("greet", {}, ({ argument, persona }, progress) => {
  progress("One moment…");
  return `Hello ${argument || "there"}, from ${persona}'s plugin {{id}}.`;
});

serve();
