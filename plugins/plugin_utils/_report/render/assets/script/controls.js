// Makes the controls agree with a view. None is replaced or disabled, so that none loses the focus.

const byId = (id) => document.getElementById(id);
const offered = {};

function labelOf(name, value) {
  if (!value) return { ttl: "All TTLs", work: "All finished work" }[name] ?? `All ${name}s`;
  return { reason: words(value), ttl: `A TTL of ${value} day${value === "1" ? "" : "s"} takes` }[name] ?? value;
}

function drawFilters(view) {
  offered[view.list] ??= Object.fromEntries(["within", ...CHOICES].map((name) => [name, valuesIn(view.list, name)]));
  for (const name of CHOICES) {
    const select = byId(name);
    const values = [...new Set(["", ...offered[view.list][name], view[name]])];
    if (String(values) !== String([...select.options].map((option) => option.value)) || !select.length) {
      select.replaceChildren(...values.map((value) => new Option(labelOf(name, value), value)));
    }
    select.hidden = values.length === 1 && select !== document.activeElement;
  }
  for (const name of FILTERS) {
    if (byId(name).value !== view[name]) byId(name).value = view[name];
    byId(name).classList.toggle("set", Boolean(view[name]));
  }
  const typed = view.namespace.replace(/[^\s,]*$/, ""); // the names before the one that is being typed
  const start = view.namespace.slice(typed.length).toLowerCase();
  const next = offered[view.list].within.filter((name) => name.includes(start)).slice(0, 200);
  byId("namespaces").replaceChildren(...next.map((name) => new Option("", typed + name)));
  byId("clear").ariaDisabled = !FILTERS.some((name) => view[name]);
}

function drawLists(view, found) {
  for (const button of byId("lists").children) {
    button.ariaPressed = button.value === view.list;
    button.lastChild.textContent = number(found[button.value].length);
  }
  const total = LISTS.reduce((sum, name) => sum + found[name].length, 0);
  byId("found").textContent = view.search.trim() ? `${number(total)} found` : "";
}

function drawHeadings(view) {
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = { [button.dataset.sort]: "ascending", [`-${button.dataset.sort}`]: "descending" }[view.sort];
    button.parentElement.ariaSort = direction ?? null;
  }
  byId("what").textContent = ["changes", "not_done"].includes(view.list) ? "Change" : "Kind";
  byId("entries").classList.toggle("timed", !document.body.classList.contains("preview"));
}

// On paper there are no controls.
function describePrinted(view, printed, total) {
  const filters = FILTERS.filter((name) => view[name]).map((name) => `${name}: ${view[name]}`);
  const rest = printed < total ? " Save the view as CSV for the rest." : "";
  byId("printed").textContent = `${ALL_LISTS[view.list]}${filters.length ? `, filtered by ${filters.join(", ")}` : ""}. ${number(printed)} of ${number(total)} rows.${rest}`;
}

function drawPager(first, shown, total) {
  byId("shown").textContent = shown ? `${number(first + 1)}–${number(first + shown)} of ${number(total)}` : "Nothing matches";
  byId("previous").ariaDisabled = first === 0;
  byId("next").ariaDisabled = first + shown >= total;
  byId("export").ariaDisabled = total === 0;
}
