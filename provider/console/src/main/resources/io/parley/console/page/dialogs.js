// The pages of dialogs, of one dialog, and of what waits to go to other instances.
import { ask, containing, literal, rows, session } from "./api.js";
import { card, count, filters, href, html, link, mark, note, shortType, time } from "./dom.js";
import { sequence } from "./drawings.js";
import { fetching, live, none, paged, partial, slice } from "./lists.js";
import { messages, routeLink } from "./messages.js";

const GUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

// How many of a side's messages in one place the broker tells of.
const STEPS = 50;

export async function dialogs(any, query) {
  const id = query.id?.trim();
  const service = containing(query.service?.toLowerCase() ?? "");
  const tests = [
    id && (GUID.test(id) ? `${literal(id)} IN (e.conversation_handle, e.conversation_id, e.conversation_group_id)`
      : `CAST(e.conversation_handle AS nvarchar(36)) LIKE ${containing(id)}`),
    query.service && `(LOWER(e.far_service) LIKE ${service} OR e.service_id IN (SELECT service_id FROM sys.services WHERE LOWER(name) LIKE ${service}))`,
    query.state && `e.state_desc LIKE ${containing(query.state)}`].filter(Boolean);
  const list = await paged(["Handle", "Service", "Role", "Far service", "State", "Sent", "Received"], async (start) =>
    (await rows(`SELECT conversation_handle, (SELECT name FROM sys.services s WHERE s.service_id = e.service_id) AS service, is_initiator, far_service,
      state_desc, send_sequence, receive_sequence FROM sys.conversation_endpoints e ${tests.length ? "WHERE " + tests.join(" AND ") : ""}
      ORDER BY (SELECT NULL) ${fetching(start)}`))
      .map((row) => [link(row.conversation_handle, "dialog", row.conversation_handle), row.service, row.is_initiator === "1" ? "initiator" : "target",
        row.far_service, mark(row.state_desc === "ERROR" ? "bad" : "good", row.state_desc), row.send_sequence, row.receive_sequence]),
  tests.length ? "No dialog matches." : none("dialogs"));
  return [card("Dialogs", filters({ id: "Handle or id", service: "Service", state: "State" }, query, (given) => href("dialogs", null, given)), list, partial("dialogs"))];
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

function remarksOn(side) {
  const { handle, service, farService, transmissionStatus } = side.view;
  const chosen = { db: side.database, dialog: handle };
  return [
    [transmissionStatus, side.failure?.description, side.trouble?.cause].filter(Boolean).map((reason) => html("p", { class: "bad" }, reason)),
    /no route/i.test(transmissionStatus) && html("p", {}, routeLink(farService)),
    [...Map.groupBy(side.steps, (step) => step.place === "WAITING_TO_GO")].map(([outbound, steps]) => html("p", { class: "soft" },
      steps.length >= STEPS && `Only the first ${STEPS} are drawn. `,
      outbound ? link(`All that ${service} has yet to send`, "transmission", null, chosen) : link(`All in the queue of ${service}`, "queue", side.queue, chosen)))];
}

export async function dialog(id) {
  if (!GUID.test(id)) return [card("Dialog", note("That is not a handle or a conversation id. Find the dialog under Dialogs."))];
  return [card("Dialog " + id, await live(async () => {
    const sides = await ask("story", { id, database: session.database });
    if (!sides.length) {
      return note(session.controls ? `Database ${session.database} has no dialog with this handle or id. It may have ended.`
        : "Your login may see no dialog with this handle or id.");
    }
    const head = (initiator) => {
      const side = sides.find((each) => each.view.initiator === initiator);
      return side ? { name: side.view.service, detail: `${side.view.state}, in ${side.database}` } : { name: sides[0].view.farService, detail: "not shown here" };
    };
    return [sides.map(remarksOn), sequence(head(true), head(false), arrowsOf(sides))];
  }))];
}

export async function transmission(any, query) {
  const links = await paged(["Address", "Login", "State", "In flight"], async (start) =>
    slice((await ask("health")).links, start).map((each) =>
      [each.address ?? "dialled in", each.login, each.up ? mark("good", "up") : mark("bad", each.failure ?? "connecting"), count(each.inFlight)]),
  "There are no links.");
  return [card("Transmission queue", await messages(null, "the transmission queue", query)), card("Links", links)];
}
