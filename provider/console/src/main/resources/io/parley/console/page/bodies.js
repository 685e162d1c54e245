import { html, note } from "./dom.js";

function textOf(bytes) {
  if (bytes[1] === 0 || (bytes[0] === 0xff && bytes[1] === 0xfe)) return new TextDecoder("utf-16le").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// By its tags alone: a body is never handed to a parser.
function indented(text) {
  let depth = 0;
  return text.trim().split(/(?<=>)\s*(?=<)/).map((line) => {
    if (line.startsWith("</")) depth = Math.max(0, depth - 1);
    const shown = "  ".repeat(Math.min(depth, 40)) + line;
    if (/^<[^/?!]/.test(line) && !line.includes("</") && !line.endsWith("/>")) depth++;
    return shown;
  }).join("\n");
}

const dump = (hex) =>
  (hex.match(/.{1,32}/g) ?? []).map((line, i) => (i * 16).toString(16).padStart(6, "0") + " " + line.replace(/../g, " $&")).join("\n");

export function body(hex, length) {
  if (!hex) return note("The message has no body.");
  const text = textOf(Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16)));
  const views = { XML: () => indented(text), Text: () => text, Hex: () => dump(hex) };
  const shown = html("pre");
  const buttons = Object.keys(views).map((label) => html("button", { onclick: () => show(label) }, label));
  function show(label) {
    shown.textContent = views[label]();
    buttons.forEach((each) => each.setAttribute("aria-pressed", each.textContent === label));
  }
  show(text.trimStart().startsWith("<") ? "XML" : /[\0-\x08]/.test(text) ? "Hex" : "Text");
  return html("div", {}, buttons, shown, length > hex.length / 2 && note(`The first 64 KiB of ${length} bytes.`));
}
