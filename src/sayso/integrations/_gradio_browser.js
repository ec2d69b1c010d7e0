// The browser's half of ChatFeedback, so that a stream does not post the chat with each token.
// `history` is the chatbot's value, and `view` the server's latest reply.
() => {
  const STORAGE_KEY = "sayso-chats";
  const MAX_CHATS = 200;
  const update = (properties) => ({ __type__: "update", ...properties });
  const lastQuestion = (history) => history.findLastIndex((message) => message.role === "user");

  let reports = 0;
  let emptied = 0;
  let shown = [];
  let interrupted = null; // the chat up to its last question, if it went before its answer ended
  let isClearing = false;
  let changes = 0;
  let counted = {};

  function follow(history, view) {
    const asked = lastQuestion(shown) + 1;
    if (asked && lastQuestion(history) < 0) {
      emptied++;
      if (!view?.isWhole) interrupted = shown.slice(0, asked);
    } else if (lastQuestion(history) < 0 ? view?.isWhole && view.emptied === emptied : !isBack(history)) {
      interrupted = null;
      isClearing = false;
    }
    shown = history;
  }

  function isBack(history) {
    if (!interrupted || history.length <= interrupted.length) return false;
    return JSON.stringify(history.slice(0, interrupted.length)) === JSON.stringify(interrupted);
  }

  // Storage can be switched off, or full. Then a reopened chat is only not recognised.
  function readChats() {
    try {
      return JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? {};
    } catch {
      return {};
    }
  }

  return {
    /** How many changes the server must hear of. A last message that grows counts only once. */
    countChanges(history, view) {
      follow(history, view);
      const earlier = JSON.stringify([emptied, history.length, history.slice(0, -1)]);
      const last = JSON.stringify(history.at(-1));
      const isNews = last !== counted.last && view?.isWhole && counted.view !== view.number;
      if (earlier !== counted.earlier || isNews) {
        changes++;
        counted.view = view?.number;
      }
      counted = { ...counted, earlier, last };
      return changes;
    },

    /** The inputs of a call to the server, with a report in the place of the view. */
    report(history, view, ...others) {
      follow(history, view);
      const seen = { view: view?.number ?? 0, offer: view?.offer ?? null };
      return [history, { number: ++reports, emptied, chats: readChats(), ...seen }, ...others];
    },

    /** Tokens that were on their way when Clear was pressed would each bring the chat back. */
    keepClear(history, view) {
      follow(history, view);
      isClearing = interrupted !== null;
      return update(isBack(history) ? { value: [] } : {});
    },

    /**
     * Gradio forgets a thumb when the chat moves on, and `feedback_value` goes by position. So each
     * thumb is pressed again, unless another answer has taken that position.
     */
    draw(history, view) {
      if (isClearing && isBack(history)) return update({ value: [] });
      const text = (at) => history[at]?.content.flatMap((part) => part.text ?? []).join("");
      const isThere = (mark) => mark && (mark.isGrowing || text(mark.index) === mark.text);
      return update({ feedback_value: (view?.thumbs ?? []).map((mark) => (isThere(mark) ? mark.thumb : null)) });
    },

    /** Gradio draws a click at once, and redraws only what changes. This undoes a refused one. */
    liftThumbs: (history) => update({ feedback_value: history.map(() => "lifted") }),

    rememberChat(_history, view) {
      const chats = readChats();
      if (!view?.mark || chats[view.token] === view.mark) return;
      delete chats[view.token];
      const latest = [...Object.entries(chats), [view.token, view.mark]].slice(-MAX_CHATS);
      try {
        localStorage.setItem(STORAGE_KEY, JSON.stringify(Object.fromEntries(latest)));
      } catch {}
    },
  };
}
