// Saves rows as CSV.

const EXPORTED = Object.keys(COLUMNS).filter((name) => !NOT_FOR_READERS.includes(name));

// A spreadsheet runs a cell that starts like a formula. Set up for semicolons or tabs, it starts a cell after those too.
const FORMULA = String.raw`(?=[\s"]*[=+\-@＝＋－＠])`;
const [AFTER_A_BREAK, AT_THE_START] = [new RegExp(`[;\t\r\n]${FORMULA}`, "g"), new RegExp(`^${FORMULA}`)];
const asText = (text) => text.replace(AFTER_A_BREAK, "$&'").replace(AT_THE_START, "'");
const csvLine = (cells) => `${cells.map((text) => `"${asText(text).replaceAll('"', '""')}"`).join(",")}\r\n`;

function saveCsv(rows, list) {
  const lines = [EXPORTED, ...rows.map((row) => EXPORTED.map((name) => cell(row, name)))].map(csvLine);
  const address = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href: address, download: `fleetkeep-${list}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
