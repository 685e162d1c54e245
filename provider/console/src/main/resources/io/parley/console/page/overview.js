// The first page: totals, the services with their routes, and what is wrong.
import { action } from "./actions.js";
import { askIfAllowed, rows, session } from "./api.js";
import { button, card, count, duration, html, mark, note, plural, swap, table, time } from "./dom.js";
import { map } from "./drawings.js";
import { PAGE, live, none, partial } from "./lists.js";
import { routeLink } from "./messages.js";

const MAP_ROWS = 12;

async function tiles() {
  const health = await askIfAllowed("health");
  if (!health) return note("Totals need VIEW SERVER STATE.");
  const up = health.links.filter((each) => each.up).length;
  const tile = (title, text, bad) => card(title, html("div", { class: bad ? "figure bad" : "figure" }, text));
  const totals = html("div", { class: "row" },
    tile("In queues", count(health.queues.reduce((sum, queue) => sum + queue.load.messages, 0))),
    tile("In transmission", count(health.outbound)),
    tile("Dialog endpoints", count(health.endpoints)),
    tile("Links up", `${up} of ${health.links.length}`, up < health.links.length));
  return html("div", { class: "stack" }, totals, health.nodes.length > 0 && cluster(health.nodes), health.outboxes.length > 0 && outboxes(health));
}

function outboxes(health) {
  return card("Outboxes",
    table(["Data source", "Relay", "Waiting", "Held back", "Oldest", "Relayed", "Last error"], health.outboxes.map((each) => [
      `${each.database}.${each.source}`,
      mark(each.state === "RUNNING" ? "good" : "bad", each.state.toLowerCase().replace("_", " ")),
      each.messages < 0 ? "unknown" : count(each.messages),
      each.held < 0 ? "unknown" : count(each.held),
      each.oldestMillis ? duration((health.nowMillis - each.oldestMillis) / 1000) : "",
      count(each.relayed),
      each.lastError ? `${time(each.lastErrorMillis)} ${each.lastError}` : "",
    ])));
}

function cluster(nodes) {
  const reachable = nodes.filter((each) => each.reachable).length;
  return card("Cluster",
    table(["Node", "Address", "Role", "Entries behind"], nodes.map((each) =>
      [each.name, each.address, each.reachable ? mark("good", each.leads ? "leader" : "follower") : mark("bad", "unreachable"), count(each.lag)])),
    note(`${reachable} of ${nodes.length} nodes answer, and a commit needs ${Math.floor(nodes.length / 2) + 1}.`));
}

async function servicesAndRoutes() {
  const [services, routes, health] = await Promise.all([
    rows(`SELECT TOP ${MAP_ROWS} s.name, d.name AS queue, messages, is_receive_enabled FROM sys.services s
      JOIN sys.dm_broker_queue_stats d ON queue_id = service_queue_id JOIN sys.service_queues ON object_id = queue_id
      WHERE service_id > 65535 ORDER BY is_receive_enabled, messages DESC, s.name`),
    rows("SELECT TOP 500 ISNULL(remote_service_name, 'Any service') AS service, address FROM sys.routes WHERE address <> 'LOCAL' ORDER BY 1"),
    askIfAllowed("health")]);
  if (!services.length && !routes.length) return note(session.controls ? "There are no services or routes yet. Create some under Statements." : none("services or routes"));
  const places = [...Map.groupBy(routes, (route) => route.address)].map(([address, named]) => {
    const found = health?.links.find((each) => each.address === address || `peer://${each.login}` === address.toLowerCase());
    return { address, services: named.map((route) => route.service), state: !health ? "unknown" : !found ? "idle" : found.up ? "up" : "down" };
  }).sort((a, b) => a.state.localeCompare(b.state));
  return [
    map(session.database, services.map((each) => ({ ...each, enabled: each.is_receive_enabled === "1" })), places.slice(0, MAP_ROWS)),
    (services.length === MAP_ROWS || places.length > MAP_ROWS) && note(`At most ${MAP_ROWS} of each are drawn, troubled ones first.`),
    partial("services and routes")];
}

// The errors come first.
async function findings() {
  const found = await askIfAllowed("findings");
  if (!found?.length) return found ? html("p", { class: "good" }, "Nothing is wrong.") : note("Diagnosis needs CONTROL SERVER.");
  const rest = found.slice(PAGE);
  const errors = rest.filter((each) => each.level === "ERROR").length;
  return [found.slice(0, PAGE).map((finding) => {
    const unrouted = finding.code === "no-route" && !finding.statement && /ervice '(.+?)'/.exec(finding.text);
    return html("div", { class: "finding " + finding.level },
      html("strong", {}, finding.code), html("p", {}, finding.text), unrouted && routeLink(unrouted[1]),
      finding.statement && [html("pre", {}, finding.statement), action("Run this", finding.statement, "Run this statement?")]);
  }), rest.length > 0 && note(`parley diagnose lists the rest: ${plural(errors, "error")} and ${plural(rest.length - errors, "warning")}.`)];
}

export async function overview() {
  const found = html("div", {}, note("Checking…"));
  const check = async () => swap(found, await findings());
  // A diagnosis may dial, so it is made only when something has happened.
  found.refresh = (now) => now && check();
  check().catch((error) => swap(found, note(error.message)));
  return [await live(tiles), card("Findings", found, html("p", {}, button("Check again", check))), card("Services and routes", await live(servicesAndRoutes))];
}
