// One store for each session and rater, shared by all their widgets. It alone talks to the API.
const SCRIPT_FOLDER = new URL(".", document.currentScript?.src || location.href).href.replace(/\/$/, "");
const TIMEOUT_MS = 30_000;
const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 30_000;

/** `api` may be where Sayso is mounted or the `/api` below that. Default: beside this script. */
function apiBase(api) {
  const url = api ? new URL(api, document.baseURI).href.replace(/\/+$/, "") : SCRIPT_FOLDER;
  return url.endsWith("/api") && url !== SCRIPT_FOLDER ? url : `${url}/api`;
}

const hostOf = (destination) => /^[^/]*:\/\/([^/?#]*)/.exec(destination)?.[1] ?? destination;
const hostsOf = (destinations) => [...new Set(destinations.filter(Boolean).map(hostOf))].join(", ");

// A token is "claims.expiry.signature", so a renewed one begins as the old one did.
const claimsOf = (token) => token.split(".")[0];
const expiryOf = (token) => Number(token.split(".")[1]);

/** Whether the server may have done what was asked, though no answer of its own came back. */
const isUnanswered = (error) => error.code === "network" || error.code === "other";

class Store {
  static #all = new Map();

  static {
    const refreshAll = () => {
      if (!document.hidden) for (const store of Store.#all.values()) store.refresh();
    };
    document.addEventListener("visibilitychange", refreshAll);
    // A window beside another is always visible.
    for (const type of ["focus", "online"]) window.addEventListener(type, refreshAll);
  }

  #items = new Map(); // by Sayso's id for the message
  #ownIds = new Map(); // from the app's own id to Sayso's, for the messages that have feedback
  status = null; // null until loaded
  loadError = null;
  takeOut = new TakeOut();
  #listeners = new Set();
  #key;
  #url;
  #token = "";
  #loading = null;
  #rechecking = null;
  #timer = 0;
  #asked = 0; // readings of the status, counted as they begin
  #outdated = 0; // the readings up to this one began before what is known now
  #unread = new Set(); // ids of the messages whose rating has changed since the status was read
  #isBehind = false; // something has changed, or may have, since then

  /** The store for these attributes, which calls `listener` after each change until `leave`. */
  static join(api, session, token, listener) {
    const url = `${apiBase(api)}/sessions/${encodeURIComponent(session)}`;
    const key = `${url} ${claimsOf(token)}`;
    const store = Store.#all.get(key) ?? new Store(key, url);
    Store.#all.set(key, store);
    const isRenewal = expiryOf(token) > expiryOf(store.#token);
    if (!(expiryOf(token) < expiryOf(store.#token))) store.#token = token;
    store.#listeners.add(listener);
    if (isRenewal && store.loadError) store.refresh();
    else store.load();
    return store;
  }

  constructor(key, url) {
    this.#key = key;
    this.#url = url;
  }

  leave(listener) {
    this.#listeners.delete(listener);
    // Not at once: a framework that renders again removes its widgets and puts them straight back.
    setTimeout(() => {
      if (!this.#listeners.size && Store.#all.get(this.#key) === this) Store.#all.delete(this.#key);
    });
  }

  /** Resolves to whether the ratings and the status are there. Tries again after a failure. */
  async load() {
    if (!this.status) await (this.#loading ??= this.refresh().finally(() => (this.#loading = null)));
    return Boolean(this.status);
  }

  /** An answer has come into view. If its id was rated, that may have been for an earlier answer. */
  recheck(messageId) {
    if (this.#ownIds.has(messageId)) this.#rechecking ??= this.refresh().finally(() => (this.#rechecking = null));
  }

  /** Read the ratings and the status, and go on reading while something waits. Never rejects. */
  refresh() {
    return this.#read(FIRST_POLL_MS, true);
  }

  /** With `fresh`, the server asks the app which answers its ids mean. Polls spare the app that. */
  async #read(delay = FIRST_POLL_MS, fresh = false) {
    clearTimeout(this.#timer);
    const asked = ++this.#asked;
    let isRefused = false;
    try {
      // In this order, so that a rating is never shown with the state of an older version.
      const { items } = await this.#call("GET", "feedback");
      const status = await this.#call("GET", "sharing", { query: fresh && items.length ? { fresh } : {} });
      if (asked <= this.#outdated) return;
      this.#outdated = asked;
      this.#take(items, status);
    } catch (error) {
      if (asked <= this.#outdated) return;
      isRefused = error.status < 500;
      // What is shown stays through an outage, but not without a word once access has ended.
      if (!this.status || isRefused) this.loadError = error;
    }
    this.#tell();
    clearTimeout(this.#timer);
    if (this.status && this.#expectsNews && !isRefused && this.#listeners.size) {
      this.#timer = setTimeout(() => this.#read(Math.min(delay * 1.5, SLOWEST_POLL_MS)), delay);
    }
  }

  get mayRevoke() {
    const isRefused = this.receipts("revocation").some(({ canResend }) => canResend);
    return Boolean(this.status?.access.canRevoke && (this.status.revocable || isRefused));
  }

  /** Here and below, a message's id is Sayso's or the app's own. */
  item(messageId) {
    return this.#items.get(this.#idOf(messageId));
  }

  /** "unknown" from a change until the server has said what became of it. */
  stateOf(messageId) {
    if (this.item(messageId)?.share === "none") return "private";
    return this.receipts("rating", messageId).at(-1)?.state ?? "unknown";
  }

  /** Oldest first. Ratings and withdrawals are those of one message. */
  receipts(kind, messageId) {
    const id = this.#idOf(messageId);
    if (this.#unread.has(id)) return [];
    return (this.status?.receipts ?? []).filter((each) => each.kind === kind && each.messageId === id);
  }

  /** Whether making this rating private would tell its recipients to withdraw it. */
  isShared(messageId) {
    return (this.item(messageId)?.share ?? "none") !== "none";
  }

  /** Hidden words must not stand in a URL. */
  preview(query) {
    if (this.takeOut.isEmpty) return this.#call("GET", "preview", { query });
    return this.#call("POST", "preview", { body: { ...query, ...this.takeOut.fields } });
  }

  put(messageId, body) {
    return this.#changeItem(messageId, "PUT", { body });
  }

  withdraw({ messageId, version }) {
    return this.#changeItem(messageId, "DELETE", { query: { ifVersion: version } });
  }

  remark(body) {
    return this.#change("POST", "remarks", { body });
  }

  resend(seq, body) {
    return this.#change("POST", `receipts/${seq}/resend`, { body }, (receipt) => {
      this.status.receipts = this.status.receipts.map((each) => (each.seq === seq ? receipt : each));
    });
  }

  async revoke() {
    const revocation = await this.#change("POST", "revoke", {}, ({ seq }) => {
      Object.assign(this.status, { revocable: false, revokedSeq: seq });
      for (const messageId of this.#items.keys()) this.#unread.add(messageId);
    });
    await this.#read(); // every rating has a new version now
    return revocation;
  }

  async #changeItem(messageId, method, request) {
    const keep = (item) => {
      if (item && item.messageId !== messageId) this.#ownIds.set(messageId, item.messageId);
      const id = this.#idOf(messageId);
      if (item) this.#items.set(id, item);
      else this.#items.delete(id);
      this.#unread.add(id);
    };
    const path = `feedback/${encodeURIComponent(messageId)}`;
    try {
      return await this.#change(method, path, request, (answer) => keep(answer.absent ? null : answer));
    } catch (error) {
      if (error.code === "version-conflict") keep(error.current);
      throw error;
    }
  }

  /** Whatever comes of it, the status is read again: a reply can be lost after the change was made. */
  async #change(method, path, request, keep = () => {}) {
    try {
      const answer = await this.#call(method, path, request);
      keep(answer);
      this.takeOut.forget(request.body ?? {});
      return answer;
    } finally {
      this.#outdated = this.#asked;
      this.#isBehind = true;
      this.#read();
      this.#tell();
    }
  }

  #idOf(messageId) {
    return this.#ownIds.get(messageId) ?? messageId;
  }

  #take(items, status) {
    const isOwn = ({ rater }) => rater === status.access.rater;
    this.#ownIds = new Map(Object.entries(status.ownIds ?? {}));
    this.#items = new Map(items.filter(isOwn).map((item) => [item.messageId, item]));
    this.status = { receipts: [], ...status };
    this.#unread.clear();
    this.#isBehind = false;
    this.loadError = null;
  }

  get #expectsNews() {
    return this.#isBehind || this.status.receipts.some(({ state }) => state === "waiting");
  }

  #tell() {
    for (const listener of [...this.#listeners]) listener();
  }

  /** Rejects with an error that has the problem document's fields, or the code "network". */
  async #call(method, path, { query = {}, body } = {}) {
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)).toString();
    const response = await fetch(`${this.#url}/${path}${search && "?"}${search}`, {
      method,
      headers: { Authorization: `Bearer ${this.#token}`, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok && answer) return answer;
    throw Object.assign(new Error("Sayso's API refused or failed."), { code: response ? "other" : "network" }, answer);
  }
}
