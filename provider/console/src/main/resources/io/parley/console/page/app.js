// Logging in and out, the choice of page, and keeping that page true while the broker comes and goes.
import { clients, events } from "./activity.js";
import { ask, rows, session } from "./api.js";
import { dialog, dialogs, transmission } from "./dialogs.js";
import { card, href, html, note, time } from "./dom.js";
import { overview } from "./overview.js";
import { queue, queues, topics } from "./queues.js";
import { statements } from "./statements.js";

// Each page gives its parts. A part with a refresh method is kept up to date.
const PAGES = { overview, queues, queue, topics, dialogs, dialog, transmission, clients, events, statements };
const REFRESH_MILLIS = 2000;
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const alert = document.querySelector("#alert");
const databases = document.querySelector("#database");
let visit = new AbortController();

// Rows stay where they are during a click.
let pressedMillis = 0;

function complain(error, more = "") {
  alert.hidden = false;
  alert.textContent = error.message + more;
  if (error.status === 401 && !main.querySelector(".login")) showLogin();
}

async function enter(fields) {
  localStorage.setItem("token", await ask("login", fields));
  await show();
}

function showLogin() {
  visit.abort();
  localStorage.removeItem("token");
  Object.assign(session, { script: "", controls: false });
  document.querySelectorAll("dialog").forEach((each) => each.close());
  nav.hidden = true;
  main.classList.remove("stale");
  const form = html("form", { onsubmit: (event) => (event.preventDefault(), enter(new FormData(form))) },
    html("label", {}, "Login", html("input", { name: "user", required: "", autofocus: "", autocomplete: "username" })),
    html("label", {}, "Password", html("input", { name: "password", type: "password", autocomplete: "current-password" })),
    html("button", {}, "Log in"));
  main.replaceChildren(html("div", { class: "login" },
    card("Log in", form, note("Or run parley console --data DIR on the broker's machine, and open the link that it prints."))));
}

// The browser forgets the visit at once. The broker is told as soon as it answers.
async function tellOfLeaving() {
  const token = localStorage.getItem("left");
  if (!token) return;
  await ask("logout", {}, token).then(() => localStorage.removeItem("left"), () => setTimeout(tellOfLeaving, REFRESH_MILLIS));
}

function leave() {
  localStorage.setItem("left", localStorage.getItem("token"));
  history.replaceState(null, "", "#/overview");
  alert.hidden = true;
  showLogin();
  tellOfLeaving();
}

const refresh = (now) => Promise.all([...main.querySelectorAll("div")].map((part) => part.refresh?.(now)));

async function load(name, argument, query) {
  const names = (await rows("SELECT name FROM sys.databases ORDER BY name", "master")).map((row) => row.name);
  session.database = names.find((each) => each.toLowerCase() === session.database.toLowerCase()) ?? session.database;
  databases.replaceChildren(...[...new Set([...names, session.database])].map((each) => html("option", { selected: each === session.database }, each)));
  session.controls = (await rows("SELECT USER_NAME() AS name"))[0].name === "dbo";
  return PAGES[name](argument, query);
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const leaving = visit.signal;
  alert.hidden = true;
  document.querySelectorAll("dialog").forEach((each) => each.close());
  if (location.hash.startsWith("#key=")) {
    const key = location.hash.slice("#key=".length);
    history.replaceState(null, "", "#/overview");
    return enter({ key });
  }
  if (!localStorage.getItem("token")) return showLogin();
  const address = new URL(location.hash.slice(1), "http://page");
  const [given, argument] = address.pathname.split("/").slice(1).map(decodeURIComponent);
  const name = Object.hasOwn(PAGES, given) ? given : "overview";
  const { db, ...query } = Object.fromEntries(address.searchParams);
  session.database = db ?? "parley";
  nav.hidden = false;
  nav.querySelectorAll("a").forEach((a) => {
    a.href = href(a.dataset.page);
    a.ariaCurrent = a.dataset.page.startsWith(name) ? "page" : null;
  });
  main.replaceChildren(note("Loading…"));
  await watch(leaving, () => load(name, argument, query));
}

// Loads the page, and tries again until that works. From then on it refreshes it, or says how old it is.
async function watch(leaving, loadParts) {
  let [shownMillis, run, failed] = [0, null, false];
  while (!leaving.aborted) {
    try {
      if (!shownMillis || (!document.hidden && Date.now() - pressedMillis > REFRESH_MILLIS)) {
        const before = run;
        run = await ask("status");
        const parts = shownMillis ? null : await loadParts();
        if (leaving.aborted) return;
        if (parts) main.replaceChildren(...parts.filter(Boolean));
        else await refresh(failed || run !== before);
        if (failed) alert.hidden = true;
        [shownMillis, failed] = [Date.now(), false];
      }
    } catch (error) {
      if (leaving.aborted) return;
      failed = true;
      complain(error, error.status === 401 ? "" : shownMillis ? ` This page is as of ${time(shownMillis).slice(11, 19)} UTC.` : " This page tries again.");
    }
    if (!leaving.aborted) main.classList.toggle("stale", failed);
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLIS));
  }
}

addEventListener("unhandledrejection", (event) => (event.preventDefault(), complain(event.reason)));
addEventListener("hashchange", show);
addEventListener("changed", () => refresh(true));
addEventListener("storage", (event) => event.key === "token" && ((session.script = ""), show()));
["pointerdown", "pointerup", "pointercancel"].forEach((kind) => addEventListener(kind, () => (pressedMillis = kind === "pointerdown" ? Date.now() : 0)));
databases.addEventListener("change", () => {
  location.hash = href(nav.querySelector("[aria-current]")?.dataset.page ?? "overview", null, { db: databases.value });
});
document.querySelector("#logout").addEventListener("click", leave);
tellOfLeaving();
show();
