// Draws a row. Text from clusters reaches the page only as text nodes.

const number = (value) => value.toLocaleString("en-US");
const words = (identifier) => identifier.replaceAll("_", " ");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const prose = (text) => text.split(/`([\w./-][\w./:= -]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
const line = (style, text, label = "") => (text ? [element("span", style, label, text)] : []);

function drawEdits(edits) {
  const value = (tag, text) => (text === null ? element("span", "quiet", "not set") : element(tag, "", text));
  const item = ([path, old, next]) => element("li", "", element("b", "", path), " ", value("del", old), " → ", value("ins", next));
  return edits ? [element("ul", "edits", ...JSON.parse(edits).map(item))] : [];
}

function drawRow(row) {
  const entry = entryAt(row);
  const td = (...parts) => element("td", "", ...parts.flat());
  const place = entry.namespace ? `in ${entry.namespace}` : "cluster-wide";
  const outcome = /^[a-z]+$/.test(entry.outcome) ? entry.outcome : "";
  const restorable = { true: ["ok", "restorable"], false: ["warning", "not restorable"] }[entry.restorable];
  return element(
    "tr",
    "",
    td(element("span", "name", entry.name), line("quiet", entry.action ? `${entry.kind} ${place}` : place), line("quiet", entry.owner, "Owner: ")),
    td(line("", entry.cluster), line("quiet", entry.module)),
    entry.action
      ? td(line("", entry.action), line(`status ${outcome}`, entry.outcome), restorable ? line(`flag ${restorable[0]}`, restorable[1]) : [])
      : td(line("", entry.kind)),
    td(
      line("", words(entry.reason)),
      element("span", "quiet said", ...prose(entry.detail)),
      line("quiet", entry.rule, "Rule: "),
      line("quiet", entry.takes_along, "Takes along: "),
      drawEdits(entry.edits),
    ),
    td(line("quiet", entry.time.replace("T", " ").replace("Z", " UTC"))),
  );
}
