const rows = [...document.querySelectorAll("#tree tbody tr")];
const depth = (row) => Number(row.dataset.depth);
const unfold = (row, open) => row.querySelector("button")?.setAttribute("aria-expanded", open);
const isFolded = (row) => row.querySelector("button")?.getAttribute("aria-expanded") === "false";

// Rows are in preorder, so a folded row hides those after it until one is no deeper.
function refresh() {
  let foldedAt = Infinity;
  for (const row of rows) {
    const hidden = depth(row) > foldedAt;
    if (row.hidden !== hidden) row.hidden = hidden;
    if (!hidden) foldedAt = isFolded(row) ? depth(row) : Infinity;
  }
}

function reveal(id) {
  const target = document.getElementById(id);
  if (!rows.includes(target)) return;
  let least = depth(target);
  for (const row of rows.slice(0, rows.indexOf(target)).reverse()) {
    if (depth(row) < least) {
      unfold(row, true);
      least = depth(row);
    }
  }
  refresh();
  target.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("a")) return reveal(target.hash.slice(1));
  if (!target.matches("button")) return;
  const row = target.closest("tr");
  if (row) unfold(row, isFolded(row));
  else rows.forEach((each) => unfold(each, target.id === "unfold" || depth(each) === 0));
  refresh();
});
reveal(location.hash.slice(1));
