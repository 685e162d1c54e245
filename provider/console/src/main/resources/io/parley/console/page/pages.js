// Each page gives its parts. A part with a refresh method is kept up to date.
import { ask, askIfAllowed, literal, name, rows, run, session } from "./api.js";
import { body } from "./bodies.js";
import { PAGE, age, button, card, count, html, link, note, paged, swap, table, time } from "./dom.js";
import { chart, map, sequence } from "./drawings.js";

const MAP_ROWS = 12;
const page = (start) => `OFFSET ${start} ROWS FETCH NEXT ${PAGE + 1} ROWS ONLY`;
const slice = (all, start) => all.slice(start, start + PAGE + 1);
const isHere = (row) => row.database === session.database.toLowerCase();
const state = (good, yes, no) => html("span", { class: good ? "good" : "bad" }, good ? yes : no);
const shortType = (type) => type.replace("http://schemas.microsoft.com/SQL/ServiceBroker/", "");

async function live(draw) {
  const element = html("div");
  const refresh = async () => swap(element, await draw());
  await refresh();
  return Object.assign(element, { refresh });
}

function action(label, statement, question) {
  return html("button", {
    title: statement,
    onclick: async () => {
      if (question && !confirm(question)) return;
      await rows(statement);
      dispatchEvent(new Event("changed"));
    },
  }, label);
}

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
  const more = [health.nodes.length && cluster(health.nodes), health.outboxes.length && outboxes(health)].filter(Boolean);
  return html("div", { class: "stack" }, totals, more);
}

function outboxes(health) {
  return card("Outboxes",
    table(["Data source", "Relay", "Waiting", "Held back", "Oldest", "Relayed", "Last error"], health.outboxes.map((each) => [
      `${each.database}.${each.source}`,
      state(each.state === "RUNNING", "running", each.state.toLowerCase().replace("_", " ")),
      each.messages < 0 ? "unknown" : count(each.messages),
      each.held < 0 ? "unknown" : count(each.held),
      each.oldestMillis ? age(each.oldestMillis, health.nowMillis) : "",
      count(each.relayed),
      each.lastError ? `${time(each.lastErrorMillis)} ${each.lastError}` : "",
    ])));
}

function cluster(nodes) {
  const reachable = nodes.filter((each) => each.reachable).length;
  return card("Cluster",
    table(["Node", "Address", "Role", "Entries behind"], nodes.map((each) =>
      [each.name, each.address, state(each.reachable, each.leads ? "leader" : "follower", "unreachable"), count(each.lag)])),
    note(`${reachable} of ${nodes.length} nodes answer, and a commit needs ${Math.floor(nodes.length / 2) + 1}.`));
}

async function servicesAndRoutes() {
  const [services, routes, health] = await Promise.all([
    rows(`SELECT TOP ${MAP_ROWS} s.name, d.name, messages, is_receive_enabled FROM sys.services s
      JOIN sys.dm_broker_queue_stats d ON queue_id = service_queue_id JOIN sys.service_queues ON object_id = queue_id
      WHERE service_id > 65535 ORDER BY is_receive_enabled, messages DESC, s.name`),
    rows("SELECT TOP 500 ISNULL(remote_service_name, 'Any service'), address FROM sys.routes WHERE address <> 'LOCAL' ORDER BY 1"),
    askIfAllowed("health")]);
  if (!services.length && !routes.length) return note("There are no services or routes yet. Create some under Statements.");
  const places = [...Map.groupBy(routes, (route) => route[1])].map(([address, named]) => {
    const found = health?.links.find((each) => each.address === address || `peer://${each.login}` === address.toLowerCase());
    return { address, services: named.map((route) => route[0]), state: !found ? "idle" : found.up ? "up" : "down" };
  }).sort((a, b) => a.state.localeCompare(b.state));
  return [
    map(session.database, services.map(([name, queue, messages, on]) => ({ name, queue, messages, enabled: on === "1" })), places.slice(0, MAP_ROWS)),
    (services.length === MAP_ROWS || places.length > MAP_ROWS) && note(`At most ${MAP_ROWS} of each are drawn, troubled ones first.`)];
}

async function findings() {
  const found = await askIfAllowed("findings");
  if (!found?.length) return found ? html("p", { class: "good" }, "Nothing is wrong.") : note("Diagnosis needs CONTROL SERVER.");
  return [found.slice(0, PAGE).map((finding) => html("div", { class: "finding " + finding.level },
    html("strong", {}, finding.code), html("p", {}, finding.text),
    finding.statement && [html("pre", {}, finding.statement), action("Run this", finding.statement, finding.statement)])),
  found.length > PAGE && note("parley diagnose lists the rest.")];
}

