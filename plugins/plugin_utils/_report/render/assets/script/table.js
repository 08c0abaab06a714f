// The entries, as page_data.py stores them: for each column its distinct values, and each row's index into those.
// The columns in which most rows differ come in blocks, and a view waits only for the blocks that it needs.

async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const [head, ...blocks] = document.querySelectorAll("script[type='text/plain']");
const { columns: COLUMNS, rows: ROW_COUNT, in_blocks: IN_BLOCKS, block_size: BLOCK_SIZE } = await unpacked(head.textContent);
const [everyRow, allAlike] = [new Uint32Array(ROW_COUNT).map((_, row) => row), new Uint8Array(ROW_COUNT)];
for (const name of IN_BLOCKS) COLUMNS[name] = { values: new Array(ROW_COUNT).fill(""), at: everyRow };
for (const column of Object.values(COLUMNS)) column.at ??= allAlike;

const NOT_FOR_READERS = ["resource", "within", "restore", "ttl", "work"];

const missing = new Set(blocks.keys());
const requested = [];

async function readBlock(number) {
  (await unpacked(blocks[number].textContent)).forEach((texts, column) => {
    texts.forEach((text, row) => (COLUMNS[IN_BLOCKS[column]].values[number * BLOCK_SIZE + row] = text));
  });
  missing.delete(number);
}

// Null if these rows, or all, are at hand. Otherwise a promise of that.
function waitingFor(rows) {
  const wanted = rows ? rows.map((row) => Math.floor(row / BLOCK_SIZE)).filter((one) => missing.has(one)) : [...missing];
  return wanted.length ? Promise.all(wanted.map((number) => (requested[number] ??= readBlock(number)))) : null;
}

const cell = (row, name) => COLUMNS[name].values[COLUMNS[name].at[row]];
const entryAt = (row) => Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, cell(row, name)]));

const ALL_LISTS = {
  changes: "Changes",
  not_done: COLUMNS.outcome.values.includes("unknown") ? "Not done, or unknown" : "Not done",
  attention: "Need attention",
  errors: "Errors",
  kept: "Kept",
};
const LISTS = Object.keys(ALL_LISTS).filter((name) => COLUMNS.list.values.includes(name));
