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
    return make("p", { class: "fact said", dir: "auto" }, marked(words.fact(label, pairs)));
  });
}

class PreviewPanel {
  #context;
  #terms;
  #share;
  #onOvertaken;
  #onState;
  #showing = 0;
  #pages = []; // those on show
  #state = "shown"; // or "loading", or "failed"
  #isNews = false; // a choice was made, and its preview is still to be announced
  #isUncut = false; // a long text was asked for in full, so a redraw cuts none
  #switches = new Map(); // each line's "Leave out" or "Put back", by seq
  #openSpans = new Set(); // seqs
  #summary = make("p", { class: "summary", role: "status" });
  #list = make("div", { class: "records" });
  #news = make("p", { class: "spoken", role: "status" });
  #retry = make("div", { class: "retry" });

  constructor(context, terms, { onOvertaken, onState }) {
    const { words } = (this.#context = context);
    this.#terms = terms;
    this.#onOvertaken = onOvertaken;
    this.#onState = onState;
    this.toggle = button(
      { class: "link", "aria-expanded": "false", "aria-controls": "preview", onclick: () => this.#toggle() },
      icon("open"),
      words.preview,
    );
    const attributes = { id: "preview", "aria-label": words.previewRegion, tabindex: "0", hidden: true };
    this.region = make("section", attributes, make("div", { class: "head" }, this.#summary, this.#retry), this.#list);
    this.tools = new TakeOutTools(context, () => this.#changed());
    this.element = make("div", {}, this.toggle, this.region, this.tools.element, this.#news);
  }

  /** Whether it is open, and does not yet show what the latest choices would send. */
  get isStale() {
    if (this.region.hidden || this.#state === "shown") return false;
    return this.#state === "loading" || this.#pages.length > 0 || !this.#context.store.takeOut.isEmpty;
  }

  choose(share) {
    if (share !== this.#share) this.#clear();
    this.#share = share;
    if (!this.region.hidden) this.#show();
  }

  /** Open it, or read it again. */
  reveal() {
    if (this.region.hidden) this.#toggle();
    else this.#show();
  }

  #onSelection = () => {
    if (!this.region.isConnected) return document.removeEventListener("selectionchange", this.#onSelection);
    const text = selectedIn(this.region);
    if (text) this.tools.offerToHide(text);
  };

  #toggle() {
    this.region.hidden = !this.region.hidden;
    this.toggle.setAttribute("aria-expanded", String(!this.region.hidden));
    this.tools.showForm(false);
    this.#showing += 1;
    this.#clear();
    this.#onState();
    this.choose(this.#share);
  }

  #clear() {
    this.#pages = [];
    this.#list.replaceChildren();
  }

  /** The sentences depend on what is taken out, so the terms are read again too. */
  #changed() {
    this.#isNews = true;
    say(this.#news, "");
    this.tools.list();
    this.#terms.renew().catch(() => {}); // the preview reports it
    this.reveal();
  }

  #enter(state, summary) {
    this.#state = state;
    say(this.#summary, summary);
    if (this.#retry.matches(":focus-within")) this.region.focus({ preventScroll: true });
    this.#retry.replaceChildren();
    this.region.classList.toggle("stale", state !== "shown");
    this.#list.ariaBusy = String(state === "loading");
    this.#onState();
  }

  /** Read on after `kept`, as far as was on show. The old lines stay until all the new ones are here. */
  async #show(kept = []) {
    const { words } = this.#context;
    const showing = ++this.#showing;
    const pages = [...kept];
    const isFirst = !this.#pages.length;
    this.#keepingPlace(() => this.#enter("loading", isFirst || kept.length ? words.loading : words.updating));
    try {
      do {
        pages.push(await this.#read(pages.at(-1)?.next, showing));
        if (showing !== this.#showing) return;
      } while (pages.at(-1).next != null && pages.length < this.#pages.length);
    } catch (error) {
      if (showing === this.#showing) this.#fail(error, () => this.#show(kept));
      return;
    }
    if (!pages[0].instead) this.#terms.isUnseen = false;
    this.#pages = pages;
    this.tools.showForm(!pages[0].instead);
    this.#keepingPlace(() => {
      this.#draw();
      this.#enter("shown", this.#summarise());
    });
    if (this.#isNews) say(this.#news, words.sentences([words.updated, this.tools.tally].filter(Boolean)));
    this.#isNews = false;
    if (isFirst) this.element.scrollIntoView({ block: "nearest" });
    document.addEventListener("selectionchange", this.#onSelection);
  }

  #fail(error, retry) {
    const { words, store } = this.#context;
    if (error.code === "share-not-allowed") this.#terms.renew().catch(() => {});
    const isOvertaken = this.#terms.isOvertaken(error);
    // Once by itself, since a conversation may never hold still.
    if (isOvertaken && !this.#terms.isUnseen) return this.#onOvertaken();
    const reason = error.code === "invalid-input" && store.takeOut.phrases.size ? words.badPhrase.refused : explain(words, error);
    this.#enter("failed", words.sentences([reason, !store.takeOut.isEmpty && words.choicesKept].filter(Boolean)));
    this.#offer(this.#retry, words.retry, isOvertaken ? this.#onOvertaken : retry);
  }

  /** The line that has the focus keeps it, and stays where it is on the screen. */
  #keepingPlace(redraw) {
    const focused = this.#list.querySelector(":focus");
    const [seq] = [...this.#switches].find(([, each]) => each === focused) ?? [];
    const [top, { scrollTop }] = [focused?.getBoundingClientRect().top, this.region];
    redraw();
    this.region.scrollTop = scrollTop;
    const heir = this.#switches.get(seq);
    if (focused) (heir ?? this.region).focus({ preventScroll: true });
    if (heir) this.region.scrollTop += heir.getBoundingClientRect().top - top;
  }

  #draw() {
    const pages = this.#pages;
    const { next } = pages.at(-1);
    const { lines } = this.#context.store.takeOut;
    const leftOut = [...lines.values()].filter(({ seq }) => next == null || seq <= next);
    const going = pages.flatMap(({ records, unshown }) => [...records, ...unshown]);
    this.#switches.clear();
    this.#list.replaceChildren(...this.#opening(pages[0]), ...this.#lines([...going, ...leftOut]));
    if (next != null) this.#offer(this.#list, this.#context.words.more, () => this.#show(this.#state === "shown" ? pages : []));
  }

  #summarise() {
    const { words } = this.#context;
    const [{ facts, recordCount, instead }] = this.#pages;
    const shown = [facts, this.#pages.map(({ records, unshown }) => [records, unshown])];
    const redacted = (JSON.stringify(shown).split(PLACEHOLDER).length - 1) / 2;
    const hasUnshown = this.#pages.some(({ records, unshown, hiddenCwd }) =>
      unshown.length || hiddenCwd || records.some((record) => record.unshown?.length || record.namedSources?.length),
    );
    const notes = [redacted && words.redacted(redacted), hasUnshown && words.unshownGoes].filter(Boolean);
    const alone = Object.keys(facts).length ? words.feedbackAndFacts : words.onlyFeedback;
    return words.sentences(recordCount ? notes : [instead ?? alone, ...notes]);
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
      this.region.focus({ preventScroll: true });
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
  #lines(records) {
    const { words } = this.#context;
    const runs = [];
    for (const each of records.sort((a, b) => a.seq - b.seq)) {
      const labels = each.kind && [words.unshown[each.kind], ...this.#marks(each)];
      const reading = isSpan(each) ? "spans" : labels && JSON.stringify([labels, each.facts, Boolean(each.messageId)]);
      if (reading && reading === runs.at(-1)?.reading) runs.at(-1).members.push(each);
      else runs.push({ members: [each], labels, reading });
    }
    return runs.map(({ members, labels }) => {
      const [record] = members;
      if (record.ids) return this.#switchable(this.#entry([record.name], []), record);
      if (isSpan(record)) return this.#trace(members);
      const [name, ...marks] = labels ?? [];
      const line = labels
        ? make("div", { class: "record unshown" }, this.#heading([members.length > 1 ? `${name} × ${members.length}` : name, ...marks]))
        : this.#record(record);
      line.classList.toggle("trace", record.kind === "span");
      line.classList.toggle("question", record.type === "user/message");
      line.append(...factLines(words, record.facts));
      const ids = members.map(({ messageId }) => messageId).filter(Boolean);
      return ids.length ? this.#switchable(line, { seq: record.seq, name: line.firstChild.firstChild.data, ids }) : line;
    });
  }

  /** Give a line its button. The line folds up at once, and the server's preview follows. */
  #switchable(line, choice) {
    const { words, store: { takeOut: { lines } } } = this.#context;
    const opening = [...(line.querySelector(".said")?.textContent.slice(0, 80) ?? "")].slice(0, 40).join("");
    const tag = make("span", { class: "tag" }, words.leftOut);
    const mark = () => {
      const isOut = lines.has(choice.seq);
      line.classList.toggle("left-out", isOut);
      if (isOut) line.firstChild.append(tag);
      else tag.remove();
      toggle.textContent = isOut ? words.putBack : words.leaveOut;
      toggle.ariaLabel = words.onLine(toggle.textContent, choice.name, !isOut && opening);
    };
    const onclick = (event) => {
      if (event.detail > 1) return; // a double click would put it straight back
      if (!lines.delete(choice.seq)) lines.set(choice.seq, choice);
      toggle.focus({ preventScroll: true });
      mark();
      if (lines.has(choice.seq)) dropSpansAround(line);
      this.#changed();
    };
    const toggle = button({ class: "link switch", onclick });
    line.firstChild.after(toggle);
    line.classList.add("switchable");
    this.#switches.set(choice.seq, toggle);
    mark();
    return line;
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
    const { id, ownId, role: _, parts, model, toolsSeq, ...rest } = data;
    const sources = Array.isArray(rest.sources) ? rest.sources : [];
    if (sources.length) delete rest.sources;
    const isText = (part) => part?.type === "text" && Object.keys(part).length === 2;
    const values = parts.map((part) => (isText(part) ? part.content : part)).filter((value) => value !== "");
    if (replaces && !values.length) labels[0] = words.unshown.marker;
    const entry = this.#entry(labels, Object.keys(rest).length ? [...values, rest] : values);
    const named = attachments.map(({ name, emptied }) => make("p", { class: "said" }, marked(words.attachment(name, emptied))));
    entry.append(
      ...factLines(words, model === undefined ? {} : { model }),
      ...named,
      ...sources.map((source, index) => this.#source(index + 1, source)),
      ...namedSources.map(({ title }, index) => make("p", { class: "unshown said" }, marked(words.source(index + 1, title)))),
      ...unshown.map((kind) => make("p", { class: "unshown" }, words.unshown[kind])),
    );
    return entry;
  }

  #trace(spans) {
    const { words } = this.#context;
    const lines = spans.map((span) => spanLine(words, span, (value) => this.#value(value), this.#openSpans));
    return make("div", { class: "record trace" }, this.#heading([words.span.heading(spans.length)]), lines);
  }

  #source(number, source) {
    const { title, uri, text, ...rest } = source?.constructor === Object ? source : { text: source };
    const name = typeof title === "string" ? title : JSON.stringify(title);
    const values = [uri, text, Object.keys(rest).length ? rest : null].filter((value) => value != null && value !== "");
    const heading = make("p", { class: "title said", dir: "auto" }, marked(this.#context.words.source(number, name)));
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
    const isCut = text.length > SHOWN_CHARACTERS && !this.#isUncut;
    const shown = make(isText ? "p" : "pre", { class: "said", dir: "auto" }, marked(isCut ? text.slice(0, SHOWN_CHARACTERS) : text));
    if (isCut) {
      const showAll = () => {
        this.#isUncut = true;
        shown.replaceChildren(make("span", {}, marked(text)));
      };
      this.#offer(shown, this.#context.words.cut(text.length - SHOWN_CHARACTERS), showAll);
    }
    return shown;
  }
}