async function overview() {
  const found = html("div", {}, note("Checking…"));
  const check = async () => swap(found, await findings());
  addEventListener("changed", check, { signal: session.leaving });
  check();
  return [await live(tiles), card("Services and routes", await live(servicesAndRoutes)),
    card("Findings", found, html("p", {}, button("Check again", check)))];
}

async function queues() {
  const list = await paged(["Queue", "State", "Messages", "Bytes", "Oldest", "Readers", ""], async (start) => {
    const health = await askIfAllowed("health");
    const oldest = (queue) => health?.queues.find((each) => isHere(each) && each.queue.name === queue)?.oldestMillis;
    return (await rows(`SELECT d.name, is_receive_enabled, messages, bytes, readers FROM sys.dm_broker_queue_stats d
      JOIN sys.service_queues ON object_id = queue_id WHERE is_ms_shipped = 0 OR messages > 0 ORDER BY 1 ${page(start)}`))
      .map(([queue, on, messages, bytes, readers]) => [link(queue, "queue", queue), state(on === "1", "enabled", "disabled"), count(messages),
        count(bytes), age(oldest(queue), health?.nowMillis), readers, on === "0" && action("Enable", `ALTER QUEUE ${name(queue)} WITH STATUS = ON`)]);
  }, "There are no queues yet.");
  const failing = await paged(["Queue", "Key", "State", "Cause", ""], async (start) =>
    ((await askIfAllowed("health"))?.parked ?? []).filter(isHere).slice(start, start + PAGE + 1).map(({ group }) => {
      const mend = `ALTER CONVERSATION GROUP ${literal(group.group)} `;
      return [group.queue, group.key, state(false, "", `${group.parked ? "parked after" : "retrying after"} ${group.failures}`), group.cause,
        [action("Retry", mend + "RETRY"), action("Dead-letter", mend + "DEAD_LETTER"), action("Skip", mend + "SKIP", "Delete the failing message?")]];
    }), "No group is failing.");
  return [card("Queues", list), card("Failing groups", failing)];
}

async function queue(queueName) {
  const depth = chart(["Messages"]);
  const rate = chart(["In per second", "Out per second"]);
  depth.refresh = async () => {
    const samples = (await askIfAllowed("history", { database: session.database.toLowerCase(), queue: queueName })) ?? [];
    const times = samples.map((sample) => sample[0] / 1000);
    const change = (column) => samples.map((now, i) =>
      (i === 0 ? null : Math.max(0, Math.round((now[column] - samples[i - 1][column]) / (times[i] - times[i - 1])))));
    depth.show([times, samples.map((sample) => sample[1])]);
    rate.show([times, change(2), change(3)]);
  };
  await depth.refresh();
  const message = html("div");
  // Where each page begins, so that it stays put while messages are received.
  const marks = [0];
  async function open(order) {
    const [found] = await rows(`SELECT TOP 1 message_body, DATALENGTH(message_body) FROM ${name(queueName)} WHERE queuing_order = ${Number(order)}`);
    message.replaceChildren(card("Message " + order, found ? body(...found) : note("It has been received meanwhile.")));
    message.querySelector("button")?.focus();
  }
  const list = await paged(["Message", "Arrived (UTC)", "Type", "Key", "Dialog", "Dead-letter reason"], async (start) =>
    (await rows(`SELECT TOP ${PAGE + 1} queuing_order, message_enqueue_time, message_type_name, [key], conversation_handle,
      dead_letter_reason FROM ${name(queueName)} WHERE queuing_order > ${marks[start / PAGE]}`))
      .map(([order, at, type, key, handle, reason], i) => {
        if (i === PAGE - 1) marks[start / PAGE + 1] = Number(order);
        return [button(order, () => open(order)), at, shortType(type), key, handle && link(handle.slice(0, 8), "dialog", handle), reason];
      }), "The queue is empty.", true);
  return [html("div", { class: "row" }, card("Depth of " + queueName, depth), card("Rate", rate)), message, card("Messages", list)];
}

async function dialogs() {
  const list = await paged(["Handle", "Service", "Role", "Far service", "State", "Sent", "Received"], async (start) =>
    (await rows(`SELECT conversation_handle, (SELECT name FROM sys.services s WHERE s.service_id = e.service_id), is_initiator, far_service,
      state_desc, send_sequence, receive_sequence FROM sys.conversation_endpoints e ORDER BY (SELECT NULL) ${page(start)}`))
      .map(([handle, service, initiator, far, now, sent, received]) =>
        [link(handle, "dialog", handle), service, initiator === "1" ? "initiator" : "target", far, state(now !== "ERROR", now, now), sent, received]),
  "There are no dialogs.", true);
  return [card("Dialogs", list)];
}

