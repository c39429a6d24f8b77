// One table that is wider than the paper makes a browser shrink every page. So it is printed in parts, which all
// start with its first column.
const PAPER_WIDTH = 640; // 17 cm

function withColumns(table, isKept) {
  const copy = table.cloneNode(true);
  for (const row of copy.rows) [...row.cells].forEach((cell, at) => isKept(at) || cell.remove());
  copy.querySelectorAll("th button").forEach((button) => button.replaceWith(button.textContent));
  return copy;
}

function partForPaper(table) {
  const [paper, whole] = [make("div", { className: "paper" }), withColumns(table, () => true)];
  whole.style.width = "min-content";
  paper.append(whole);
  table.parentElement.after(paper);
  const widths = [...whole.rows[0].cells].map((cell) => cell.offsetWidth);
  let [last, used] = [0, widths[0]];
  const partOf = widths.map((width, at) => {
    if (at > 1 && used + width > PAPER_WIDTH) [last, used] = [last + 1, widths[0]];
    if (at) used += width;
    return last;
  });
  const parts = Array.from({ length: last + 1 }, (_, part) => withColumns(table, (at) => !at || partOf[at] === part));
  paper.replaceChildren(...parts);
}

function setForPrint(isPrinting) {
  for (const fold of document.querySelectorAll(isPrinting ? "details:not([open])" : "details.for-print")) {
    fold.open = fold.classList.toggle("for-print", isPrinting);
  }
  document.querySelectorAll(".paper").forEach((paper) => paper.remove());
  if (isPrinting) document.querySelectorAll(".scroll > table").forEach(partForPaper);
}

addEventListener("beforeprint", () => setForPrint(true));
addEventListener("afterprint", () => setForPrint(false));
matchMedia("print").addEventListener("change", ({ matches }) => setForPrint(matches));
