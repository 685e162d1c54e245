export const session = { database: "parley" };

export async function ask(route, fields = {}) {
  const response = await fetch("/api/" + route, {
    method: "POST",
    headers: { Authorization: "Bearer " + localStorage.getItem("token") },
    body: new URLSearchParams(fields),
  }).catch(() => Promise.reject(new Error("The broker does not answer.")));
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

// Null for a login that may not ask.
export const askIfAllowed = (route, fields) =>
  ask(route, fields).catch((error) => (error.status === 403 ? null : Promise.reject(error)));

// Asking for more tells the broker that the output so far has been shown. A script ends when nobody asks.
export async function run(text, database = session.database, { show = () => {}, wanted = () => true } = {}) {
  const outputs = await ask("sql", { database, text });
  while (outputs.at(-1)?.more) {
    const script = outputs.pop().more;
    if (!wanted()) break;
    show(outputs);
    outputs.push(...(await ask("more", { script })));
  }
  return outputs;
}

export async function rows(text, database) {
  const outputs = await run(text, database);
  const failure = outputs.find((output) => output.severity);
  if (failure) throw new Error(failure.message);
  return outputs.filter((output) => output.cells).map((row) => row.cells.map((cell) => cell.text ?? cell.bytes));
}

export const name = (text) => "[" + text.replaceAll("]", "]]") + "]";
export const literal = (text) => "N'" + text.replaceAll("'", "''") + "'";
