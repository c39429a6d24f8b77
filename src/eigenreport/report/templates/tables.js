// Sorting and searching. A table's rows beyond the printed ones are unpacked on first use.
const PAGE_ROWS = 15;
const BY_SIZE = "other"; // as aria-sort calls it
const inWords = (count) => count.toLocaleString("en");
const byName = new Intl.Collator("en", { numeric: true }).compare;
const asNumber = (text) => parseFloat(text.replaceAll("−", "-").replace("∞", "Infinity").replace(/[,<]/g, ""));
let leftOut; // each feature's name, reason and annotations

// The rows in which one of the `texts` holds what is sought, and how many of them, at the front, have just that.
function matching(rows, texts, sought) {
  const [exact, partial] = [[], []];
  for (const row of rows) {
    const own = texts(row).map((text) => text.toLowerCase());
    if (own.includes(sought)) exact.push(row);
    else if (own.some((text) => text.includes(sought))) partial.push(row);
  }
  return { found: exact.concat(partial), exact: exact.length };
}

function whyLeftOut(features, sought, isInTable) {
  const { found, exact } = matching(features, ([name, , ...annotations]) => [name, ...annotations], sought);
  const meant = exact ? found.slice(0, exact) : isInTable ? [] : found;
  const told = meant.slice(0, 3).map(([name, reason]) => `${name} was left out (${reason}).`);
  return told.join(" ") + (meant.length > 3 ? ` And ${inWords(meant.length - 3)} more.` : "");
}

function enliven(figure) {
  const body = figure.querySelector("tbody");
  const headings = [...figure.querySelectorAll("thead th")];
  const isText = headings.map((heading) => heading.classList.contains("text"));
  const [key, total, status] = ["rows:" + figure.dataset.table, +figure.dataset.rows, figure.querySelector(".count")];
  const printed = [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
  const search = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search " + figure.dataset.table });
  const more = make("button", { textContent: "Show more" });
  let [held, sorted, limit] = [null, null, printed.length];

  async function allRows() {
    const rows = key in attachments ? await unpack(key).json() : printed;
    return rows.map((cells, at) => ({ cells, place: at + 1 }));
  }

  // The text of the page calls a feature "label (name)".
  const textsOf = ({ cells }) => [...cells.filter((_, at) => isText[at]), isText[1] && "features" in figure.dataset ? `${cells[1]} (${cells[0]})` : ""];

  async function sortBy(at) {
    const rows = await (held ??= allRows());
    const values = rows.map(({ cells }) => (isText[at] ? cells[at] : asNumber(cells[at])));
    const orders = isText[at] ? ["ascending", "descending"] : [...(values.some((value) => value < 0) ? [BY_SIZE] : []), "descending", "ascending"];
    const order = orders[(orders.indexOf(headings[at].getAttribute("aria-sort")) + 1) % orders.length];
    const keys = order === BY_SIZE ? values.map(Math.abs) : values;
    const sign = order === "ascending" ? 1 : -1;
    const compare = (a, b) => (isText[at] ? sign * byName(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0); // gaps go last
    sorted = [...rows].sort((one, other) => compare(keys[one.place - 1], keys[other.place - 1]));
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[at].setAttribute("aria-sort", order);
    show();
  }

  async function show() {
    const rows = await (held ??= allRows());
    const knowsLeftOut = search.value && "features" in figure.dataset && "left out" in attachments;
    const features = knowsLeftOut ? await (leftOut ??= unpack("left out").json()) : [];
    const sought = search.value.trim().toLowerCase();
    const matches = sought ? matching(sorted ?? rows, textsOf, sought).found : sorted ?? rows;
    body.replaceChildren(...matches.slice(0, limit).map(({ cells }) => {
      const row = make("tr");
      row.append(...cells.map((text, at) => make("td", { textContent: text, className: isText[at] ? "text" : "" })));
      return row;
    }));
    if (!status) return;
    const places = matches.slice(0, 5).map(({ place }) => inWords(place)).join(", ") + (matches.length > 5 ? " and more" : "");
    const why = sought && whyLeftOut(features, sought, matches.length > 0);
    const count = !sought ? `${inWords(body.rows.length)} of ${inWords(total)} rows.`
      : matches.length ? `${inWords(body.rows.length)} of ${inWords(matches.length)} found, in place ${places} of ${inWords(total)}.`
      : why ? "" : "Nothing found.";
    const cut = count && rows.length < total ? `This page holds only the leading ${inWords(rows.length)}.` : "";
    status.textContent = [why, count, cut].filter(Boolean).join(" ");
    more.hidden = matches.length <= limit;
  }

  headings.forEach((heading, at) => {
    const title = "Sort by this column. Click again for another order.";
    heading.replaceChildren(make("button", { textContent: heading.textContent, title, onclick: () => sortBy(at) }));
  });
  if (!status) return;
  search.oninput = () => { limit = PAGE_ROWS; show(); };
  more.onclick = () => { limit += 100; show(); };
  const controls = make("p", { className: "controls" });
  controls.append(search, more);
  figure.querySelector("figcaption").after(controls, status);
}

document.querySelectorAll("[data-table]").forEach((figure) => figure.dataset.rows > 1 && enliven(figure));
