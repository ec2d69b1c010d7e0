// The dialogs: for a rating or a remark, for sending one again, and for confirming a revocation.
const STORE_CHANGED = "store-changed";
const RATING_FIELDS = ["rating", "category", "share", "note", "correction"];
const isSameRating = (one, other) => Boolean(one && other) && RATING_FIELDS.every((name) => one[name] === other[name]);
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A sentence, a preview, and a Submit that does what the sentence says or else asks again.
 *
 * A subclass has `send()`, and calls `show` once it is ready.
 */
class ConsentDialog {
  sentence = make("p", { class: "sentence", id: "sentence", role: "status" });
  problem = make("p", { class: "problem", role: "alert" });
  #late = make("p", { class: "late", id: "late", role: "status" });
  #revoke;
  #offersRevoke;
  #destination;
  #isWarned = false;

  constructor(context, wanted, resend) {
    this.context = context;
    this.terms = new Terms(context, () => this.#takeTerms(), resend);
    this.preview = new PreviewPanel(context, this.terms, {
      onOvertaken: () => this.#startAnew(),
      onState: () => this.submit.hold(this.preview.isStale),
    });
    this.share = this.terms.fit(wanted);
    this.#destination = this.terms.destination;
  }

  show(title, { fields, label, offersRevoke }) {
    const { root, words } = this.context;
    this.submit = actionButton({ class: "primary", "aria-describedby": "late sentence tally" }, label, () => this.#submit());
    const cancel = button({ class: "secondary", onclick: () => this.element.close() }, words.cancel);
    // The draft waits underneath in case the person thinks better of it.
    const revoke = () => confirmRevocation(this.context, () => this.element.close());
    this.#revoke = button({ class: "link aside", onclick: revoke }, words.revoke);
    this.#offersRevoke = offersRevoke;
    this.element = showDialog(root, title, {
      body: [...fields, this.preview.element],
      footer: [
        ...[this.problem, this.#late, this.sentence, this.preview.tools.warning],
        make("div", { class: "actions" }, this.#revoke, cancel, this.submit),
      ],
    });
    this.element.addEventListener(STORE_CHANGED, () => {
      this.terms.follow();
      this.preview.tools.list();
      this.describe();
    });
    this.choose(this.share);
    // Submit asks again, and reports any failure. These are worth knowing before writing a note.
    this.terms.settled().catch((error) => {
      this.#isWarned = ["target-not-found", "history-failed"].includes(error.code);
      if (this.#isWarned) say(this.problem, explain(words, error));
    });
  }

  choose(share) {
    this.share = share;
    this.preview.choose(share);
    this.describe();
    const { words, store } = this.context;
    const { isTooLate } = this.terms;
    const { canRevoke } = store.status.access;
    say(this.#late, isTooLate ? words.sentences([words.tooLate, canRevoke ? words.revokeToErase : words.askToErase]) : "");
    this.#revoke.hidden = !(this.#offersRevoke || (isTooLate && canRevoke));
  }

  describe() {
    say(this.sentence, this.terms.sentence(this.share), this.terms.destination ? "leaves" : "private");
  }

  /** Whether the draft can be submitted. If not, it says why. */
  check() {
    return true;
  }

  get isNarrowing() {
    return false;
  }

  /** Bad news brings back a dialog that was closed meanwhile, with its draft. */
  complain(message) {
    const { root } = this.context;
    if (!this.element.open && root.isConnected && !root.querySelector("dialog")) {
      root.append(this.element);
      this.element.showModal();
    }
    say(this.problem, message);
  }

  /** Nothing is sent until the person has been shown the conversation as it is now. */
  #startAnew() {
    this.terms.restart().catch(() => {}); // the preview reports it
    this.#showChange();
  }

  #showChange() {
    this.complain(this.context.words.lookAgain);
    this.preview.reveal();
  }

  /** A rating can be narrowed while the app cannot give its conversation. The server judges. */
  async #settle() {
    try {
      // Another tab may have sent what is being taken out here.
      await (this.context.store.takeOut.isEmpty ? this.terms.settled() : this.terms.renew());
    } catch (error) {
      if (error.code !== "history-failed" || !this.isNarrowing) throw error;
    }
  }

  #takeTerms() {
    const share = this.terms.fit(this.share);
    if (this.#isWarned) say(this.problem, ""); // whatever kept the terms from coming is over
    this.#isWarned = false;
    if (share !== this.share || this.terms.destination !== this.#destination) {
      say(this.problem, this.context.words.askAgain);
    }
    this.#destination = this.terms.destination;
    this.choose(share);
  }

  async #submit() {
    const { tools, element } = this.preview;
    if (!this.check()) return;
    say(this.problem, "");
    // Whoever typed a word there does not want it sent.
    if (tools.hasTyped) {
      tools.hideTyped();
      return say(this.problem, this.context.words.typedFirst);
    }
    // A choice that was made from here on would not be in the request.
    if (element.matches(":focus-within")) this.submit.focus();
    element.inert = true;
    await this.#agree().finally(() => (element.inert = false));
  }

  async #agree() {
    const { words, failed } = this.context;
    const [share, destination, sentence] = [this.share, this.terms.destination, this.sentence.textContent];
    const wasTooLate = this.terms.isTooLate;
    const isUnseen = this.terms.isUnseen && share !== "none" && destination;
    try {
      await this.#settle();
      // The person agreed to the sentence that they saw, and can still back out.
      if (!this.element.open) return;
      if (isUnseen) return this.#showChange();
      const isAsRead = sentence === this.sentence.textContent && (wasTooLate || !this.terms.isTooLate);
      if (share !== this.share || destination !== this.terms.destination || !isAsRead) return say(this.problem, words.askAgain);
      if (await this.send()) this.element.close();
    } catch (error) {
      const isOutdated = error.code === "share-not-allowed";
      if (isOutdated) await this.terms.renew().catch(() => {});
      if (this.terms.isOvertaken(error)) this.#startAnew();
      else this.complain(isOutdated ? words.askAgain : this.explain(error));
      failed(error);
    }
  }

  explain(error) {
    return explain(this.context.words, error);
  }
}

/** Nothing is stored until Submit. Without a `rating`, the feedback is a remark. */
class FeedbackDialog extends ConsentDialog {
  #rating;
  #version;
  #category;
  #note;
  #correction;
  #levels = make("div", { class: "choices" });
  #unanswered = []; // ratings that were sent without a reply, and so may be saved
  #remarkKeys = new Map(); // by draft, so that a retry is saved once

