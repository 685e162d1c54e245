// The page that runs scripts, one at a time.
import { resultsOf } from "./actions.js";
import { run, session } from "./api.js";
import { button, card, html, note, swap } from "./dom.js";

export async function statements(any, query) {
  const results = html("div", { "aria-live": "polite" });
  let stop = null;
  async function go() {
    if (stop) return;
    stop = new AbortController();
    [start.disabled, cancel.disabled] = [true, false];
    let sofar = [];
    const show = (outputs) => swap(results, (sofar = outputs).length > 0 && resultsOf(outputs), note("Running…"));
    show([]);
    try {
      swap(results, resultsOf(await run(text.value, session.database, { show, wanted: () => results.isConnected, cancel: stop.signal })));
    } catch (error) {
      swap(results, sofar.length > 0 && resultsOf(sofar), html("pre", { class: "bad" }, `${error.message} Statements that had committed stay so.`));
    }
    [stop, start.disabled, cancel.disabled] = [null, false, true];
  }
  const start = button("Run", go);
  const cancel = button("Cancel", () => stop?.abort(), { disabled: "" });
  const text = html("textarea", {
    rows: 8, spellcheck: "false", autocomplete: "off", "aria-label": "Script", placeholder: "SELECT name FROM sys.services",
    oninput: () => (session.script = text.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && go(),
  }, query.script ?? session.script);
  return [card("Statements", text, start, cancel, html("span", { class: "soft" }, "Ctrl+Enter"), results)];
}
