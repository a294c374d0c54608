const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const tables = all("table");
const nodeRows = all("#tree tbody tr");
const depth = (row) => Number(row.dataset.depth);
const unfold = (row, open) => row.querySelector("button")?.setAttribute("aria-expanded", open);
const isFolded = (row) => row.querySelector("button")?.getAttribute("aria-expanded") === "false";

// Rows are in preorder, so a folded row hides those after it until one is no deeper.
function refreshTree() {
  let [foldedAt, deepest] = [Infinity, 0];
  for (const row of nodeRows) {
    const hidden = depth(row) > foldedAt;
    if (row.hidden !== hidden) row.hidden = hidden;
    if (hidden) continue;
    foldedAt = isFolded(row) ? depth(row) : Infinity;
    deepest = Math.max(deepest, depth(row));
  }
  nodeRows[0].parentNode.style.setProperty("--deepest-shown", deepest);
}

function reveal(id) {
  const target = document.getElementById(id);
  if (!target?.matches("tr") || target.offsetParent) return;
  target.closest("table").classList.remove("short");
  let least = depth(target);
  for (const row of nodeRows.slice(0, nodeRows.indexOf(target) + 1).reverse()) {
    if (depth(row) < least) {
      unfold(row, true);
      least = depth(row);
    }
  }
  refreshTree();
}

function sort(heading, order) {
  const table = heading.closest("table");
  const [isNumber, sign] = [heading.matches(".number"), order === "ascending" ? 1 : -1];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [isNumber ? cell.dataset.value : cell.textContent, row];
  });
  // Cells with no value stay last either way.
  keyed.sort(([a], [b]) => !a - !b || sign * (isNumber ? a - b : collator.compare(a, b)));
  // Moving rows one at a time within the page would restyle all the others at each move.
  const body = table.tBodies[0];
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
  all("th", table).forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
}

function press(button) {
  const [heading, row] = [button.closest("th"), button.closest("tr")];
  if (heading) {
    const order = heading.getAttribute("aria-sort") ?? (heading.matches(".number") ? "ascending" : "");
    sort(heading, order === "ascending" ? "descending" : "ascending");
  } else if (button.matches(".more")) {
    button.parentNode.previousElementSibling.classList.remove("short");
  } else if (button.closest("#tree")) {
    if (row) unfold(row, isFolded(row));
    else nodeRows.forEach((each) => unfold(each, button.id === "unfold" || depth(each) === 0));
    refreshTree();
  }
}

// The browser returns to a height on the page. After a reload, or Back from another site, that is
// the reader's place only if the same rows are showing.
function remember() {
  const views = tables.map((table) => {
    const heading = table.querySelector("[aria-sort]");
    return [table.matches(".short"), heading?.cellIndex, heading?.getAttribute("aria-sort")];
  });
  history.replaceState({ folded: nodeRows.map(isFolded), views }, "");
}

function recall({ folded, views }) {
  nodeRows.forEach((row, index) => unfold(row, !folded[index]));
  views.forEach(([isShort, column, order], index) => {
    tables[index].classList.toggle("short", isShort);
    if (order) sort(tables[index].rows[0].cells[column], order);
  });
}

// A link only makes its target visible. The browser scrolls, and so knows where it came from.
document.addEventListener("click", ({ target }) => {
  const control = target.closest("a[href], button");
  if (!control) return;
  if (control.hash) reveal(control.hash.slice(1));
  else press(control);
  remember();
});
addEventListener("hashchange", () => {
  const target = document.querySelector("tr:target");
  if (target && !target.offsetParent) {
    reveal(target.id);
    target.scrollIntoView();
  }
  remember();
});
// The file may have been written anew since the state was kept.
if (history.state?.folded.length === nodeRows.length && history.state.views.length === tables.length) {
  recall(history.state);
}
refreshTree();
reveal(location.hash.slice(1));
