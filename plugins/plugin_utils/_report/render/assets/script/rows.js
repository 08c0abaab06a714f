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

function drawDependents({ takes_along: counts, takes_along_names: names }) {
  if (!names) return line("quiet", counts, "Takes along: ");
  const listed = names.split("\n");
  const unnamed = counts.split(", ").reduce((sum, part) => sum + parseInt(part, 10), 0) - listed.length;
  const text = listed.join(", ") + (unnamed > 0 ? `, and ${number(unnamed)} more` : "");
  return [element("details", "quiet", element("summary", "", "Takes along: ", counts), text)];
}

function drawWayBack(entry) {
  const command = (label, text) => [element("span", "quiet", label, element("code", "command", text))];
  if (entry.to_start) return command("To wake it: ", entry.to_start);
  if (entry.restorable !== "true") return [];
  const how = entry.kind === "Job" ? "To restore it, suspended: " : "To restore it: ";
  if (!entry.restore || entry.outcome !== "done") return [element("span", "quiet", how, "the report of the run that deletes it has the command.")];
  // Ansible would run a template in -e, and a name can hold the characters of a glob.
  const plain = (text) => text.replace(/[^\w./:@-]/g, "?");
  return command(how, `${entry.restore} -e 'fleetkeep_restore_kinds=${plain(entry.kind)} fleetkeep_restore_names=${plain(`${entry.namespace}/${entry.name}`)}'`);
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
      line("", entry.frees, "Frees "),
      drawDependents(entry),
      drawEdits(entry.edits),
      drawWayBack(entry),
    ),
    td(line("quiet", entry.time.replace("T", " ").replace("Z", " UTC"))),
  );
}
