// What a dialog offers and says, and so what the person agrees to when they submit it.
const LEVELS = ["none", "feedback", "turn", "session"];
const LEFT_OUT = {
  revoked: "revoked", cleared: "cleared", "taken-back": "takenBack", unanswered: "takenBack", retold: "retold",
  "not-kept": "notKept", omitted: "omitted",
};

class Terms {
  throughSeq; // fixed by the server's first answer. Nothing after it is shown or sent.
  destination;
  isTooLate = false; // some of what is taken out may have left already
  isUnseen = false; // the conversation changed under these terms, and no preview has shown it since
  #context;
  #onChange;
  #choices; // the status's levels at first, then the server's, with what each would send
  #access;
  #resend; // the seq of the receipt, where feedback is sent again
  #asking = null;

  constructor(context, onChange, resend) {
    const { access } = context.store.status;
    const lowest = context.messageId === undefined && access.maxShare !== "none" ? 1 : 0;
    this.#context = context;
    this.#onChange = onChange;
    this.#resend = resend;
    this.destination = access.destination;
    this.#access = access;
    this.#choices = LEVELS.slice(lowest, LEVELS.indexOf(access.maxShare) + 1).map((share) => ({ share, leftOut: [] }));
  }

  get levels() {
    return this.#choices.map(({ share }) => share);
  }

  /** The widest level on offer that is no wider than `wanted`, or else the narrowest. */
  fit(wanted) {
    return this.levels.findLast((level) => LEVELS.indexOf(level) <= LEVELS.indexOf(wanted)) ?? this.levels[0];
  }

  /** Resolves once the terms are the server's own. Asks again after a failure. */
  settled() {
    if (this.#asking) return this.#asking;
    // The narrowest level reads no records.
    const asking = this.preview("none").then(
      ({ throughSeq, destination, choices, tooLate }) => {
        if (asking !== this.#asking) return this.settled();
        this.throughSeq = throughSeq;
        this.destination = destination;
        this.#choices = choices;
        this.isTooLate = tooLate;
        this.#onChange();
      },
      (error) => {
        if (asking !== this.#asking) return this.settled();
        this.#asking = null;
        throw error;
      },
    );
    return (this.#asking = asking);
  }

  renew() {
    this.#asking = null;
    return this.settled();
  }

  /** The app's conversation is no longer the one of `throughSeq`, so take it as it is now. */
  restart() {
    this.throughSeq = undefined;
    this.isUnseen = true;
    return this.renew();
  }

  /** What is sent again is bound to what was agreed then, so its terms cannot start anew. */
  isOvertaken(error) {
    return error.code === "history-changed" && this.#resend === undefined;
  }

  preview(share, after) {
    const { store, messageId } = this.#context;
    return store.preview({ messageId, share, throughSeq: this.throughSeq, resend: this.#resend, after });
  }

  /** Ask again if the store has heard of another policy. */
  follow() {
    const [before, { access }] = [this.#access, this.#context.store.status];
    this.#access = access;
    if (access.maxShare !== before.maxShare || access.destination !== before.destination) this.renew().catch(() => {});
  }

  /** The fields that hold a request to these terms. */
  get bounds() {
    return { throughSeq: this.throughSeq, destination: this.destination ?? "" };
  }

  /** What goes at a level that shares something, to which host, and what stays home. */
  sentence(share) {
    const { words, messageId } = this.#context;
    if (!this.destination) return words.goes.off();
    const { sharesHidden, sharesTakenBack, sharesSpans, leftOut } = this.#choices.find((choice) => choice.share === share);
    const kind = share === "turn" && messageId === undefined ? "latestTurn" : share;
    const gaps = Object.entries(LEFT_OUT).filter(([reason]) => leftOut.includes(reason));
    const except = [...new Set(gaps.map(([, name]) => words.except[name]))];
    const said = [
      words.goes[kind](hostOf(this.destination), except.length ? words.exceptThese(except) : ""),
      sharesHidden && words.hiddenGoes,
      sharesSpans && words.spansGo,
      sharesSpans && (sharesTakenBack || leftOut.includes("taken-back")) && words.maySeemEdited,
      sharesTakenBack && words.takenBackGoes,
    ];
    return words.sentences(said.filter(Boolean));
  }
}

/** Who is told when this rating becomes private: whoever may have it, even with sharing now off. */
function retractionHosts({ store, messageId }, destination) {
  if (!store.isShared(messageId)) return "";
  return hostsOf([...store.receipts("rating", messageId).map((receipt) => receipt.destination), destination]);
}
