// The pages of queues, of topics and their subscriptions, and of one queue or subscription.
import { action, confirmed, modal } from "./actions.js";
import { askIfAllowed, containing, literal, name, rows, session } from "./api.js";
import { button, card, count, duration, filters, href, html, link, mark, note, plural } from "./dom.js";
import { chart } from "./drawings.js";
import { fetching, live, none, paged, partial, slice } from "./lists.js";
import { messages, senders } from "./messages.js";

const MAX_QUEUES = 900;
const TREND_MILLIS = 30000;
const STATS = `d.messages, d.bytes, d.readers, d.is_paused, d.failing_groups, d.enqueued_total, d.dequeued_total,
  DATEDIFF(second, d.oldest_time, GETUTCDATE()) AS oldest`;

const subscriptionTitle = (label, topic) => `${label ? "subscription " + label : "a subscription"} of topic ${topic}`;

// A subscription's queue has a name that means nothing to its users.
export async function titles(database = session.database) {
  const all = await rows("SELECT TOP 900 name, topic_name, queue_name FROM sys.subscriptions", database);
  const known = new Map(all.map((each) => [each.queue_name, subscriptionTitle(each.name, each.topic_name)]));
  return (queue) => known.get(queue) ?? (queue.startsWith("#temporary") ? "a temporary queue" : queue.startsWith("#") ? "a subscription" : queue);
}

const stateOf = (row) => [
  row.enabled === "0" ? mark("bad", "disabled") : row.is_paused === "1" ? mark("WARNING", "paused") : mark("good", "running"),
  row.failing_groups > 0 && [", ", mark("bad", `${count(row.failing_groups)} failing`)]];

const switchOf = (queue, row) =>
  row.enabled === "0" ? action("Enable", `ALTER QUEUE ${name(queue)} WITH STATUS = ON`)
    : row.is_paused === "1" ? action("Resume", `ALTER QUEUE ${name(queue)} RESUME`) : null;

// Adds each queue's rates, over the samples of the last half minute.
function sampler() {
  const kept = new Map();
  return (row) => {
    const now = { at: Date.now(), ...row };
    const earlier = (kept.get(row.name) ?? []).filter((each) => now.at - each.at < TREND_MILLIS && each.enqueued_total - row.enqueued_total <= 0);
    kept.set(row.name, [...earlier, now]);
    const seconds = (now.at - (earlier[0]?.at ?? now.at)) / 1000;
    const rate = (column) => (seconds < 1 ? null : (row[column] - earlier[0][column]) / seconds);
    return { ...row, in: rate("enqueued_total"), out: rate("dequeued_total"), trend: rate("messages") };
  };
}

const rate = (value) => (value === null ? "…" : count(value.toFixed(value < 10 ? 1 : 0)));
const trend = (value) => (value === null ? "…" : value > 0 ? mark("WARNING", `▲ growing, ${rate(value)}/s`) : value < 0 ? mark("good", `▼ ${rate(-value)}/s`) : "steady");

function failingGroups(queue) {
  const where = queue ? `WHERE queue_name = ${literal(queue)}` : "";
  return paged(["Queue", "Key", "State", "Cause", ""], async (start) =>
    (await rows(`SELECT * FROM sys.failing_groups ${where} ORDER BY queue_name, group_key, conversation_group_id ${fetching(start)}`)).map((row) => {
      const place = row.topic_name ? subscriptionTitle(row.subscription_name, row.topic_name) : row.queue_name;
      const which = `the failing message ${row.group_key === null ? "without a key" : "of key " + row.group_key} on ${place}`;
      const mend = `ALTER CONVERSATION GROUP ${literal(row.conversation_group_id)} `;
      return [link(place, "queue", row.queue_name), row.group_key !== null && link(row.group_key, "queue", row.queue_name, { key: row.group_key }),
        mark("bad", `${row.is_parked === "1" ? "parked after" : "retrying after"} ${row.failures}`), row.cause,
        [action("Retry", mend + "RETRY"), action("Dead-letter", mend + "DEAD_LETTER", `Make a dead letter of ${which}?`),
          action("Skip", mend + "SKIP", `Delete ${which}?`)]];
    }), "No group is failing.");
}

export async function queues(any, query) {
  const columns = { name: "Queue", state: "State", messages: "Messages", trend: "Trend", in: "In/s", out: "Out/s", bytes: "Bytes", oldest: "Oldest", readers: "Readers" };
  const sort = query.sort in columns && query.sort !== "state" ? query.sort : "name";
  const heads = Object.entries(columns).map(([column, label]) =>
    (column === "state" ? label : link(label + (column === sort ? (sort === "name" ? " ↑" : " ↓") : ""), "queues", null, { ...query, sort: column })));
  const sampled = sampler();
  const capped = html("div");
  const list = await paged([...heads, ""], async (start) => {
    const all = (await rows(`SELECT TOP ${MAX_QUEUES} d.name, q.is_receive_enabled AS enabled, ${STATS} FROM sys.dm_broker_queue_stats d
      JOIN sys.service_queues q ON q.object_id = d.queue_id
      WHERE (q.is_ms_shipped = 0 OR d.messages > 0) AND d.name LIKE ${containing(query.name ?? "")} ORDER BY d.messages DESC, d.name`)).map(sampled);
    capped.replaceChildren(all.length === MAX_QUEUES ? note(`These are the ${MAX_QUEUES} deepest. Find others by name.`) : "");
    all.sort((a, b) => (sort === "name" ? 0 : b[sort] - a[sort]) || a.name.localeCompare(b.name));
    return slice(all, start).map((row) => [link(row.name, "queue", row.name), stateOf(row), count(row.messages), trend(row.trend), rate(row.in), rate(row.out),
      count(row.bytes), duration(row.oldest), row.readers, switchOf(row.name, row)]);
  }, query.name ? "No queue matches." : none("queues"));
  return [card("Queues", filters({ name: "Name" }, query, (given) => href("queues", null, { ...query, ...given })), list, capped, partial("queues")),
    card("Failing groups", await failingGroups())];
}

