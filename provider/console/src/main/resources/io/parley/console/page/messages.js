// The messages of a queue, a subscription or the transmission queue, and all that can be done with them.
import { confirmed, modal, shift } from "./actions.js";
import { ask, literal, name, rows, session } from "./api.js";
import { details } from "./bodies.js";
import { button, filters, href, html, link, mark, note, plural, shortType } from "./dom.js";
import { PAGE, paged } from "./lists.js";

export const DEAD_LETTERS = "ParleyDeadLetters";

// A browser holds a whole download in memory.
const MAX_EXPORT = 900;
const STATES = { READY: "soft", OUTBOUND: "soft", PARKED: "bad", FAILING: "bad", BLOCKED: "WARNING", PAUSED: "WARNING", DISABLED: "bad", DELAYED: "WARNING" };
const FIELDS = { key: "Key", selector: "Selector", dialog: "Dialog", message: "Message", destination: "Destination" };

const placeOf = (queue) => (queue ? "QUEUE " + name(queue) : "TRANSMISSION QUEUE");
const field = (label, input) => html("label", {}, label, input);
const sorts = (...offered) => html("select", { "aria-label": "Kind" }, offered.map((each) => html("option", {}, each)));
const written = (sort, text) => (sort === "service" ? "SERVICE " + literal(text) : "QUEUE " + name(text));

const optionsOf = ({ key, selector, dialog, message, destination }) => [
  destination && `DESTINATION = ${literal(destination)}`,
  key && `KEY = ${literal(key)}`, selector && `SELECTOR = ${literal(selector)}`,
  dialog && `CONVERSATION = ${literal(dialog.trim())}`, message && `MESSAGE = ${literal(message.trim())}`].filter(Boolean);

const wordsOf = (query) => Object.keys(FIELDS).filter((each) => query[each]).map((each) => `, ${each} ${query[each]}`).join("");

export const routeLink = (service) => link("Create a route", "statements", null,
  { script: `CREATE ROUTE ${name(("To " + service).slice(0, 128))}\n  WITH SERVICE_NAME = ${literal(service)}, ADDRESS = 'TCP://HOST:4022';` });

