// An assessment's tables by cluster and by namespace. They can have a row for each namespace of a fleet.

const PLACES_AT_A_TIME = 100;

function summed(places, keyOf) {
  const sums = new Map();
  for (const [cluster, namespace, ...counts] of places) {
    const place = keyOf({ cluster, namespace });
    const known = sums.get(JSON.stringify(place))?.counts ?? [];
    sums.set(JSON.stringify(place), { place, counts: counts.map((count, at) => count + (known[at] ?? 0)) });
  }
  return [...sums.values()];
}

function showPlaces(section, places) {
  const [headings, sum, more] = [[...section.querySelectorAll("thead th")], section.querySelector("input"), section.querySelector(".more")];
  const names = section.id === "by-cluster" ? ["cluster"] : ["namespace", "cluster"];
  let [column, descending, most] = [names.length, true, PLACES_AT_A_TIME];

  function drawCount(place, count, at) {
    const { rows } = headings[names.length + at].dataset;
    const link = Object.assign(element("a", "", number(count)), { href: `${rows}&${new URLSearchParams(place)}` });
    return element("td", count ? "number" : "number quiet", count && rows ? link : number(count));
  }

  function drawPlaces() {
    const rows = summed(places, (place) => Object.fromEntries(names.slice(0, sum?.checked ? 1 : 2).map((name) => [name, place[name]])));
    const { compare } = new Intl.Collator("en", { numeric: true });
    const [name, at] = [names[column], column - names.length];
    rows.sort((one, other) => (descending ? -1 : 1) * (name ? compare(one.place[name], other.place[name]) : one.counts[at] - other.counts[at]));
    const drawPlace = ({ place, counts }) =>
      element(
        "tr",
        "",
        ...names.map((key) => Object.assign(element("th", "", place[key] ?? "all"), { scope: "row" })),
        ...counts.map((count, index) => drawCount(place, count, index)),
      );
    section.querySelector("tbody").replaceChildren(...rows.slice(0, most).map(drawPlace));
    headings.forEach((heading, index) => (heading.ariaSort = index === column ? (descending ? "descending" : "ascending") : null));
    more.textContent = `${number(most)} of ${number(rows.length)} are shown. Show more`;
    more.hidden = rows.length <= most;
  }

  headings.forEach((heading, index) =>
    heading.addEventListener("click", () => {
      [column, descending] = [index, index === column ? !descending : index >= names.length];
      drawPlaces();
    }),
  );
  more.addEventListener("click", () => {
    most *= 10;
    drawPlaces();
  });
  sum?.addEventListener("input", drawPlaces);
  drawPlaces();
  section.hidden = false;
}

if (byId("places")) {
  const places = await unpacked(byId("places").textContent);
  for (const section of document.querySelectorAll(".places")) showPlaces(section, places);
}
