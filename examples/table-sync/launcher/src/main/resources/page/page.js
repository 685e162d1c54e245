// Cells and column names reach the page only through textContent, so they are never read as markup.

const SAMPLES = ['Zoë', 'São Paulo', 'She said "yes"', '<b>R&D</b>', 'Αθήνα', 'two\nlines', "O'Brien 🙂"];
const find = (selector) => document.querySelector(selector);
const count = (last) => Math.max(0, last).toLocaleString('en');
const problems = { action: '', connection: '' };
const drawn = {};
let samplesAdded = 0;
let lastAdd = Promise.resolve();

function element(name, text, className = '') {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function tableRow(cells) {
  const row = document.createElement('tr');
  row.append(...cells);
  return row;
}

// Leaves unchanged text alone, so that screen readers do not repeat it.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function report(kind, text) {
  problems[kind] = text;
  const shown = problems.connection || problems.action;
  setText(find('#problem'), shown);
  find('#problem').hidden = !shown;
}

function drawColumns(header) {
  const names = header.map((name, i) => (name.trim() ? name : `Column ${i + 1}`));
  for (const name of names) {
    const label = element('label', name);
    label.append(Object.assign(document.createElement('textarea'), { rows: 1 }));
    find('#fields').append(label);
  }
  find('#a thead').append(tableRow(['Row', 'Reply', ...names].map((name) => element('th', name))));
  find('#b thead').append(tableRow(['Arrival', 'Row', ...names].map((name) => element('th', name))));
  find('textarea').focus();
}

function drawServer(id, side, hiddenColumns, summary, leadingCells) {
  const state = find(`#${id} .state`);
  setText(state, side.state.toLowerCase());
  state.className = `state ${side.state.toLowerCase()}`;
  find(`#${id}`).classList.toggle('stale', !side.tally);
  const note = find(`#${id} .note`);
  if (!side.tally) {
    setText(note, 'This server is not answering. These are the rows it last showed.');
    return;
  }
  setText(find(`#${id} .counts`), summary(side.tally));
  const shown = side.rows.length;
  const extent = shown === 0 ? 'No rows yet.' : side.rows[0].position > 1 ? `The newest ${shown} rows.` : 'Newest first.';
  setText(note, extent + (hiddenColumns ? ` Columns not shown: ${hiddenColumns}.` : ''));
  // Redrawing the same rows would clear the user's selection.
  const rows = JSON.stringify(side.rows);
  if (drawn[id] === rows) return;
  drawn[id] = rows;
  find(`#${id} tbody`).replaceChildren(...side.rows.reverse().map(
    (row) => tableRow([...leadingCells(row), ...row.cells.map((cell) => element('td', cell))])));
}

function draw({ header, hiddenColumns, a, b }) {
  if (!find('textarea')) drawColumns(header);
  drawServer('a', a, hiddenColumns,
    ({ sent, confirmed }) => `${count(sent)} sent · ${count(confirmed)} confirmed · ${count(sent - Math.max(0, confirmed))} waiting`,
    (row) => [element('td', row.number), row.confirmed ? element('td', '✓ confirmed', 'confirmed') : element('td', 'waiting', 'waiting')]);
  drawServer('b', b, hiddenColumns,
    ({ arrived }) => `${count(arrived)} arrived`,
    (row) => [element('td', row.position), element('td', row.number)]);
  // A button that is really disabled would lose the keyboard's focus.
  find('#start').ariaDisabled = b.state !== 'STOPPED';
  find('#stop').ariaDisabled = b.state !== 'RUNNING';
  find('#kill').ariaDisabled = b.state === 'STOPPED';
  find('#download').hidden = !b.tally;
}

async function poll() {
  try {
    draw(await (await fetch('state')).json());
    report('connection', '');
  } catch {
    report('connection', 'The example has stopped. Start examples/table-sync/run again and open the address it prints.');
  }
  setTimeout(poll, 500);
}

async function post(path, body) {
  try {
    const response = await fetch(path, { method: 'POST', body: JSON.stringify(body) });
    report('action', response.ok ? '' : await response.text());
    return response.ok;
  } catch {
    report('action', 'The request got no answer. Look at the tables before you repeat it.');
    return false;
  }
}

// One request at a time, so that rows are numbered in the order they were typed.
function addRows(rows) {
  lastAdd = lastAdd.then(() => post('rows', rows));
  return lastAdd;
}

const form = find('#add');
const fields = () => [...form.querySelectorAll('textarea')];

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const cells = fields().map((field) => field.value);
  if (cells.every((cell) => cell === '')) {
    report('action', 'Fill in at least one cell.');
    return;
  }
  form.reset();
  fields()[0].focus();
  if (!(await addRows([cells]))) fields().forEach((field, i) => { field.value ||= cells[i]; });
});

form.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.target.matches('textarea')) {
    event.preventDefault();
    form.requestSubmit();
  }
});

find('#samples').addEventListener('click', () => addRows(Array.from({ length: 100 }, () => {
  const n = ++samplesAdded;
  return fields().map((_, column) => (column === 0 ? `Sample ${n}` : SAMPLES[(n + column) % SAMPLES.length]));
})));

for (const action of ['start', 'stop', 'kill']) {
  const button = find(`#${action}`);
  button.addEventListener('click', () => button.ariaDisabled === 'true' || post(`b/${action}`));
}

poll();