function download(parts, fileName) {
  const url = URL.createObjectURL(new Blob(parts, { type: "application/jsonl" }));
  html("a", { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

async function exportTo(box, queue, options) {
  const [{ messages }] = await rows(`LIST MESSAGES FROM ${placeOf(queue)} WITH ${[...options, "PREVIEW = ON"].join(", ")}`);
  const parts = messages > MAX_EXPORT ? null : await rows(`EXPORT MESSAGES FROM ${placeOf(queue)} WITH ${[...options, `LIMIT = ${MAX_EXPORT}`].join(", ")}`);
  // The console cuts a long value, and marks it so.
  if (!parts || parts.some((part) => part.json.endsWith("…"))) {
    return box.say(html("p", {}, `The console exports up to ${MAX_EXPORT} messages of up to 64 KiB. Choose fewer, or use parley messages export.`));
  }
  download(parts.map((part) => part.json + (part.ends_line === "1" ? "\n" : "")), "messages.jsonl");
  box.say(html("p", {}, `Exported ${plural(parts.filter((part) => part.ends_line === "1").length, "message")}.`));
}

// The buttons that act on what query() chooses when they are pressed. open(label) gives the window to do it in.
function operations(queue, title, query, open) {
  const chosen = () => ({ options: optionsOf(query()), what: `from ${title}${wordsOf(query()) || ", all that it holds"}` });
  function move(box) {
    const [sort, to] = [sorts("queue", "service"), html("input", { "aria-label": "Name", required: "" })];
    const next = () => to.reportValidity() && shift(box, {
      ...chosen(), verb: "Move", done: "Moved", what: `${chosen().what}, to ${sort.value} ${to.value}`,
      head: `MOVE MESSAGES FROM ${placeOf(queue)} TO ${written(sort.value, to.value)}`,
    });
    box.say(html("div", { class: "filters" }, field("To the", sort), field("Named", to)));
    box.offer(button("Count", next, { class: "primary" }), box.closer("Cancel"));
    to.focus();
  }
  function save(box) {
    box.say(note("Exporting…"));
    box.offer(box.closer());
    exportTo(box, queue, chosen().options).catch((error) => box.say(html("p", { class: "bad" }, error.message)));
  }
  return [
    queue?.toLowerCase() === DEAD_LETTERS.toLowerCase() &&
      button("Replay", () => shift(open("Replay"), { ...chosen(), verb: "Replay", done: "Replayed", head: "REPLAY MESSAGES" })),
    button("Move", () => move(open("Move"))),
    button("Export", () => save(open("Export"))),
    button("Purge", () => shift(open("Purge"), { ...chosen(), verb: "Purge", done: "Purged", head: `PURGE MESSAGES FROM ${placeOf(queue)}` }))];
}

// The buttons that put messages into a place, which is given as it stands in a statement.
export function senders(place) {
  const { database } = session;
  const report = (number) => `Sent ${plural(number, "message")}.`;
  function send() {
    const [key, type] = [html("input"), html("input")];
    const text = html("textarea", { rows: 6, "aria-label": "Body" });
    const box = modal("Send", html("div", { class: "filters" }, field("Key", key), field("Type", type)), field("Body", text));
    const line = () => JSON.stringify({ key: key.value || null, type: type.value || null, text: text.value });
    confirmed(box, "Send", () => `IMPORT MESSAGES (${literal(line())}) TO ${place}`, database, report);
    key.focus();
  }
  function load() {
    const file = html("input", { type: "file", "aria-label": "File" });
    const box = modal("Import", file, note("A file of JSON Lines, of up to 64 KiB. For a larger one, use parley messages import."));
    file.addEventListener("change", async () => {
      try {
        if (file.files[0].size > 65536) throw new Error("The file is over 64 KiB. Use parley messages import.");
        const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.files[0].arrayBuffer());
        box.say(html("p", {}, `Send ${plural(text.split("\n").filter((line) => line.trim()).length, "message")} from ${file.files[0].name}?`));
        confirmed(box, "Import", () => `IMPORT MESSAGES (${literal(text)}) TO ${place}`, database, report);
      } catch (error) {
        box.say(html("p", { class: "bad" }, error instanceof TypeError ? "The file is not valid UTF-8. Save it as that." : error.message));
      }
    });
  }
  return [button("Send", send), button("Import", load)];
}

async function inspect(queue, title, message) {
  const box = modal("Message " + message, note("Reading…"));
  try {
    const line = await ask("message", { database: session.database, queue: queue ?? "", message });
    box.say(line ? details(line) : note("It has been received or removed meanwhile."));
    if (line && queue) box.offer(...operations(queue, title, () => ({ message }), () => box).filter(Boolean), box.closer());
  } catch (error) {
    box.say(html("p", { class: "bad" }, error.message));
  }
}

// queue is null for the transmission queue.
export async function messages(queue, title, query, ...more) {
  const address = (given) => (queue ? href("queue", queue, given) : href("transmission", null, given));
  const list = (...options) => rows(`LIST MESSAGES FROM ${placeOf(queue)} WITH ${[...optionsOf(query), ...options].join(", ")}`)
    .catch((error) => Promise.reject(Object.assign(error, { refused: Boolean(optionsOf(query).length) && error.status !== 401 })));
  const dead = queue?.toLowerCase() === DEAD_LETTERS.toLowerCase();
  const heads = ["Message", "State", "Arrived (UTC)", "Key", "Type", "Dialog", "Body",
    ...(!queue ? ["From", "To", "Why it waits"] : dead ? ["Was going to", "Reason"] : [])];
  const shown = await paged(heads, async (start) => (await list(`OFFSET = ${start}`, `LIMIT = ${PAGE + 1}`)).map((row) => [
    button(row.message, () => inspect(queue, title, row.message)),
    mark(STATES[row.state] ?? "", row.state.toLowerCase().replace("_", " ")),
    row.arrived, row.key && html("a", { href: address({ key: row.key }) }, row.key), shortType(row.type),
    row.dialog && link(row.dialog.slice(0, 8), "dialog", row.dialog), row.body,
    ...(!queue ? [row.from_service, row.to_service, [row.reason, /no route/i.test(row.reason) && [" ", routeLink(row.to_service)]]]
      : dead ? [row.destination, row.reason] : [])]),
  optionsOf(query).length ? "No message matches." : queue ? "The queue is empty." : "Nothing waits to be sent.",
  async () => (await list("PREVIEW = ON"))[0].messages);
  const { destination, ...usual } = FIELDS;
  const form = filters(!queue || dead ? FIELDS : usual, query, address);
  // What is typed counts, whether or not it has been searched for.
  return [form, html("p", {}, operations(queue, title, () => Object.fromEntries(new FormData(form)), modal), more), shown];
}
