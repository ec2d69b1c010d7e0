// The parts that dialogs are made of.
const encoder = new TextEncoder();

class TextField {
  #initial;
  #asLoaded;
  #limit;

  constructor(words, name, label, { initial, limit, isOptional, rows }) {
    this.#initial = initial;
    this.#limit = limit;
    const counter = make("span", { id: `${name}-size`, class: "size" });
    const count = () => {
      counter.textContent = words.bytes(this.#size.toLocaleString("en"), limit.toLocaleString("en"));
      counter.classList.toggle("over", this.isTooLong);
      this.input.setAttribute("aria-invalid", String(this.isTooLong));
    };
    const attributes = { id: name, name, rows, dir: "auto", "aria-describedby": counter.id };
    this.input = make("textarea", { ...attributes, required: !isOptional, oninput: count });
    this.input.value = initial ?? "";
    this.#asLoaded = this.input.value;
    const hint = isOptional && make("span", { class: "hint" }, words.optional);
    const heading = make("div", { class: "label" }, make("label", { for: name }, label), hint, counter);
    this.element = make("div", {}, heading, this.input);
    count();
  }

  /** A textarea rewrites line ends, so untouched text is handed back as it came. */
  get value() {
    const text = this.input.value;
    if (text === this.#asLoaded) return this.#initial;
    return text.trim() ? text.toWellFormed?.() ?? text : undefined;
  }

  get isTooLong() {
    return this.#size > this.#limit;
  }

  get #size() {
    return encoder.encode(this.value ?? "").length;
  }
}

/** A button that runs one `act` at a time. It is never disabled, which would drop the focus. */
function actionButton(attributes, label, act) {
  const onclick = async () => {
    if (made.getAttribute("aria-disabled") === "true") return;
    made.setAttribute("aria-disabled", "true");
    try {
      await act();
    } finally {
      made.removeAttribute("aria-disabled");
    }
  };
  const made = button({ ...attributes, onclick }, label);
  return made;
}
