// What is shown. All of it is in the address's fragment, so that a view can be shared.

const CHOICES = ["cluster", "module", "kind", "rule", "owner", "reason", "action", "outcome", "ttl", "work"];
const FILTERS = ["search", "namespace", ...CHOICES];
const ORDERS = {
  object: ["namespace", "name"],
  cluster: ["cluster", "module"],
  change: ["action", "outcome", "kind"],
  why: ["reason", "detail"],
  time: ["time"],
};

function viewOf(fragment) {
  const given = new URLSearchParams(fragment.slice(1));
  const sort = given.get("sort") ?? "";
  return {
    list: LISTS.includes(given.get("list")) ? given.get("list") : LISTS[0],
    ...Object.fromEntries(FILTERS.map((name) => [name, given.get(name) ?? ""])),
    sort: Object.hasOwn(ORDERS, sort.replace(/^-/, "")) ? sort : "",
    page: Math.max(parseInt(given.get("page"), 10) || 1, 1),
  };
}

function remember(view) {
  const set = Object.entries(view).filter(([, value]) => value !== "" && value !== 1);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(set)}`);
  } catch {
    // A sandboxed viewer forbids it, and Safari limits how often. The list works without.
  }
}
