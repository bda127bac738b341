// Gives each long table a filter, and sorts it by the column whose title is pressed.
const MULTIPLES = {kB: 1e3, MB: 1e6, GB: 1e9, ns: 1e-9, us: 1e-6, ms: 1e-3};
const words = new Intl.Collator(undefined, {numeric: true});

function amount(text) {
  const match = /([-+]?(?:∞|\d[\d,.]*(?:e-?\d+)?)) ?([a-zA-Z]*)/.exec(text);
  return match ? Number(match[1].replaceAll(",", "").replace("∞", "Infinity")) * (MULTIPLES[match[2]] ?? 1) : null;
}

function sort(table, title) {
  const isFigure = title.classList.contains("figure");
  const order = title.ariaSort ? title.ariaSort === "ascending" : isFigure;
  const sign = order ? -1 : 1;
  const keyed = [...table.tBodies[0].rows].map(row => {
    const text = row.cells[title.cellIndex].textContent;
    return {row, key: isFigure ? amount(text) : text};
  });
  // Rows without a figure come last in either order.
  keyed.sort((one, other) => (one.key === null) - (other.key === null)
      || sign * (isFigure ? one.key - other.key : words.compare(one.key, other.key)));
  for (const each of title.parentNode.cells) {
    each.ariaSort = null;
  }
  title.ariaSort = order ? "descending" : "ascending";
  table.tBodies[0].replaceChildren(...keyed.map(each => each.row));
}

for (const filter of document.querySelectorAll("input.filter")) {
  const table = filter.nextElementSibling.querySelector("table");
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const wanted = filter.value.toLowerCase().split(/\s+/);
    for (const row of table.tBodies[0].rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !wanted.every(word => text.includes(word));
    }
  });
  for (const title of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...title.childNodes);
    button.addEventListener("click", () => sort(table, title));
    title.append(button);
  }
}