  constructor(context, rating) {
    const { store, words, messageId } = context;
    const { access } = store.status;
    const item = rating && store.item(messageId);
    super(context, item?.share ?? access.defaultShare);
    this.#rating = rating;
    this.#version = item?.version ?? null;
    this.#category = item?.category;
    this.#note = new TextField(words, "note", rating ? words.note : words.remarkText, {
      initial: item?.note, limit: access.maxNoteBytes, isOptional: Boolean(rating), rows: rating ? 2 : 4,
    });
    this.#correction = rating && new TextField(words, "correction", words.correction, {
      initial: item?.correction, limit: access.maxCorrectionBytes, isOptional: true, rows: 2,
    });
    const choices = make("fieldset", {}, make("legend", { class: "label" }, words.share), this.#levels);
    this.show(words.title[rating ?? "remark"], {
      fields: [this.#categories(), this.#note.element, this.#correction?.element, choices],
      label: words.submit,
      offersRevoke: store.mayRevoke,
    });
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) this.submit.click();
    });
    for (const type of ["input", "click"]) this.element.addEventListener(type, () => this.describe());
    // On a phone, focusing the note would cover the choices with a keyboard.
    if (matchMedia("(pointer: fine)").matches) this.#note.input.focus();
  }

  #categories() {
    const { words } = this.context;
    const choose = (category) => {
      this.#category = category;
      for (const chip of chips) chip.setAttribute("aria-pressed", String(chip.value === category));
    };
    const chips = Object.entries(words.categories).map(([value, label]) =>
      button({ class: "chip", value, onclick: () => choose(this.#category === value ? undefined : value) }, label),
    );
    choose(this.#category);
    return make("div", { class: "chips", role: "group", "aria-label": words.category }, chips);
  }

  choose(share) {
    const { levels } = this.terms;
    const choice = (value) => {
      const input = make("input", { type: "radio", name: "share", value, onchange: () => this.choose(value) });
      return make("label", { class: "choice" }, input, this.context.words.choices[value]);
    };
    const inputs = () => [...this.#levels.querySelectorAll("input")];
    if (String(inputs().map(({ value }) => value)) !== String(levels)) this.#levels.replaceChildren(...levels.map(choice));
    for (const input of inputs()) input.checked = input.value === share;
    super.choose(share);
  }

  describe() {
    const { store, words, messageId } = this.context;
    const { destination } = this.terms;
    const item = store.item(messageId);
    if (this.#rating && this.share === "none") {
      const hosts = retractionHosts(this.context, destination);
      if (hosts) return say(this.sentence, words.goes.retraction(hosts), "leaves");
      return say(this.sentence, words.goes.none(), "private");
    }
    // Submitting a rating as it is saves nothing. One that still waits does go, as was agreed before.
    const isUnchanged = isSameRating(item, this.#draft) && item.version === this.#version;
    if (destination && isUnchanged && !["waiting", "unknown"].includes(store.stateOf(messageId))) {
      return say(this.sentence, words.goes.unchanged(hostOf(destination)), "private");
    }
    super.describe();
  }

  check() {
    const { errors } = this.context.words;
    const tooLong = [this.#note, this.#correction].find((field) => field?.isTooLong);
    const faulty = tooLong ?? (!this.#rating && !this.#note.value && this.#note);
    if (!faulty) return true;
    say(this.problem, errors[tooLong ? "note-too-large" : "note-blank"]);
    faulty.input.focus();
    return false;
  }

  explain(error) {
    return super.explain(error) + this.context.words.draftKept;
  }

  get isNarrowing() {
    return this.#version !== null && ["none", "feedback"].includes(this.share);
  }

  get #draft() {
    return {
      rating: this.#rating, category: this.#category, share: this.share,
      note: this.#note.value, correction: this.#correction?.value,
    };
  }

  /** Resolves to whether it was saved. */
  send() {
    // A private rating goes nowhere, so no change of destination concerns it.
    const isPrivate = this.#rating && this.share === "none";
    const bounds = { ...(!isPrivate && this.terms.bounds), ...this.context.store.takeOut.fields };
    return this.#rating ? this.#put(this.#draft, bounds) : this.#remark(this.#draft, bounds);
  }

  async #remark({ category, share, note: text }, bounds) {
    const { store, changed } = this.context;
    const draft = JSON.stringify([text.trim(), category, share]);
    if (!this.#remarkKeys.has(draft)) this.#remarkKeys.set(draft, randomKey());
    const event = await store.remark({ text, category, share, ...bounds, idempotencyKey: this.#remarkKeys.get(draft) });
    changed("remark", { event });
    return true;
  }

  async #put(draft, bounds) {
    const { store, messageId, changed } = this.context;
    try {
      changed("put", { item: await store.put(messageId, { ...draft, ...bounds, ifVersion: this.#version }) });
      return true;
    } catch (error) {
      if (isUnanswered(error)) this.#unanswered.push(draft);
      if (error.code !== "version-conflict") throw error;
      this.#version = error.current?.version ?? null;
      // What stands in the way may be our own earlier try, whose reply was lost.
      if (this.#unanswered.splice(0).some((tried) => isSameRating(tried, error.current))) return this.#put(draft, bounds);
      this.#takeConflict(error.current);
      return false;
    }
  }

  #takeConflict(current) {
    const { words, store, changed } = this.context;
    const note = current?.note?.length > 200 ? `${current.note.slice(0, 200)}…` : current?.note;
    if (!store.takeOut.isEmpty) this.terms.renew().catch(() => {}); // the other rating may have sent it
    this.choose(this.share);
    this.complain(current ? words.conflictNow(words.thumb[current.rating], note) : words.conflictGone);
    changed("conflict", { item: current });
  }
}

/** A new act of consent for feedback that did not arrive whole. It shares no more than it did then. */
class ResendDialog extends ConsentDialog {
  #receipt;

  constructor(context, receipt) {
    const { words } = context;
    super(context, receipt.share, receipt.seq);
    this.#receipt = receipt;
    const given = new Date(receipt.givenAt).toLocaleString(words.locale, { dateStyle: "medium", timeStyle: "short" });
    const reason = receipt.reason && make("p", { class: "reason" }, words.reason, make("span", { lang: "en" }, receipt.reason));
    const account = make("div", {}, make("p", {}, words.undelivered[receipt.state](given)), reason);
    this.show(words.resendTitle, { fields: [account], label: words.send });
  }

  get #isPossible() {
    return this.share !== "none" && this.terms.destination;
  }

  describe() {
    if (this.#isPossible) super.describe();
    else say(this.sentence, this.context.words.goes.off(), "private");
  }

  async send() {
    const { store, changed } = this.context;
    if (!this.#isPossible) return true;
    const receipt = await store.resend(this.#receipt.seq, { share: this.share, ...this.terms.bounds, ...store.takeOut.fields });
    this.element.close();
    changed("resend", { receipt });
    return true;
  }
}

function confirmRevocation({ root, store, words, changed, failed }, then = () => {}) {
  const problem = make("p", { class: "problem", role: "alert" });
  const confirm = actionButton({ class: "primary danger" }, words.revokeConfirm, async () => {
    try {
      const revocation = await store.revoke();
      dialog.close();
      then();
      changed("revoke", { revocation });
    } catch (error) {
      say(problem, explain(words, error));
      failed(error);
    }
  });
  const cancel = button({ class: "secondary", onclick: () => dialog.close() }, words.cancel);
  const dialog = showDialog(root, words.revokeTitle, {
    role: "alertdialog",
    body: [make("p", { id: "consequences" }, words.revokeBody)],
    footer: [problem, make("div", { class: "actions" }, cancel, confirm)],
  });
  dialog.setAttribute("aria-describedby", "consequences");
}
