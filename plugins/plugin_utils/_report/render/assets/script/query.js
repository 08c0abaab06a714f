// Finds and orders the rows of a view.

const lowered = {};
const namesIn = (text) => text.toLowerCase().split(/[\s,]+/).filter(Boolean);

function where(name, test) {
  const { values, at } = COLUMNS[name];
  const passes = values.map(test);
  return passes.includes(true) ? (row) => passes[at[row]] : null;
}

// Every word must be in some column. A slash separates words, so that job.batch/name finds its object.
function containing(word) {
  const tests = Object.keys(COLUMNS)
    .filter((name) => !["list", "restore", "to_start", "ttl"].includes(name))
    .map((name) => {
      lowered[name] ??= COLUMNS[name].values.map((text) => text.toLowerCase());
      return where(name, (_, index) => lowered[name][index].includes(word));
    })
    .filter(Boolean);
  return (row) => tests.some((test) => test(row));
}

// `etl/train-1` is that object and what takes it along, and not train-10, if there is one of just that name.
function exactly(term) {
  const [namespace, name] = term.split("/");
  const [isIn, isNamed] = [where("namespace", (value) => value === namespace), where("name", (value) => value.toLowerCase() === name)];
  const takesIt = where("takes_along_names", (names) => names && `${names}\n`.toLowerCase().includes(` ${term}\n`));
  const test = (row) => (isIn?.(row) && isNamed?.(row)) || takesIt?.(row);
  return everyRow.some(test) ? test : null;
}

function searching(text) {
  return [...new Set(text.toLowerCase().split(/\s+/))].flatMap(
    (term) => (/^[^/]+\/[^/]+$/.test(term) && exactly(term)) || term.split("/").filter(Boolean).map(containing),
  );
}

// The rows that pass the view's filters, for each list.
function matching(view) {
  const namespaces = namesIn(view.namespace);
  const tests = [
    ...CHOICES.filter((name) => view[name]).map((name) => where(name, (value) => (name === "ttl" ? Number(value) >= Number(view.ttl) : value === view[name]))),
    ...(namespaces.length ? [where("within", (value) => namespaces.includes(value))] : []),
    ...searching(view.search),
  ];
  const found = Object.fromEntries(LISTS.map((name) => [name, []]));
  if (tests.includes(null)) return found;
  const { values, at } = COLUMNS.list;
  for (let row = 0; row < ROW_COUNT; row++) {
    if (tests.every((test) => test(row))) found[values[at[row]]].push(row);
  }
  return found;
}

const ranks = {};

function rankOf(name) {
  const { values, at } = COLUMNS[name];
  if (!ranks[name]) {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = [...values.keys()].sort((one, other) => compare(values[one], values[other]));
    const rank = (ranks[name] = new Uint32Array(values.length));
    order.forEach((index, place) => (rank[index] = place));
  }
  const rank = ranks[name];
  return (row) => rank[at[row]];
}

function sorted(rows, sort) {
  if (!sort) return rows;
  const keys = ORDERS[sort.replace(/^-/, "")].map(rankOf);
  const sign = sort.startsWith("-") ? -1 : 1;
  return [...rows].sort((one, other) => sign * keys.reduce((order, key) => order || key(one) - key(other), 0));
}

// The values of a column that occur in a list.
function valuesIn(list, name) {
  const [{ values, at }, lists, wanted] = [COLUMNS[name], COLUMNS.list.at, COLUMNS.list.values.indexOf(list)];
  if (LISTS.length === 1 || !values.some(Boolean)) return values.filter(Boolean).sort();
  const occurs = new Uint8Array(values.length);
  for (let row = 0; row < ROW_COUNT; row++) if (lists[row] === wanted) occurs[at[row]] = 1;
  return values.filter((value, index) => value && occurs[index]).sort();
}
