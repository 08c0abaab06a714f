// The list of entries. Its state lives in the address's fragment, so a filtered view can be linked to.
// Text from clusters reaches the page only as text nodes.
"use strict";

const COLUMNS = ["cluster", "module", "kind", "namespace", "name", "action", "outcome", "reason", "detail"];
const FILTERS = ["cluster", "module", "kind", "reason", "action", "outcome"];
const TITLES = { changes: "Changes", attention: "Need attention", errors: "Errors", kept: "Kept" };
const PAGE_SIZE = 25;

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const words = (identifier) => identifier.replaceAll("_", " ");
const { strings, lists } = JSON.parse(byId("data").textContent);
const filled = Object.keys(TITLES).filter((name) => lists[name].length);

let lowered; // `strings` in lower case, made at the first search
let list = filled[0];
let matches = []; // offsets of rows in lists[list]
let page = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function drawControls(wanted) {
  for (const button of byId("lists").children) button.setAttribute("aria-pressed", button.value === list);
  const cells = lists[list];
  for (const filter of FILTERS) {
    const present = new Set();
    for (let at = COLUMNS.indexOf(filter); at < cells.length; at += COLUMNS.length) present.add(cells[at]);
    const chosen = wanted.get(filter) ?? "";
    const values = [...new Set([chosen, ...[...present].map((index) => strings[index])])].filter(Boolean).sort();
    const select = byId(filter);
    select.replaceChildren(new Option(`All ${filter}s`, ""));
    for (const value of values) select.add(new Option(filter === "reason" ? words(value) : value, value));
    select.value = chosen;
    select.hidden = !values.length;
  }
  byId("search").value = wanted.get("search") ?? "";
  byId("what").textContent = list === "changes" ? "Change" : "Kind";
}

function findMatches() {
  const cells = lists[list];
  const tests = [];
  for (const filter of FILTERS.filter((name) => byId(name).value)) {
    const column = COLUMNS.indexOf(filter);
    const index = strings.indexOf(byId(filter).value);
    tests.push((row) => cells[row + column] === index);
  }
  // Every word must be in some column. A slash separates words, so that namespace/name finds its object.
  for (const word of new Set(byId("search").value.toLowerCase().split(/[\s/]+/).filter(Boolean))) {
    lowered ??= strings.map((text) => text.toLowerCase());
    const holds = lowered.map((text) => text.includes(word));
    tests.push((row) => COLUMNS.some((_, column) => holds[cells[row + column]]));
  }
  matches = [];
  for (let row = 0; row < cells.length; row += COLUMNS.length) {
    if (tests.every((test) => test(row))) matches.push(row);
  }
  for (const filter of FILTERS) byId(filter).classList.toggle("set", Boolean(byId(filter).value));
  byId("clear").hidden = !tests.length;
  drawPage(0);
}

function drawRow(row) {
  const entry = Object.fromEntries(COLUMNS.map((name, column) => [name, strings[lists[list][row + column]]]));
  const cell = (...lines) => element("td", "", ...lines.map(([style, text]) => element("span", style, text)));
  const outcome = /^[a-z]+$/.test(entry.outcome) ? entry.outcome : "";
  const place = entry.namespace ? `in ${entry.namespace}` : "cluster-wide";
  return element(
    "tr",
    "",
    cell(["name", entry.name], ["quiet", entry.action ? `${entry.kind} ${place}` : place]),
    cell(["", entry.cluster], ["quiet", entry.module]),
    entry.action ? cell(["", entry.action], [`status ${outcome}`, entry.outcome]) : cell(["", entry.kind]),
    cell(["", words(entry.reason)], ["quiet said", entry.detail]),
  );
}

function drawPage(wanted) {
  page = wanted;
  const first = page * PAGE_SIZE;
  const rows = matches.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren(...rows.map(drawRow));
  byId("shown").textContent = rows.length
    ? `${number(first + 1)}–${number(first + rows.length)} of ${number(matches.length)}`
    : "Nothing matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
}

function currentState() {
  const set = ["search", ...FILTERS].filter((name) => byId(name).value);
  return new URLSearchParams([["list", list], ...set.map((name) => [name, byId(name).value])]);
}

function refresh() {
  findMatches();
  try {
    history.replaceState(null, "", `#${currentState()}`);
  } catch {
    // A sandboxed viewer forbids it, and Safari limits how often. The list works without.
  }
}

function show(state) {
  list = filled.includes(state.get("list")) ? state.get("list") : filled[0];
  drawControls(state);
}

function follow(fragment) {
  const state = new URLSearchParams(fragment.slice(1));
  show(state);
  findMatches();
  if (state.has("list")) byId("entries").scrollIntoView();
}

function switchTo(name) {
  const state = currentState();
  state.set("list", name);
  for (const filter of ["kind", "reason", "action", "outcome"]) state.delete(filter);
  show(state);
  refresh();
}

function turn(step) {
  drawPage(page + step);
  if (byId("entries").getBoundingClientRect().top < 0) byId("entries").scrollIntoView();
}

if (filled.length) {
  for (const name of filled) {
    const size = number(lists[name].length / COLUMNS.length);
    const button = element("button", "", `${TITLES[name]} `, element("span", "quiet", size));
    button.value = name;
    button.addEventListener("click", () => switchTo(name));
    byId("lists").append(button);
  }
  for (const name of ["search", ...FILTERS]) byId(name).addEventListener("input", refresh);
  byId("clear").addEventListener("click", () => {
    show(new URLSearchParams({ list }));
    refresh();
  });
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  addEventListener("hashchange", () => follow(location.hash));
  // A link to the view that is already shown changes no address, and so raises no hashchange.
  addEventListener("click", ({ target }) => {
    if (target.closest("a")?.hash === location.hash) follow(location.hash);
  });
  byId("entries").hidden = false;
  follow(location.hash);
}
