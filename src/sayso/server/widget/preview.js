// "See what will be sent": a line for everything that goes, in its place, and what stays home.
const PLACEHOLDER = /(\[REDACTED:[^[\]\\"\x00-\x1f]{1,100}\])/;
const SHOWN_CHARACTERS = 20_000;

function marked(text) {
  return text.split(PLACEHOLDER).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
}

/** Facts as lines of "name: value". A redaction rule may have given them any shape. */
function factLines(words, facts) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const isObject = (value) => value && typeof value === "object" && !Array.isArray(value);
  return Object.entries(facts ?? {}).map(([name, value]) => {
    const pairs = isObject(value) ? Object.entries(value).map(([key, each]) => `${key} = ${text(each)}`) : [text(value)];
    const label = Object.hasOwn(words.facts, name) ? words.facts[name] : name;
    return make("p", { class: "fact", dir: "auto" }, marked(words.fact(label, pairs)));
  });
}

class PreviewPanel {
  #context;
  #terms;
  #share;
  #showing = 0;
  #onOvertaken;

  constructor(context, terms, onOvertaken) {
    const { words } = (this.#context = context);
    this.#terms = terms;
    this.#onOvertaken = onOvertaken;
    this.toggle = button(
      { class: "link", "aria-expanded": "false", "aria-controls": "preview", onclick: () => this.#toggle() },
      icon("open"),
      words.preview,
    );
    this.element = make("section", { id: "preview", "aria-label": words.previewRegion, tabindex: "0", hidden: true });
  }

  choose(share) {
    this.#share = share;
    if (!this.element.hidden) this.#show();
  }

  /** Open it, or read it again. */
  reveal() {
    if (this.element.hidden) this.#toggle();
    else this.#show();
  }

  #toggle() {
    this.element.hidden = !this.element.hidden;
    this.toggle.setAttribute("aria-expanded", String(!this.element.hidden));
    this.choose(this.#share);
  }

  async #show() {
    const { words } = this.#context;
    const showing = ++this.#showing;
    const list = make("div", { class: "records" });
    const summary = make("p", { class: "summary", role: "status" }, words.loading);
    this.element.replaceChildren(summary, list);
    let hasUnshown = false;
    let redacted = 0;

    const addPage = async (after) => {
      let page;
      try {
        page = await this.#read(after, showing);
      } catch (error) {
        if (showing !== this.#showing) return;
        if (error.code === "share-not-allowed") this.#terms.renew().catch(() => {});
        const isOvertaken = this.#terms.isOvertaken(error);
        // Once by itself, since a conversation may never hold still.
        if (isOvertaken && !this.#terms.isUnseen) return this.#onOvertaken();
        summary.textContent = explain(words, error);
        return this.#offer(list, words.retry, isOvertaken ? this.#onOvertaken : () => addPage(after));
      }
      if (showing !== this.#showing) return;
      if (!page.instead) this.#terms.isUnseen = false;
      if (after == null) list.append(...this.#opening(page));
      list.append(...this.#lines(page));
      for (const record of page.records) {
        hasUnshown ||= record.unshown?.length > 0 || record.namedSources?.length > 0;
      }
      const shown = [after == null && page.facts, page.records, page.unshown];
      redacted += (JSON.stringify(shown).split(PLACEHOLDER).length - 1) / 2;
      hasUnshown ||= page.unshown.length > 0 || page.hiddenCwd;
      const notes = [redacted && words.redacted(redacted), hasUnshown && words.unshownGoes].filter(Boolean);
      const alone = Object.keys(page.facts).length ? words.feedbackAndFacts : words.onlyFeedback;
      summary.textContent = words.sentences(page.recordCount ? notes : [page.instead ?? alone, ...notes]);
      if (page.next != null) this.#offer(list, words.more, () => addPage(page.next));
      if (after == null) this.element.scrollIntoView({ block: "nearest" });
    };
    await addPage();
  }

  async #read(after, showing) {
    const { words } = this.#context;
    await this.#terms.settled();
    if (showing !== this.#showing) return null;
    const { destination } = this.#terms;
    const share = this.#share;
    if (share !== "none" && destination) return this.#terms.preview(share, after);
    const isRetraction = share === "none" && retractionHosts(this.#context, destination);
    return { records: [], unshown: [], keptHome: {}, facts: {}, instead: isRetraction ? words.onlyRetraction : words.nothingGoes };
  }

  /** Add a button that works once. */
  #offer(parent, label, act) {
    const onclick = () => {
      this.element.focus({ preventScroll: true });
      offered.remove();
      act();
    };
    const offered = button({ class: "link", onclick }, label);
    parent.append(offered);
  }

  #opening({ keptHome, records, recordCount, hiddenCwd, facts }) {
    const { words } = this.#context;
    const about = factLines(words, facts);
    const reasons = Object.entries(keptHome).map(([reason, count]) =>
      make("li", {}, words.stays(words.reasons[reason] ?? reason, count)),
    );
    const heading = make("b", {}, icon("private"), words.staysHome);
    return [
      reasons.length && make("div", { class: "record home" }, heading, make("ul", {}, reasons)),
      reasons.length && (recordCount || about.length) && make("div", { class: "record home" }, make("b", {}, icon("leaves"), words.leaves)),
      about.length && make("div", { class: "record facts" }, this.#heading([words.factsHeading]), about),
      records[0]?.cwd && this.#entry([words.folder], [records[0].cwd]),
      hiddenCwd && make("div", { class: "record unshown" }, this.#heading([words.hiddenFolder])),
    ].filter(Boolean);
  }

  /** In the order of the log. Neighbours that would read alike share one line. */
  #lines({ records, unshown }) {
    const { words } = this.#context;
    const runs = [];
    for (const each of [...records, ...unshown].sort((a, b) => a.seq - b.seq)) {
      const labels = each.kind && [words.unshown[each.kind], ...this.#marks(each)];
      const reading = labels && JSON.stringify([labels, each.facts]);
      if (reading && reading === runs.at(-1)?.reading) runs.at(-1).count += 1;
      else runs.push({ record: each, labels, reading, count: 1 });
    }
    return runs.map(({ record, labels, count }) => {
      const [name, ...marks] = labels ?? [];
      const line = labels
        ? make("div", { class: "record unshown" }, this.#heading([count > 1 ? `${name} × ${count}` : name, ...marks]))
        : this.#record(record);
      line.append(...factLines(words, record.facts));
      return line;
    });
  }

  #marks({ summary, hidden, sent }) {
    const { words } = this.#context;
    return [summary && words.summary, hidden && words.fates[hidden], sent && words.alreadySent].filter(Boolean);
  }

  #record(record) {
    const { words } = this.#context;
    const { type, data, withheld, replaces, attachments = [], namedSources = [], unshown = [] } = record;
    const role = /^(user|assistant|system)\/message$|^(tool)\/result$/.exec(type)?.slice(1).find(Boolean);
    const labels = [words.roles[role] ?? type, ...this.#marks(record)];
    if (withheld) return this.#entry(labels, [words.unshown.withheld]);
    if (!role || !Array.isArray(data?.parts)) return this.#entry(labels, [data]);
    // Whatever else a message carries goes too, so it is shown too.
    const { id, ownId, role: _, parts, ...rest } = data;
    const sources = Array.isArray(rest.sources) ? rest.sources : [];
    if (sources.length) delete rest.sources;
    const isText = (part) => part?.type === "text" && Object.keys(part).length === 2;
    const values = parts.map((part) => (isText(part) ? part.content : part)).filter((value) => value !== "");
    if (replaces && !values.length) labels[0] = words.unshown.marker;
    const entry = this.#entry(labels, Object.keys(rest).length ? [...values, rest] : values);
    const named = attachments.map(({ name, emptied }) => make("p", {}, marked(words.attachment(name, emptied))));
    entry.append(
      ...named,
      ...sources.map((source, index) => this.#source(index + 1, source)),
      ...namedSources.map(({ title }, index) => make("p", { class: "unshown" }, marked(words.source(index + 1, title)))),
      ...unshown.map((kind) => make("p", { class: "unshown" }, words.unshown[kind])),
    );
    return entry;
  }

  #source(number, source) {
    const { title, uri, text, ...rest } = source?.constructor === Object ? source : { text: source };
    const name = typeof title === "string" ? title : JSON.stringify(title);
    const values = [uri, text, Object.keys(rest).length ? rest : null].filter((value) => value != null && value !== "");
    const heading = make("p", { class: "title", dir: "auto" }, marked(this.#context.words.source(number, name)));
    return make("div", { class: "source" }, heading, values.map((value) => this.#value(value)));
  }

  #heading([name, ...marks]) {
    return make("b", {}, name, marks.flatMap((mark) => [" ", make("span", { class: "tag" }, mark)]));
  }

  #entry(labels, values) {
    return make("div", { class: "record" }, this.#heading(labels), values.map((value) => this.#value(value)));
  }

  #value(value) {
    const isText = typeof value === "string";
    const text = isText ? value : JSON.stringify(value, null, 2);
    const shown = make(isText ? "p" : "pre", { dir: "auto" }, marked(text.slice(0, SHOWN_CHARACTERS)));
    if (text.length > SHOWN_CHARACTERS) {
      const showAll = () => shown.replaceChildren(make("span", {}, marked(text)));
      this.#offer(shown, this.#context.words.cut(text.length - SHOWN_CHARACTERS), showAll);
    }
    return shown;
  }
}
