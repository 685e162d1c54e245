// Whatever changes something runs in a modal window, which says what it will do and then what came of it.
import { failureOf, rows, run, session } from "./api.js";
import { button, html, note, plural, swap, table } from "./dom.js";

export function modal(title, ...children) {
  const body = html("div", { "aria-live": "polite" }, children);
  const buttons = html("div", { class: "buttons" });
  const box = html("dialog", { "aria-label": title, onclose: () => box.remove() }, html("h2", {}, title), body, buttons);
  const offer = (...choices) => (buttons.replaceChildren(...choices), choices.at(-1).focus());
  const close = (label = "Close") => button(label, () => box.close());
  document.body.append(box);
  box.showModal();
  offer(close());
  return Object.assign(box, { say: (...parts) => swap(body, parts), offer, closer: close });
}

export function resultsOf(outputs) {
  const parts = [];
  for (const output of outputs) {
    if (output.columns) parts.push({ heads: output.columns.map((column) => column.name), rows: [] });
    else if (output.cells) parts.findLast((part) => part.rows).rows.push(output.cells.map((cell) => cell.text ?? (cell.bytes === null ? "NULL" : "0x" + cell.bytes)));
    else if (output.severity) parts.push(html("pre", { class: "bad" }, `Error ${output.number}: ${output.message}`));
    else if ("text" in output) parts.push(html("pre", {}, output.text));
  }
  return parts.length ? parts.map((part) => (part.heads ? table(part.heads, part.rows, "No rows.") : part)) : note("Done.");
}

const isProgress = (output) => output.text?.endsWith(" so far.");

// report(row) puts the statement's one row into words. Without it the rows are shown.
async function perform(box, statement, database, report) {
  const stop = new AbortController();
  box.say(note("Running…"));
  box.offer(button("Cancel", () => stop.abort()));
  const show = (outputs) => box.say(note(outputs.findLast(isProgress)?.text ?? "Running…"));
  try {
    const outputs = await run(statement, database, { show, wanted: () => box.open, cancel: stop.signal });
    const said = outputs.filter((output) => !isProgress(output));
    const row = said.find((output) => output.cells);
    const others = said.filter((output) => "text" in output);
    if (report && row && !failureOf(said)) box.say(html("p", {}, report(row.cells[0].text)), others.length > 0 && resultsOf(others));
    else if (row || others.length || failureOf(said)) box.say(resultsOf(said));
    else box.close();
  } catch (error) {
    box.say(html("p", { class: "bad" }, error.message + " Look at what has changed before you try again."));
  }
  box.offer(box.closer());
  dispatchEvent(new Event("changed"));
}

export function confirmed(box, label, statement, database, report) {
  box.offer(button(label, () => perform(box, statement(), database, report), { class: "primary" }), box.closer("Cancel"));
}

// With a question it asks first.
export function action(label, statement, question, report) {
  const { database } = session;
  return button(label, () => {
    const box = modal(label, html("p", {}, question), html("pre", {}, statement));
    return question ? confirmed(box, label, () => statement, database, report) : perform(box, statement, database, report);
  }, { title: statement });
}

// Counts, asks, and then takes no message that came after the count. head is the statement without its options.
export async function shift(box, { verb, done, head, options, what }) {
  const { database } = session;
  const statement = (...more) => `${head} WITH ${[...options, ...more].join(", ")}`;
  box.say(note("Counting…"));
  box.offer(box.closer("Cancel"));
  try {
    const [{ messages, through }] = await rows(statement("PREVIEW = ON"), database, { wanted: () => box.open });
    if (messages === "0") return box.say(note(`There is no message to ${verb.toLowerCase()} ${what}.`)), box.offer(box.closer());
    box.say(html("p", {}, `${verb} ${plural(messages, "message")} ${what}?`), html("pre", {}, statement(`THROUGH = ${through}`)));
    confirmed(box, verb, () => statement(`THROUGH = ${through}`), database, (number) => `${done} ${plural(number, "message")}.`);
  } catch (error) {
    box.say(html("p", { class: "bad" }, error.message));
  }
}
