// Ticking rows, and moving among them with keys. The form itself works without this script.
const form = document.querySelector("#bulk");
const rows = [...form.querySelectorAll(".queue li")];
const boxes = rows.map((row) => row.querySelector("input"));
const wholePage = form.querySelector("#whole-page");
const all = form.elements.all;
const place = () => rows.findIndex((row) => row.contains(document.activeElement));
const goTo = (index) => rows[index]?.querySelector("a").focus();

function show() {
  const ticked = boxes.filter((box) => box.checked).length;
  wholePage.checked = ticked === boxes.length;
  wholePage.indeterminate = ticked > 0 && !wholePage.checked;
  if (!wholePage.checked) all.checked = false;
  form.classList.toggle("idle", !ticked);
  form.querySelector("#ticked").textContent = all.checked ? "All pages" : ticked ? `${ticked} selected` : "Select";
}

function tickAll(isTicked) {
  for (const box of boxes) box.checked = isTicked;
  show();
}

let lastClicked = 0;
boxes.forEach((box, index) =>
  box.addEventListener("click", ({ shiftKey }) => {
    const [first, last] = [Math.min(lastClicked, index), Math.max(lastClicked, index)];
    if (shiftKey) for (const each of boxes.slice(first, last + 1)) each.checked = box.checked;
    lastClicked = index;
    show();
  }),
);
wholePage.addEventListener("change", () => tickAll(wholePage.checked));
all.addEventListener("change", () => (all.checked ? tickAll(true) : show()));
addEventListener("pageshow", show);
show();

// The row that the keys were last on. A field of the bar takes the focus away from it.
let lastPlace = -1;
form.addEventListener("focusin", () => (lastPlace = place() < 0 ? lastPlace : place()));

document.addEventListener("shortcut", (event) => {
  const key = event.detail;
  const here = place();
  if (key === "j" || key === "k") {
    goTo(here < 0 ? Math.max(lastPlace, 0) : here + (key === "j" ? 1 : -1));
  } else if (key === "x") {
    boxes[here]?.click();
  } else if (key === "Escape") {
    tickAll(false);
  } else {
    if (!form.querySelector(`.actions [data-key="${CSS.escape(key)}"]`)) return;
    if (form.classList.contains("idle")) boxes[here]?.click();
    if (!form.classList.contains("idle")) return;
  }
  event.preventDefault();
});

// Enter on a tick box would press the form's first button.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[type=checkbox], select")) return;
  event.preventDefault();
  if (event.target.matches("select")) form.querySelector("[value=assign]").click();
  else rows[place()]?.querySelector("a").click();
});

// After a change, and on the way back from a rating, go on from the same row or the next that is left.
const PLACE = "sayso-queue-place";
function remember() {
  const following = lastPlace < 0 ? [] : rows.slice(lastPlace).map((row) => row.id);
  sessionStorage.setItem(PLACE, JSON.stringify({ filters: new URL(form.action).search, page: form.dataset.page, following }));
}
for (const type of ["submit", "click"]) form.addEventListener(type, remember);

if (form.hasAttribute("data-changed") || location.hash.startsWith("#row-")) {
  const following = JSON.parse(sessionStorage.getItem(PLACE))?.following ?? [];
  const ids = rows.map((row) => row.id);
  const resumed = [location.hash.slice(1), ...following].find((id) => ids.includes(id));
  addEventListener("load", () => goTo(ids.indexOf(resumed)));
}
