// Nodes are built and never parsed, so text stays text, and no CSP or Trusted Types rule objects.
const ICONS = {
  positive: "M3 9h3v8H3zM6 9.5 9.5 3c1.5 0 2.2 1.2 1.9 2.5L11 8h4.4c1.1 0 1.8 1 1.6 2l-1.2 5.6c-.2.8-.8 1.4-1.7 1.4H6",
  negative: "M3 11h3V3H3zM6 10.5 9.5 17c1.5 0 2.2-1.2 1.9-2.5L11 12h4.4c1.1 0 1.8-1 1.6-2l-1.2-5.6C15.6 3.6 15 3 14.1 3H6",
  remark: "M5.5 3.5h9a3 3 0 0 1 3 3v4.5a3 3 0 0 1-3 3H10l-4 3v-3h-.5a3 3 0 0 1-3-3V6.5a3 3 0 0 1 3-3z",
  private: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  waiting: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM10 6.5V10l2.5 1.5",
  sent: "m4 10.5 4 4 8-9",
  failed: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM10 6.5v4M10 13.4v.1",
  leaves: "M17 3 3 8.5l5.5 3 3 5.5zM8.5 11.5 17 3",
  open: "m7.5 5 5 5-5 5",
  remove: "m6 6 8 8M14 6l-8 8",
};

/** An element. `on…` adds a listener, and an attribute or a child that is false is left out. */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (attributes, ...children) => make("button", { type: "button", ...attributes }, ...children);

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** Leaves equal words alone, since a screen reader repeats a live region that is rewritten. */
function say(region, text, iconName) {
  if (region.textContent !== text) region.replaceChildren(...[iconName && icon(iconName), text].filter(Boolean));
}

/** Show a modal dialog under `root`, and remove it when it closes. */
function showDialog(root, title, { body, footer, role = false }) {
  const titleId = `${role || "dialog"}-title`;
  const dialog = make(
    "dialog",
    { part: "dialog", role, "aria-labelledby": titleId, onclose: () => dialog.remove() },
    make("h2", { id: titleId }, title),
    make("div", { class: "body" }, body),
    make("div", { class: "footer" }, footer),
  );
  // Chat pages often have global shortcuts, which must not fire while someone types a note.
  for (const type of ["keydown", "keyup", "keypress"]) {
    dialog.addEventListener(type, (event) => event.stopPropagation());
  }
  // The second half of a double click on a thumb must not choose whatever opens beneath it.
  let isArmed = false;
  const ignoreStrayClick = (event) => {
    isArmed ||= event.detail <= 1;
    if (isArmed) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"]) dialog.addEventListener(type, ignoreStrayClick, true);
  root.append(dialog);
  dialog.showModal();
  return dialog;
}
