// Elements are built here, and strings only ever become text nodes.
import { session } from "./api.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== false && child !== undefined));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => html("section", { "aria-label": title }, html("h2", {}, title), children);
export const note = (text) => html("p", { class: "soft" }, text);
export const mark = (kind, text) => html("span", { class: kind }, text);

// The second click of a double click is never meant for what has come under the pointer meanwhile.
export const button = (label, act, attributes = {}) =>
  html("button", { type: "button", onclick: (event) => event.detail < 2 && act(event), ...attributes }, label);

// An address has all that its page shows, the database too.
export function href(page, argument, query = {}) {
  const search = new URLSearchParams(Object.entries({ db: session.database, ...query }).filter(([, value]) => value));
  return `#/${page}${argument ? "/" + encodeURIComponent(argument) : ""}?${search}`;
}

export const link = (text, ...address) => html("a", { href: href(...address) }, text);
export const count = (number) => Number(number).toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
export const time = (millis) => new Date(millis).toISOString().replace("T", " ").slice(0, 23);
export const shortType = (type) => type.replace("http://schemas.microsoft.com/SQL/ServiceBroker/", "");

// Long names, such as URLs, mostly differ at their ends.
export function clip(text, length) {
  const start = Math.floor(length / 4);
  return text.length > length ? text.slice(0, start) + "…" + text.slice(start + 1 - Math.floor(length)) : text;
}

export function duration(seconds) {
  if (seconds === null) return "";
  return seconds < 120 ? `${Math.max(0, Math.round(seconds))} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function table(heads, rows, empty) {
  if (!rows.length) return note(empty);
  return html("table", {},
    html("thead", {}, html("tr", {}, heads.map((head) => html("th", {}, head)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))))));
}

// Leaves what has not changed alone, and keeps the keyboard on the same control.
export function swap(parent, ...children) {
  const fresh = html("div", {}, children);
  if (fresh.innerHTML === parent.innerHTML) return;
  const focused = parent.contains(document.activeElement) && document.activeElement.outerHTML;
  parent.replaceChildren(...fresh.childNodes);
  [...parent.querySelectorAll("a, button")].find((each) => each.outerHTML === focused)?.focus({ preventScroll: true });
}

// A form of named fields, whose values go into the page's address.
export function filters(fields, query, address) {
  const form = html("form", {
    class: "filters",
    onsubmit: (event) => (event.preventDefault(), (location.hash = address(Object.fromEntries(new FormData(form))))),
  }, Object.entries(fields).map(([name, label]) => html("label", {}, label, html("input", { name, value: query[name] ?? "" }))),
  html("button", {}, "Find"));
  return form;
}
