// Elements are built here, and strings only ever become text nodes.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => html("section", { "aria-label": title }, html("h2", {}, title), children);
export const note = (text) => html("p", { class: "soft" }, text);
export const button = (label, onclick) => html("button", { onclick }, label);
export const href = (...parts) => "#/" + parts.map(encodeURIComponent).join("/");
export const link = (text, ...parts) => html("a", { href: href(...parts) }, text);
export const count = (number) => Number(number).toLocaleString("en");
export const clip = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
export const time = (millis) => new Date(millis).toISOString().replace("T", " ").slice(0, 23);

export function age(sinceMillis, nowMillis) {
  const seconds = Math.round((nowMillis - sinceMillis) / 1000);
  if (!sinceMillis) return "";
  return seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function table(heads, rows, empty) {
  if (!rows.length) return note(empty);
  return html("table", {},
    html("thead", {}, html("tr", {}, heads.map((head) => html("th", {}, head)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))))));
}

export const PAGE = 25;

// load(start) gives up to PAGE + 1 rows. A list that is costly to load is refreshed only on request.
export async function paged(heads, load, empty, costly = false) {
  const body = html("div");
  const previous = button("Previous", () => show(start - PAGE));
  const next = button("Next", () => show(start + PAGE));
  let start = 0;
  async function show(from) {
    const rows = await load(from);
    start = from;
    swap(body, table(heads, rows.slice(0, PAGE), empty));
    previous.disabled = start === 0;
    next.disabled = rows.length <= PAGE;
    previous.hidden = next.hidden = previous.disabled && next.disabled;
  }
  await show(0);
  const refresh = () => show(start);
  return Object.assign(html("div", {}, body, previous, next, costly && button("Refresh", refresh)), costly ? {} : { refresh });
}

// Leaves what has not changed alone, and keeps the keyboard's place in what has.
export function swap(parent, ...children) {
  const fresh = html("div", {}, children);
  if (fresh.innerHTML === parent.innerHTML) return;
  const stops = () => [...parent.querySelectorAll("a, button")];
  const place = stops().indexOf(document.activeElement);
  parent.replaceChildren(...fresh.childNodes);
  stops()[place]?.focus();
}
