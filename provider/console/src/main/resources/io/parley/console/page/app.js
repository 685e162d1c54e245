import { ask, rows, session } from "./api.js";
import { card, html, note } from "./dom.js";
import { pages } from "./pages.js";

const REFRESH_MILLIS = 2000;
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const alert = document.querySelector("#alert");
const databases = document.querySelector("#database");
let visit = new AbortController();

function complain(error) {
  alert.hidden = false;
  alert.textContent = error.message;
  if (error.status === 401 && !main.querySelector(".login")) showLogin();
}

async function enter(fields) {
  localStorage.setItem("token", await ask("login", fields));
  await show();
}

function showLogin() {
  visit.abort();
  nav.hidden = true;
  const form = html("form", { onsubmit: (event) => (event.preventDefault(), enter(new FormData(form))) },
    html("label", {}, "Login", html("input", { name: "user", required: "", autofocus: "", autocomplete: "username" })),
    html("label", {}, "Password", html("input", { name: "password", type: "password", autocomplete: "current-password" })),
    html("button", {}, "Log in"));
  main.replaceChildren(html("div", { class: "login" }, card("Log in", form, note("Or open the link that the broker printed when it started."))));
}

const refresh = () => Promise.all([...main.querySelectorAll("div")].map((part) => part.refresh?.()));

async function show() {
  visit.abort();
  visit = new AbortController();
  const leaving = (session.leaving = visit.signal);
  alert.hidden = true;
  if (location.hash.startsWith("#key=")) {
    const key = location.hash.slice("#key=".length);
    history.replaceState(null, "", "#/overview");
    return enter({ key });
  }
  if (!localStorage.getItem("token")) return showLogin();
  const [given, argument] = location.hash.split("/").slice(1).map(decodeURIComponent);
  const name = Object.hasOwn(pages, given) ? given : "overview";
  const names = (await rows("SELECT name FROM sys.databases ORDER BY name", "master")).flat();
  databases.replaceChildren(...names.map((each) => html("option", { selected: each === session.database }, each)));
  nav.hidden = false;
  nav.querySelectorAll("a").forEach((a) => (a.hash.startsWith("#/" + name) ? a.setAttribute("aria-current", "page") : a.removeAttribute("aria-current")));
  const parts = await pages[name](argument).catch((error) => (main.replaceChildren(), Promise.reject(error)));
  if (leaving.aborted) return;
  main.replaceChildren(...parts);
  let failed = false;
  while (!leaving.aborted) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLIS));
    if (document.hidden || leaving.aborted) continue;
    failed = await refresh().then(() => (failed && (alert.hidden = true), false), (error) => (complain(error), true));
  }
}

addEventListener("unhandledrejection", (event) => (event.preventDefault(), complain(event.reason)));
addEventListener("hashchange", show);
addEventListener("changed", refresh);
databases.addEventListener("change", () => ((session.database = databases.value), show()));
document.querySelector("#logout").addEventListener("click", async () => {
  await ask("logout");
  localStorage.removeItem("token");
  showLogin();
});
show();
