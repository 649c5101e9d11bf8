import { call, hers, listen, onPress, onSubmit, show, the } from "./common.js";

/**
 * Draws the page again, and then says what came of an action.
 * @param {string} outcome
 */
function reloadWith(outcome) {
  sessionStorage.setItem("outcome", outcome);
  location.reload();
}

show(the("#outcome", HTMLElement), sessionStorage.getItem("outcome") ?? "");
sessionStorage.removeItem("outcome");
listen(() => "", () => {});

onPress("data-act", async ({ dataset: { act, kind, target } }) => {
  switch (act) {
    case "sleep":
      return reloadWith((await call(`${hers}/sleep`, {}))?.warning ?? "she has slept, and her diary is written");
    case "restart":
      await call(`${hers}/restart`, {});
      return reloadWith("she has restarted");
    case "revoke":
      await call(`${hers}/revoke`, { kind, target });
      return reloadWith("");
    default:
      await call(`${hers}/update`, { status: act === "wake" ? "active" : "hibernate" });
      return reloadWith("");
  }
});

onSubmit(the("#mind", HTMLFormElement), async (fields) => {
  const { warning } = await call(`${hers}/update`, { thinking: Object.fromEntries(fields) });
  reloadWith(warning ?? "her Mind answered, and is saved");
});
