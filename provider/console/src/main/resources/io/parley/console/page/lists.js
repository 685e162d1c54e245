// Parts that keep themselves up to date. What a login may not see never reads as none.
import { session } from "./api.js";
import { button, count, html, note, swap, table } from "./dom.js";

export const PAGE = 25;
export const fetching = (start) => `OFFSET ${start} ROWS FETCH NEXT ${PAGE + 1} ROWS ONLY`;
export const slice = (all, start) => all.slice(start, start + PAGE + 1);
export const partial = (what) => !session.controls && note(`Only the ${what} that your login may see are listed.`);
export const none = (what) => (session.controls ? `There are no ${what}.` : `Your login may see no ${what}.`);

// The broker's refusal stands in place of the part. Any other failure is the whole page's.
function refusal(error) {
  if (error.status !== 403 && error.refused !== true) throw error;
  return html("p", { class: "WARNING" }, error.status === 403 ? "Not shown. " + error.message : error.message);
}

// A part that is slow to draw is drawn seldom, so that an open page costs the broker little.
export async function live(draw) {
  const element = html("div");
  let latest = 0;
  let dueMillis = 0;
  async function refresh(now = true) {
    if (!now && performance.now() < dueMillis) return;
    const [turn, startMillis] = [++latest, performance.now()];
    const drawn = await draw().catch(refusal);
    dueMillis = performance.now() + 10 * (performance.now() - startMillis) - 2000;
    if (turn === latest) swap(element, drawn);
  }
  await refresh();
  return Object.assign(element, { refresh });
}

// load(start) gives up to PAGE + 1 rows, and total(), if there is one, how many there are.
export async function paged(heads, load, empty, total) {
  let start = 0;
  const go = (from) => ((start = Math.max(0, from)), part.refresh());
  const last = async () => Math.max(0, Math.ceil((await total()) / PAGE) - 1) * PAGE;
  const place = html("input", { type: "number", min: 1, "aria-label": "Page", onchange: () => go((Math.trunc(place.value) - 1) * PAGE) });
  const back = [button("First", () => go(0)), button("Previous", () => go(start - PAGE))];
  const on = [button("Next", () => go(start + PAGE)), total && button("Last", async () => go(await last()))].filter(Boolean);
  const range = html("span", { class: "soft" });
  const controls = html("div", { class: "pager", hidden: "" }, back, place, on, range);
  const part = await live(async () => {
    let rows = await load(start);
    if (!rows.length && start > 0) rows = await load((start = total ? Math.min(await last(), start - PAGE) : 0));
    if (!rows.length && start > 0) rows = await load((start = 0));
    back.forEach((each) => (each.disabled = start === 0));
    on.forEach((each) => (each.disabled = rows.length <= PAGE));
    controls.hidden = start === 0 && rows.length <= PAGE;
    if (document.activeElement !== place) place.value = start / PAGE + 1;
    range.textContent = `${count(start + 1)} to ${count(start + Math.min(PAGE, rows.length))}`;
    return table(heads, rows.slice(0, PAGE), empty);
  });
  return html("div", {}, part, controls);
}
