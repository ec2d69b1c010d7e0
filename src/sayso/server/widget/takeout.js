// What a person takes out of a share: the messages that they leave out, and the words that they hide.
const MAX_PHRASE_CHARACTERS = 1000;
const UNMATCHED = /^[\s\p{Pd}\p{Cf}\p{M}_*`]*$/u; // a mask skips these, so a phrase needs more

/** The choices that are not saved yet. They outlast a dialog, so that no later one sends without them. */
class TakeOut {
  lines = new Map(); // the preview's lines that are left out, by seq: {seq, name, ids}
  phrases = new Set();

  get isEmpty() {
    return !this.lines.size && !this.phrases.size;
  }

  /** The fields of a request. */
  get fields() {
    if (this.isEmpty) return {};
    return { omit: [...this.lines.values()].flatMap(({ ids }) => ids), mask: [...this.phrases] };
  }

  /** These are the server's now. Others may have been made while its reply was on the way. */
  forget({ omit = [], mask = [] }) {
    for (const [seq, { ids }] of this.lines) if (ids.every((id) => omit.includes(id))) this.lines.delete(seq);
    for (const phrase of mask) this.phrases.delete(phrase);
  }
}

/** The selected text, if all of it is in one paragraph under `element`. */
function selectedIn(element) {
  const root = element.getRootNode();
  const selection = root.getSelection?.() ?? document.getSelection();
  const [range] = root.getSelection || !selection.getComposedRanges
    ? (selection.rangeCount ? [selection.getRangeAt(0)] : [])
    : selection.getComposedRanges({ shadowRoots: [root] });
  const start = range?.startContainer;
  const paragraph = (start?.closest ? start : start?.parentElement)?.closest(".said");
  if (!paragraph || !element.contains(paragraph)) return "";
  // A triple click, or a drag, ends beyond the paragraph.
  const within = new Range();
  within.selectNodeContents(paragraph);
  within.setStart(start, range.startOffset);
  if (paragraph.contains(range.endContainer)) within.setEnd(range.endContainer, range.endOffset);
  return within.toString().trim();
}

/** The field and the offer that hide words, and the list of what is taken out so far. */
class TakeOutTools {
  #words;
  #takeOut;
  #onChange;
  warning = make("p", { class: "hint tally", id: "tally" }); // for the dialog to keep in view
  #selected = "";
  #listed;
  #chips = make("div", { class: "chips" });
  #fault = make("p", { class: "fault", "aria-live": "assertive" });

  constructor({ words, store }, onChange) {
    this.#words = words;
    this.#takeOut = store.takeOut;
    this.#onChange = onChange;
    const onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing && !event.ctrlKey && !event.metaKey) this.hideTyped();
    };
    // A browser must neither remember these words nor send them to a spelling service.
    const secret = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
    this.input = make("input", { id: "phrase", type: "text", dir: "auto", "aria-describedby": "masks", ...secret, onkeydown });
    this.hint = make("span", { class: "hint" }, words.orSelect);
    this.offer = button({ class: "link", hidden: true, onclick: () => this.#hideSelected() });
    this.form = make(
      "div",
      { hidden: true },
      make("div", { class: "label offer" }, make("label", { for: "phrase" }, words.hideWords), this.hint, this.offer),
      make("div", { class: "phrase" }, this.input, button({ class: "secondary", onclick: () => this.hideTyped() }, words.hide)),
      this.#fault,
      make("p", { class: "hint", id: "masks" }, words.masksReach),
    );
    this.element = make("div", { class: "take-out" }, this.form, this.#chips);
    this.list();
  }

  get hasTyped() {
    return !UNMATCHED.test(this.input.value);
  }

  /** What was typed stays in view until it is dealt with. */
  showForm(isWanted) {
    this.form.hidden = !isWanted && !this.hasTyped;
  }

  get tally() {
    const { lines, phrases } = this.#takeOut;
    const messages = [...lines.values()].reduce((count, { ids }) => count + ids.length, 0);
    return this.#takeOut.isEmpty ? "" : this.#words.tally(messages, phrases.size);
  }

  /** The offer outlasts the selection, which a tap on it or the Tab key can end. */
  offerToHide(text) {
    this.#selected = text;
    this.offer.replaceChildren(make("span", {}, this.#words.hideThis(text)));
    this.offer.hidden = !text;
    this.hint.hidden = Boolean(text);
  }

  hideTyped() {
    if (this.#hide(this.input.value)) this.input.value = "";
    else this.input.focus();
  }

  list() {
    const words = this.#words;
    const { phrases, isEmpty } = this.#takeOut;
    say(this.warning, isEmpty ? "" : words.sentences([this.tally, words.forGood]));
    const listed = JSON.stringify([...phrases]);
    if (listed === this.#listed) return; // a chip may have the focus
    this.#listed = listed;
    const chip = (phrase, index) => {
      const onclick = (event) => event.detail > 1 || this.#unhide(phrase, index);
      return button({ class: "chip", "aria-label": words.unhide(phrase), onclick }, make("span", { dir: "auto" }, phrase), icon("remove"));
    };
    this.#chips.replaceChildren(...[...phrases].map(chip));
  }

  #hideSelected() {
    if (!this.#hide(this.#selected)) return;
    this.offerToHide("");
    this.#chips.lastChild.focus({ preventScroll: true }); // the field would bring up a phone's keyboard
  }

  #hide(text) {
    const phrase = (text.toWellFormed?.() ?? text).trim();
    const fault = UNMATCHED.test(phrase) ? "blank" : [...phrase].length > MAX_PHRASE_CHARACTERS && "long";
    say(this.#fault, fault ? this.#words.badPhrase[fault] : "");
    if (fault) return false;
    this.#takeOut.phrases.add(phrase);
    this.#onChange();
    this.#chips.scrollIntoView({ block: "nearest" });
    return true;
  }

  #unhide(phrase, index) {
    this.#takeOut.phrases.delete(phrase);
    this.#onChange();
    const next = this.#chips.children[index] ?? this.#chips.lastChild;
    (next ?? this.element.parentNode.querySelector("button")).focus({ preventScroll: true });
  }
}
