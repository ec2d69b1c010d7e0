// The review pages work without this script. It adds keys, and opens a conversation in place.
document.documentElement.classList.add("has-script");

const pane = document.querySelector(".conversation");
if (pane) {
  const target = pane.querySelector(".rated") ?? pane.querySelector("#current");
  if (pane.dataset.opensAt === "end") {
    pane.scrollTop = pane.scrollHeight;
  } else if (pane.dataset.opensAt === "feedback" && target) {
    // Room above for the question, as far as the answer leaves any.
    const room = Math.max(16, (pane.clientHeight - target.offsetHeight) * 0.75);
    pane.scrollTop = target.offsetTop - room;
  }
}

// Single keys can be switched off, because speech input would set them off.
const SETTING = "sayso-shortcuts";
const help = document.querySelector("#keys");
const toggle = document.querySelector("#shortcuts");
toggle.checked = localStorage.getItem(SETTING) !== "off";
toggle.addEventListener("change", () => localStorage.setItem(SETTING, toggle.checked ? "on" : "off"));
document.querySelector("#show-keys")?.addEventListener("click", () => help.showModal());

// A key presses or focuses the control that names it in `data-key`. A page's own script can
// prepare for that, or take the key itself, by listening for `shortcut`.
const TYPED_IN = "textarea, select, input:not([type=checkbox])";
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || help.open) return;
  if (event.target.matches(TYPED_IN)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (!toggle.checked || (event.repeat && !"jk".includes(event.key))) return;
  if (!document.dispatchEvent(new CustomEvent("shortcut", { detail: event.key, cancelable: true }))) {
    event.preventDefault();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches(TYPED_IN)) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
  } else if (!event.repeat) {
    if (control.matches("summary")) control.focus();
    control.click();
  }
});

// Filters that were left empty stay out of the address.
document.querySelector(".filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