export async function topics() {
  const all = await paged(["Topic", "Subscriptions", ""], async (start) =>
    (await rows(`SELECT t.name, (SELECT COUNT(*) FROM sys.subscriptions s WHERE s.topic_name = t.name) AS takers FROM sys.topics t ORDER BY t.name ${fetching(start)}`))
      .map((row) => [row.name, session.controls ? count(row.takers) : "", senders("TOPIC " + name(row.name))]), none("topics"));
  const sampled = sampler();
  const subscriptions = await paged(["Topic", "Subscription", "Client", "Kind", "Selector", "State", "Messages", "Trend", "Oldest", ""], async (start) =>
    (await rows(`SELECT s.queue_name AS name, s.name AS label, s.topic_name, s.client_id, s.is_durable, s.is_shared, s.selector, s.service_name, ${STATS}
      FROM sys.subscriptions s LEFT JOIN sys.dm_broker_queue_stats d ON d.name = s.queue_name ORDER BY s.topic_name, s.name, s.subscription_id ${fetching(start)}`))
      .map((row) => [row.topic_name, row.name ? link(row.label ?? "(unnamed)", "queue", row.name) : row.label, row.client_id,
        row.service_name ? "to service " + row.service_name : [row.is_durable === "1" ? "durable" : "not durable", row.is_shared === "1" && ", shared"],
        row.selector, ...(row.messages === null ? ["", "", "", "", ""]
          : [stateOf(row), count(row.messages), trend(sampled(row).trend), duration(row.oldest), switchOf(row.name, row)])]), none("subscriptions"));
  return [card("Topics", all, partial("topics")), card("Subscriptions", subscriptions, partial("subscriptions"))];
}

async function charts(queueName) {
  const depth = chart(["Messages"]);
  const flow = chart(["In per second", "Out per second"]);
  const history = () => askIfAllowed("history", { database: session.database.toLowerCase(), queue: queueName });
  depth.refresh = async () => {
    const samples = (await history()) ?? [];
    const times = samples.map((sample) => sample[0] / 1000);
    const change = (column) => samples.map((now, i) =>
      (i === 0 ? null : Math.max(0, Math.round((now[column] - samples[i - 1][column]) / (times[i] - times[i - 1])))));
    depth.show([times, samples.map((sample) => sample[1])]);
    flow.show([times, change(2), change(3)]);
  };
  if (!(await history())) return note("Charts need VIEW SERVER STATE.");
  await depth.refresh();
  return html("div", { class: "row" }, card("Depth (UTC)", depth), card("Rate (UTC)", flow));
}

function mendAll(label, remedy, question, done, queueName, title) {
  const { database } = session;
  return button(label, async () => {
    const box = modal(label, note("Counting…"));
    const [row] = await rows(`SELECT failing_groups FROM sys.dm_broker_queue_stats WHERE name = ${literal(queueName)}`);
    box.say(html("p", {}, `${question} ${plural(row.failing_groups, "failing group")} on ${title}?`));
    confirmed(box, label, () => `ALTER QUEUE ${name(queueName)} ${remedy} FAILING GROUPS WITH LIMIT = ${row.failing_groups}`, database,
      (number) => `${done} ${plural(number, "group")}.`);
  });
}

export async function queue(queueName, query) {
  const title = (await titles())(queueName);
  const hidden = queueName.startsWith("#");
  const summary = await live(async () => {
    const [row] = await rows(`SELECT q.is_receive_enabled AS enabled, q.is_ms_shipped AS built_in, ${STATS} FROM sys.dm_broker_queue_stats d
      LEFT JOIN sys.service_queues q ON q.object_id = d.queue_id WHERE d.name = ${literal(queueName)}`);
    if (!row) return note(`Database ${session.database} has no such queue${session.controls ? "" : " that your login may see"}.`);
    return [html("p", {}, stateOf(row), `; ${plural(row.messages, "message")}, ${plural(row.readers, "reader")}.`),
      switchOf(queueName, row) ?? (row.built_in !== "1" && action("Pause", `ALTER QUEUE ${name(queueName)} PAUSE`, `Stop the deliveries from ${title}?`)),
      row.failing_groups > 0 && [mendAll("Retry all", "RETRY", "Retry", "Retried", queueName, title),
        mendAll("Dead-letter all", "DEAD_LETTER", "Make dead letters of the first messages of", "Made dead letters of the first messages of", queueName, title),
        mendAll("Skip all", "SKIP", "Delete the first messages of", "Deleted the first messages of", queueName, title)]];
  });
  const list = await messages(queueName, hidden ? title : "queue " + title, query, !hidden && senders("QUEUE " + name(queueName)))
    .catch((error) => (/does not exist/.test(error.message) ? note(error.message) : Promise.reject(error)));
  return [card(hidden ? title[0].toUpperCase() + title.slice(1) : title, summary), card("Messages", list),
    card("Failing groups", await failingGroups(queueName)), await charts(queueName)];
}