function arrowsOf(sides) {
  const places = { WAITING_TO_GO: "waits to go", SENT: "sent", EARLY: "came early", IN_QUEUE: "in the queue", RECEIVED: "received" };
  const arrows = [];
  for (const forward of [true, false]) {
    const sender = sides.find((side) => side.view.initiator === forward);
    const receiver = sides.find((side) => side.view.initiator !== forward);
    const steps = [...(sender?.steps ?? []).filter((step) => step.place === "WAITING_TO_GO" || (step.place === "SENT" && !receiver)),
      ...(receiver?.steps ?? []).filter((step) => step.place !== "WAITING_TO_GO" && step.place !== "SENT")];
    const gone = Math.min(sender?.sent ?? receiver.received, ...steps.map((step) => step.sequence).filter((number) => number >= 0));
    if (gone > 0) arrows.push({ forward, done: true, at: 0, label: `${count(gone)} earlier, ${receiver ? "received" : "delivered"}` });
    arrows.push(...steps.map((step) => ({
      forward, at: step.atMillis, stuck: step.place === "WAITING_TO_GO", done: step.place === "RECEIVED",
      label: `${step.sequence < 0 ? "" : "#" + step.sequence} ${shortType(step.type)}: ${places[step.place]}, ${time(step.atMillis)}`,
    })));
  }
  return arrows.sort((a, b) => a.at - b.at);
}

async function dialog(handle) {
  return [card("Dialog " + handle, await live(async () => {
    const sides = await ask("story", { handle });
    if (!sides.length) return note("The dialog has ended.");
    const head = (initiator) => {
      const side = sides.find((each) => each.view.initiator === initiator);
      return side ? { name: side.view.service, detail: `${side.view.state}, in ${side.database}` } : { name: sides[0].view.farService, detail: "not here" };
    };
    const reasons = sides.flatMap((side) => [side.view.transmissionStatus, side.failure?.description, side.trouble?.cause]).filter(Boolean);
    return [reasons.map((reason) => html("p", { class: "bad" }, reason)), sequence(head(true), head(false), arrowsOf(sides))];
  }))];
}

async function transmission() {
  const waiting = await paged(["Dialog", "From", "To", "Since (UTC)", "Why it waits"], async (start) =>
    (await rows(`SELECT conversation_handle, from_service_name, to_service_name, enqueue_time, transmission_status
      FROM sys.transmission_queue ORDER BY enqueue_time ${page(start)}`))
      .map(([handle, ...rest]) => [link(handle.slice(0, 8), "dialog", handle), ...rest]), "Nothing waits to be sent.", true);
  const links = await paged(["Address", "Login", "State", "In flight"], async (start) =>
    slice((await askIfAllowed("health"))?.links ?? [], start)
      .map((each) => [each.address ?? "dialled in", each.login, state(each.up, "up", each.failure ?? "connecting"), count(each.inFlight)]), "There are no links.");
  return [card("Transmission queue", waiting), card("Links", links)];
}

async function events() {
  return [card("Recent events", await paged(["Time (UTC)", "Event", "Subclass", "What happened"], async (start) =>
    slice((await ask("events")).reverse(), start).map((event) => [time(event.atMillis), event.kind, event.subclass, event.text]),
  "Nothing unusual has happened. parley trace follows normal traffic too."))];
}

function resultsOf(outputs) {
  const parts = [];
  for (const output of outputs) {
    if (output.columns) parts.push({ heads: output.columns.map((column) => column.name), rows: [] });
    else if (output.cells) parts.findLast((part) => part.rows).rows.push(output.cells.map((cell) => cell.text ?? (cell.bytes === null ? "NULL" : "0x" + cell.bytes)));
    else if (output.severity) parts.push(html("pre", { class: "bad" }, `Error ${output.number}: ${output.message}`));
    else if ("text" in output) parts.push(html("pre", {}, output.text));
  }
  return parts.length ? parts.map((part) => (part.heads ? table(part.heads, part.rows, "No rows.") : part)) : note("Done.");
}

async function statements() {
  const results = html("div", { "aria-live": "polite" });
  const show = (outputs) => swap(results, outputs.length ? resultsOf(outputs) : note("Running…"));
  const go = async () => swap(results, resultsOf(await run(text.value, session.database, { show, wanted: () => results.isConnected })));
  const text = html("textarea", {
    rows: 8, spellcheck: "false", "aria-label": "Script", placeholder: "SELECT name FROM sys.services",
    oninput: () => (session.script = text.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && go(),
  }, session.script ?? "");
  return [card("Statements", text, button("Run", go), html("span", { class: "soft" }, "Ctrl+Enter"), results)];
}

export const pages = { overview, queues, queue, dialogs, dialog, transmission, events, statements };
