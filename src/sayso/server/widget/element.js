// <sayso-feedback>: two thumbs for a message, or without one the button for a remark.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);
const STATE_ICONS = {
  private: "private", saved: "private", waiting: "waiting", sent: "sent",
  partial: "failed", failed: "failed", cancelled: "failed",
};

class SaysoFeedback extends HTMLElement {
  static observedAttributes = ["api", "session", "message", "token", "lang"];
  static #active = new Set(); // those with a store, oldest first
  static #isOfferQueued = false;

  #root = this.attachShadow({ mode: "open" });
  #store = null;
  #messageId;
  #words;
  #parts;
  #latest = null; // what the person last did here: {action, ...}
  #failure = null;
  #reportedLoadError = null;
  #showsSharing = false;
  #isBusy = false;
  #isQueued = false;
  #onChange = () => {
    this.#render();
    for (const dialog of this.#root.querySelectorAll("dialog")) dialog.dispatchEvent(new Event(STORE_CHANGED));
  };

  connectedCallback() {
    this.#root.adoptedStyleSheets = [sheet];
    this.#queueSetUp();
  }

  disconnectedCallback() {
    this.#queueSetUp();
  }

  attributeChangedCallback() {
    this.#queueSetUp();
  }

  /** Attributes arrive one at a time, and only their final values are worth a request. */
  #queueSetUp() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    queueMicrotask(() => {
      this.#isQueued = false;
      this.#setUp();
    });
  }

  #setUp() {
    const [api, session, message, token] = SaysoFeedback.observedAttributes.map((name) => this.getAttribute(name));
    const before = this.#store;
    before?.leave(this.#onChange);
    this.#store = this.isConnected && session && token ? Store.join(api, session, token, this.#onChange) : null;
    SaysoFeedback.#active[this.#store ? "add" : "delete"](this);
    const language = languageOf(this);
    const messageId = message ?? undefined;
    // A renewed token changes none of these, so an open dialog keeps its draft.
    if (!this.#parts || this.#store !== before || messageId !== this.#messageId || WORDS[language] !== this.#words) {
      this.#messageId = messageId;
      this.#words = WORDS[language];
      this.#latest = null;
      this.#build(language);
      this.#store?.recheck(messageId);
    }
    this.#failure = null;
    // Moving an element ends its dialog's modality.
    for (const dialog of this.#root.querySelectorAll("dialog[open]:not(:modal)")) {
      dialog.removeAttribute("open");
      dialog.showModal();
    }
    this.#render();
  }

  #build(language) {
    const words = this.#words;
    const thumb = (rating) => {
      const onclick = (event) => this.#press(event, rating);
      return button({ class: "thumb", part: "button", value: rating, "aria-label": words.thumb[rating], onclick }, icon(rating));
    };
    const link = (label, onclick, attributes) => button({ class: "link", onclick, ...attributes }, label);
    const isRating = this.#messageId !== undefined;
    const parts = {
      buttons: isRating
        ? [thumb("positive"), thumb("negative")]
        : [button({ class: "remark", part: "button", onclick: (event) => this.#press(event) }, icon("remark"), words.remark)],
      state: make("span", { class: "state", part: "state", role: "status" }),
      resend: link(words.resend, () => this.#resend()),
      edit: link(words.edit, () => new FeedbackDialog(this.#context, this.#item.rating), { "aria-label": words.editLabel }),
      revoke: link(words.revoke, () => confirmRevocation(this.#context)),
      notice: make("span", { class: "notice", part: "notice", role: "status" }),
      retry: link(words.retry, () => this.#store.refresh()),
    };
    const group = isRating ? { role: "group", "aria-label": words.group } : {};
    const bar = make("div", { class: "bar", ...group }, ...Object.values(parts));
    this.#parts = { ...parts, frame: make("div", { lang: language }, bar) };
    this.#root.replaceChildren(this.#parts.frame);
  }

  get #item() {
    return this.#store?.item(this.#messageId);
  }

  get #context() {
    return {
      root: this.#parts.frame,
      store: this.#store,
      words: this.#words,
      messageId: this.#messageId,
      changed: (action, detail) => this.#changed(action, detail),
      failed: (error) => this.#emit("sayso-error", { code: error.code }),
    };
  }

  #render() {
    const { buttons, state, resend, edit, revoke, notice, retry } = this.#parts;
    const store = this.#store;
    const words = this.#words;
    const focused = this.#root.activeElement;
    for (const each of buttons) {
      each.disabled = !store || this.#messageId === "";
      if (!each.value) {
        // A remark is never private, so there is no point in one where nothing may be shared.
        each.hidden = store?.status?.access.maxShare === "none";
        continue;
      }
      const isPressed = this.#item?.rating === each.value;
      each.setAttribute("aria-pressed", String(isPressed));
      each.title = isPressed ? words.pressAgain : words.thumb[each.value];
    }
    const current = store?.status && this.#state();
    say(state, words.state[current] ?? "", STATE_ICONS[current]);
    resend.hidden = !this.#undelivered;
    edit.hidden = !this.#item;
    this.#showsSharing = ["sent", "waiting", "partial"].includes(current) || this.#latest?.action === "delete";
    if (!store) revoke.hidden = true;
    SaysoFeedback.#offerRevocation();
    // The reply was lost, and the rating has gone all the same.
    if (this.#failure?.item && !this.#item) return this.#changed("delete", { item: null });
    const failure = this.#failure ?? store?.loadError;
    say(notice, failure ? explain(words, failure) : this.#outcome());
    retry.hidden = !store?.loadError;
    if (focused?.hidden) buttons[0].focus();
    if (store?.loadError && store.loadError !== this.#reportedLoadError) {
      this.#reportedLoadError = store.loadError;
      this.#context.failed(store.loadError);
    }
  }

  /** Beside what was shared. The team keeps it after a rating goes, so then the newest widget offers it. */
  static #offerRevocation() {
    if (SaysoFeedback.#isOfferQueued) return;
    SaysoFeedback.#isOfferQueued = true;
    queueMicrotask(() => {
      SaysoFeedback.#isOfferQueued = false;
      for (const [store, widgets] of Map.groupBy(SaysoFeedback.#active, (widget) => widget.#store)) {
        const standIn = widgets.some((widget) => widget.#showsSharing) ? null : widgets.at(-1);
        for (const widget of widgets) {
          const { buttons, revoke } = widget.#parts;
          const wasFocused = widget.#root.activeElement === revoke;
          revoke.hidden = !(store.mayRevoke && (widget.#showsSharing || widget === standIn));
          if (wasFocused && revoke.hidden) buttons[0].focus();
        }
      }
    });
  }

  /** The receipts of this widget's feedback since the latest revocation: the latest act's, or every remark's. */
  get #receipts() {
    const store = this.#store;
    if (!store?.status) return [];
    const since = store.status.revokedSeq ?? -1;
    if (this.#messageId === undefined) return store.receipts("remark").filter(({ seq }) => seq > since);
    const all = store.receipts(store.isShared(this.#messageId) ? "rating" : "withdrawal", this.#messageId);
    return all.filter(({ seq }) => seq > since && seq === all.at(-1).seq);
  }

  get #undelivered() {
    return this.#receipts.findLast(({ canResend }) => canResend);
  }

  #state() {
    if (this.#messageId !== undefined) return this.#item && this.#store.stateOf(this.#messageId);
    const receipt = this.#receipts.at(-1);
    const seq = this.#latest?.event?.seq;
    return seq > Math.max(receipt?.seq ?? -1, this.#store.status.revokedSeq ?? -1) ? "unknown" : receipt?.state;
  }

  #outcome() {
    const words = this.#words;
    const { action, revocation, item } = this.#latest ?? {};
    if (action === "revoke" && this.#store.status) return this.#revocationOutcome(revocation);
    if (action === "conflict" && item?.version === this.#item?.version) return words.conflict;
    const receipts = this.#receipts;
    const notice = receipts.find(({ kind, state }) => kind === "withdrawal" && words.notice[state]);
    const isEarlierUnsent = receipts.slice(0, -1).some(({ kind, canResend }) => kind === "remark" && canResend);
    const said = [
      action === "delete" && !this.#item && words.withdrawn,
      notice && words.notice[notice.state],
      isEarlierUnsent && words.earlierRemark,
    ];
    return words.sentences(said.filter(Boolean));
  }

  #revocationOutcome({ seq, destinations, sharedForks }) {
    const words = this.#words;
    const receipts = this.#store.receipts("revocation").filter((receipt) => receipt.seq === seq);
    const hosts = (state) => hostsOf(receipts.filter((each) => each.state === state).map((each) => each.destination));
    const said = ["sent", "waiting", "failed"].filter(hosts).map((state) => words.erasure[state](hosts(state)));
    if (!destinations.length) said.push(words.erasure.needless);
    if (sharedForks.length) said.push(words.forks(sharedForks.length));
    return words.sentences([words.revoked, ...said]);
  }

  async #resend() {
    const receipt = this.#undelivered;
    if (receipt.kind !== "withdrawal") return void new ResendDialog(this.#context, receipt);
    // A notice of withdrawal holds nothing to agree to.
    try {
      this.#changed("resend", { receipt: await this.#store.resend(receipt.seq, { throughSeq: -1 }) });
    } catch (error) {
      this.#failure = error;
      this.#context.failed(error);
      this.#render();
    }
  }

  async #press(event, rating) {
    if (this.#isBusy || event.detail > 1) return;
    const store = this.#store;
    // Only a thumb that was seen pressed withdraws.
    const pressed = rating && this.#item?.rating === rating ? this.#item : null;
    this.#isBusy = true;
    this.#failure = null;
    try {
      if (pressed) {
        await store.withdraw(pressed);
        this.#changed("delete", { item: null });
      } else if ((await store.load()) && store === this.#store) {
        new FeedbackDialog(this.#context, rating);
      }
    } catch (error) {
      if (error.code === "version-conflict") return this.#changed("conflict", { item: error.current });
      this.#failure = Object.assign(error, { item: pressed });
      this.#context.failed(error);
    } finally {
      this.#isBusy = false;
      this.#render();
    }
  }

  #changed(action, detail) {
    this.#latest = { action, ...detail };
    this.#failure = null;
    this.#render();
    // The link that opened the confirmation is gone, so closing it gave the focus to nothing.
    if (action === "revoke" || action === "resend") this.#parts.buttons[0].focus();
    this.#emit("sayso-change", structuredClone(this.#latest));
  }

  #emit(type, detail) {
    const where = { sessionId: this.getAttribute("session"), messageId: this.#messageId ?? null };
    this.dispatchEvent(new CustomEvent(type, { bubbles: true, composed: true, detail: { ...where, ...detail } }));
  }
}

if (!customElements.get("sayso-feedback")) customElements.define("sayso-feedback", SaysoFeedback);
