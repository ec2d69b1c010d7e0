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

/** A button that runs one `act` at a time, and none while `hold(true)` lasts.
 *
 * It is never disabled, which would drop the focus.
 */
function actionButton(attributes, label, act) {
  let [isBusy, isHeld] = [false, false];
  const mark = () => (made.ariaDisabled = isBusy || isHeld ? "true" : null);
  const onclick = async () => {
    if (isBusy || isHeld) return;
    isBusy = true;
    mark();
    try {
      await act();
    } finally {
      isBusy = false;
      mark();
    }
  };
  const made = button({ ...attributes, onclick }, label);
  made.hold = (holds) => {
    isHeld = holds;
    mark();
  };
  return made;
}
