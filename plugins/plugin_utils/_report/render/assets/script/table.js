// The entries, as page_data.py stores them: for each column its distinct values, and each row's index into those.

const COLUMNS = JSON.parse(document.getElementById("data").textContent);
const ROW_COUNT = COLUMNS.list.at.length;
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
