// What the pages ask of the broker.
const PATIENCE_MILLIS = { status: 4000, findings: 60000, story: 60000 };
const DENIED = 229;
const LOGIN_FAILED = 18456;

// What this tab knows of its visitor. None of it outlives a login.
export const session = { database: "parley", script: "", controls: false };

export async function ask(route, fields = {}, token = localStorage.getItem("token")) {
  const silent = () => Promise.reject(new Error("The broker does not answer."));
  const response = await fetch("/api/" + route, {
    method: "POST",
    headers: { Authorization: "Bearer " + token },
    body: new URLSearchParams(fields),
    signal: AbortSignal.timeout(PATIENCE_MILLIS[route] ?? 15000),
  }).catch(silent);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json().catch(silent);
}

// Null for a login that may not ask.
export const askIfAllowed = (route, fields) =>
  ask(route, fields).catch((error) => (error.status === 403 ? null : Promise.reject(error)));

// Asking for more tells the broker that the output so far has been shown. A script ends when nobody asks.
export async function run(text, database = session.database, { show = () => {}, wanted = () => true, cancel } = {}) {
  const outputs = await ask("sql", { database, text });
  let cancelled = false;
  while (outputs.at(-1)?.more) {
    const script = outputs.pop().more;
    if (!wanted()) break;
    if (cancel?.aborted && !cancelled) cancelled = await ask("cancel", { script }).then(() => true);
    show(outputs);
    outputs.push(...(await ask("more", { script })));
  }
  return outputs;
}

export function failureOf(outputs) {
  const failure = outputs.find((output) => output.severity);
  const status = { [DENIED]: 403, [LOGIN_FAILED]: 401 }[failure?.number];
  return failure && Object.assign(new Error(failure.message.replace(/^The statement, line \d+[^:]*: /, "")), { status });
}

// The rows of a query, as objects with its columns' names.
export async function rows(text, database, options) {
  const outputs = await run(text, database, options);
  const failure = failureOf(outputs);
  if (failure) throw failure;
  const { columns } = outputs.find((output) => output.columns) ?? {};
  return outputs.filter((output) => output.cells)
    .map((row) => Object.fromEntries(row.cells.map((cell, i) => [columns[i].name, cell.text ?? cell.bytes])));
}

export const name = (text) => "[" + text.replaceAll("]", "]]") + "]";
export const literal = (text) => "N'" + text.replaceAll("'", "''") + "'";
export const containing = (text) => literal("%" + text.replace(/[[%_]/g, "[$&]") + "%");
