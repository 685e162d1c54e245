// One message, as EXPORT MESSAGES previews it.
import { html, note, plural, table } from "./dom.js";

const MARKUP = /<!\[CDATA\[[^]*?(?:]]>|$)|<!--[^]*?(?:-->|$)|<(?:[^>"']|"[^"]*"|'[^']*')*>|[^<]+|</g;

// By its tags alone: a body is never handed to a parser. Text stays between its tags as it is.
function indented(text) {
  let [depth, shown, afterText] = [0, "", true];
  for (const part of text.trim().match(MARKUP) ?? []) {
    const isText = !/^<[^]/.test(part) || part.startsWith("<![CDATA[");
    if (isText && !part.trim()) continue;
    if (part.startsWith("</")) depth = Math.max(0, depth - 1);
    shown += isText || afterText ? part : "\n" + "  ".repeat(Math.min(depth, 40)) + part;
    if (/^<[^/?!]/.test(part) && !part.endsWith("/>")) depth++;
    afterText = isText;
  }
  return shown;
}

const dump = (bytes) => Array.from({ length: Math.ceil(bytes.length / 16) }, (any, line) =>
  (line * 16).toString(16).padStart(6, "0") + " " +
  Array.from(bytes.slice(line * 16, line * 16 + 16), (byte) => " " + byte.toString(16).toUpperCase().padStart(2, "0")).join("")).join("\n");

function typed(value) {
  if (value === null || typeof value !== "object") return [value === null ? "" : typeof value === "string" ? "string" : "boolean", String(value)];
  return Object.entries(value)[0].map(String);
}

function body(message) {
  if (message.map) return table(["Name", "Type", "Value"], Object.entries(message.map).map(([name, value]) => [name, ...typed(value)]), "The map is empty.");
  if (message.stream) return table(["Type", "Value"], message.stream.map(typed), "The stream is empty.");
  if (!message.start) return note("The message has no body.");
  const bytes = Uint8Array.from(atob(message.start), (char) => char.charCodeAt(0));
  const { text } = message;
  // Bytes do not say what they are, so the reader chooses.
  const decoded = (label) => () => new TextDecoder(label).decode(bytes);
  const views = typeof text === "string" ? { XML: () => indented(text), Text: () => text, Hex: () => dump(bytes) }
    : { Hex: () => dump(bytes), "UTF-8": decoded("utf-8"), "UTF-16": decoded("utf-16le"), "Windows-1252": decoded("windows-1252") };
  const shown = html("pre");
  const buttons = Object.keys(views).map((label) => html("button", { onclick: () => show(label) }, label));
  function show(label) {
    shown.textContent = views[label]();
    buttons.forEach((each) => each.setAttribute("aria-pressed", each.textContent === label));
  }
  show(!views.Text ? "Hex" : text.trimStart().startsWith("<") ? "XML" : "Text");
  return [buttons, shown, message.cut && note(`These are its first ${plural(bytes.length, "byte")}. Export it to get all.`)];
}

export function details(line) {
  // A long can have more digits than a number of JavaScript's.
  const message = JSON.parse(line, (key, value, context) => (typeof value === "number" ? (context?.source ?? value) : value));
  const { kind, key, type, arrived, due, expires, encoding, dialog, deadLetter } = message;
  const facts = Object.entries({
    Body: kind, Encoding: encoding, Key: key, "Message type": type, Arrived: arrived, Due: due, Expires: expires,
    From: dialog?.from, To: dialog?.to, Contract: dialog?.contract, "Was going to": deadLetter?.destination, "Dead letter because": deadLetter?.reason,
    ...message.headers,
  }).filter(([, value]) => value !== undefined);
  return [
    html("h3", {}, "Body"), body(message),
    html("h3", {}, "Headers"), table(["Name", "Value"], facts.map(([name, value]) => [name, typeof value === "object" ? typed(value).join(" ") : value])),
    html("h3", {}, "Properties"),
    table(["Name", "Type", "Value"], Object.entries(message.properties ?? {}).map(([name, value]) => [name, ...typed(value)]), "It has none.")];
}
