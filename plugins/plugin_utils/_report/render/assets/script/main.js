// Joins the parts: an event changes the view, and the view is drawn.

const [PAGE_SIZE, MOST_PRINTED] = [25, 2000];
let view;
let rows = []; // of the view's list, in its order

// It draws at once if it can, and otherwise draws whatever the view is by the time that it can.
function draw(how = {}) {
  const later = (waiting) => waiting && waiting.then(() => draw({ ...how, keepRows: false }));
  if (!how.keepRows) {
    const waiting = (view.search || view.sort) && later(waitingFor());
    if (waiting) return waiting;
    const found = matching(view);
    if (how.followTheSearch && !found[view.list].length) view.list = LISTS.find((name) => found[name].length) ?? view.list;
    rows = sorted(found[view.list], view.sort);
    drawLists(view, found);
    drawFilters(view);
    drawHeadings(view);
  }
  view.page = Math.min(view.page, Math.ceil(rows.length / PAGE_SIZE) || 1);
  const first = (view.page - 1) * PAGE_SIZE;
  const shown = rows.slice(first, first + PAGE_SIZE);
  const waiting = later(waitingFor(shown));
  if (waiting) return waiting;
  byId("rows").replaceChildren(...shown.map(drawRow));
  drawPager(first, shown.length, rows.length);
}

async function change(part, how) {
  view = { ...view, page: 1, ...part };
  await draw(how);
  remember(view);
}

async function follow(fragment) {
  const isOurs = new URLSearchParams(fragment.slice(1)).has("list");
  if (view && fragment && !isOurs) return;
  view = viewOf(fragment);
  await draw();
  if (isOurs) goToEntries();
}

function goToEntries() {
  byId("entries").focus({ preventScroll: true });
  byId("entries").scrollIntoView();
}

async function turn(step) {
  await change({ page: view.page + step }, { keepRows: true });
  const table = byId("rows").parentElement;
  const { top } = table.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) table.scrollIntoView();
}

// Printing cannot wait, so it takes the rows that have been unpacked.
function drawForPaper() {
  const printed = rows.slice(0, MOST_PRINTED).filter((row) => !waitingFor([row]));
  byId("rows").replaceChildren(...printed.map(drawRow));
  describePrinted(view, printed.length, rows.length);
}

function onPress(button, act) {
  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (button.ariaDisabled !== "true") act();
  });
}

if (LISTS.length) {
  for (const list of LISTS) {
    const button = element("button", "", `${ALL_LISTS[list]} `, element("span", "quiet"));
    button.value = list;
    onPress(button, () => change({ list }));
    byId("lists").append(button);
  }
  for (const name of FILTERS) {
    byId(name).addEventListener("input", () => change({ [name]: byId(name).value }, { followTheSearch: name === "search" }));
  }
  for (const button of document.querySelectorAll("[data-sort]")) {
    const { sort } = button.dataset;
    onPress(button, () => change({ sort: view.sort === sort ? `-${sort}` : sort }));
  }
  onPress(byId("clear"), () => change(Object.fromEntries(FILTERS.map((name) => [name, ""]))));
  onPress(byId("export"), async () => {
    await waitingFor();
    saveCsv(rows, view.list);
  });
  onPress(byId("previous"), () => turn(-1));
  onPress(byId("next"), () => turn(1));
  onPress(byId("skip"), goToEntries);
  addEventListener("beforeprint", drawForPaper);
  addEventListener("afterprint", () => draw({ keepRows: true }));
  addEventListener("hashchange", () => follow(location.hash));
  // A link to the view that is already shown changes no address, and so raises no hashchange.
  addEventListener("click", ({ target }) => {
    if (target.closest("a")?.hash === location.hash) follow(location.hash);
  });
  byId("entries").hidden = byId("skip").hidden = false;
  await follow(location.hash);
  setTimeout(waitingFor, 300); // so that the first search need not wait
}
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((one) => (one.open = true)));
document.body.dataset.ready = "";
