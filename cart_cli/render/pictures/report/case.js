
// One case's way down the tree. `sideOf` and `step` are the rule of core/route.py.
const form = document.querySelector("#case form");
const model = form && JSON.parse(document.querySelector("#case script").textContent);

const PARTS = {
  weekday: (date) => (date.getUTCDay() + 6) % 7,
  month: (date) => date.getUTCMonth(),
  day: (date) => date.getUTCDate(),
  hour: (date) => date.getUTCHours(),
};

// The value as the model encodes it: NaN for a blank, and undefined if it cannot be read.
function read(field) {
  if (field.validity.badInput) return undefined;
  const text = field.value.trim().replace("−", "-");
  if (!text) return NaN;
  if (field.matches("select")) return Number(text);
  if (field.type !== "text") return field.valueAsNumber * 1000;
  const { mark, blanks } = field.dataset;
  if (!new RegExp(`^[-+]?(\\d+[${mark}]?\\d*|[${mark}]\\d+)([eE][-+]?\\d+)?$`).test(text)) return undefined;
  const value = Number(text.replace(mark, "."));
  return blanks && blanks.split(" ").map(Number).includes(value) ? NaN : value;
}

const fieldOf = (test) => form.elements.namedItem(model.columns[test.column].field);

function valueAt(test) {
  const [value, { part }] = [read(fieldOf(test)), model.columns[test.column]];
  return part ? PARTS[part](new Date(value / 1000)) : value;
}

// Whether the case goes left, or undefined for a blank and for a level that is not listed.
function sideOf(test) {
  const value = valueAt(test);
  if (Number.isNaN(value)) return undefined;
  return test.levels ? test.levels[value] : test.below === null || value < test.below;
}

function step(split) {
  const left = sideOf(split);
  if (left !== undefined) return { left };
  if (!Number.isNaN(valueAt(split))) {
    return { left: split.defaultLeft, why: "a value that this split does not list, and those go this way" };
  }
  const surrogate = split.surrogates.find((test) => sideOf(test) !== undefined);
  if (!surrogate) return { left: split.missingLeft, why: "blank, and blanks go this way" };
  const why = `blank, so ${model.columns[surrogate.column].name} stands in`;
  return { left: sideOf(surrogate) !== surrogate.flipped, why, surrogate };
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function answer() {
  const fields = [...form.querySelectorAll("input, select")];
  for (const field of fields) {
    field.classList.remove("read");
    field.setAttribute("aria-invalid", read(field) === undefined);
  }
  const unread = fields.find((field) => read(field) === undefined);
  if (unread) {
    const wanted = unread.type === "text" ? `a plain number, such as 1234${unread.dataset.mark}5` : "all its parts";
    return [element("p", "warning", `${unread.previousSibling.textContent} needs ${wanted}.`)];
  }
  const path = element("ol", "");
  let id = 0;
  while (model.nodes[id].right) {
    const split = model.nodes[id];
    const { left, why, surrogate } = step(split);
    for (const test of [split, surrogate ?? split]) fieldOf(test).classList.add("read");
    id = left ? id + 1 : split.right;
    path.append(element("li", "", model.nodes[id].condition, element("small", "", why ?? "")));
  }
  const { prediction, chance, rows } = model.nodes[id];
  const link = element("a", "", `#${id}`);
  if (document.getElementById(`node-${id}`)) link.href = `#node-${id}`;
  const isEmpty = fields.every((field) => !field.value);
  const outcome = [
    element("p", "faint", isEmpty ? `Predicted ${model.target}, with every field blank` : `Predicted ${model.target}`),
    element("p", "", element("strong", "", prediction), link),
    element("p", "faint", chance ? `${chance} · ${rows}` : rows),
  ];
  return [element("div", "", ...outcome), path];
}

function showAnswer() {
  document.getElementById("answer").replaceChildren(...answer());
  form.classList.toggle("filled", [...form.elements].some((field) => field.value));
}

if (form) {
  // A date that is half typed fires no input event, and a reset fires before it clears.
  for (const type of ["input", "keyup", "reset"]) {
    form.addEventListener(type, () => (type === "reset" ? setTimeout(showAnswer) : showAnswer()));
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", () => setTimeout(showAnswer)); // after Back has filled the fields in
  showAnswer();
}
