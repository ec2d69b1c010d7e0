// The spans in a preview: one line each, which opens to all that the span holds.
const isPlainObject = (value) => value?.constructor === Object;

/** A redaction rule may have given a span any shape, and then it is shown as it is. */
function isSpan({ type, data, withheld }) {
  return type === "otel/span" && !withheld && isPlainObject(data) && typeof data.name === "string";
}

function durationOf({ locale }, { startNanos, endNanos }) {
  const milliseconds = (endNanos - startNanos) / 1e6;
  if (!(milliseconds >= 0)) return "";
  const [amount, unit] = milliseconds < 1000 ? [milliseconds, "millisecond"] : [milliseconds / 1000, "second"];
  return amount.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: amount < 100 ? 1 : 0 });
}

/** `show` draws a value. `opened` has the seqs of the open lines, and outlasts a redraw. */
function spanLine(words, { seq, data, sent }, show, opened) {
  const tags = [
    data.status?.code === "error" && words.span.failed,
    PLACEHOLDER.test(JSON.stringify(data)) && words.span.redacted,
    sent && words.alreadySent,
  ];
  const summary = make(
    "summary",
    {},
    make("bdi", { class: "said" }, marked(data.name || words.span.unnamed)),
    tags.filter(Boolean).flatMap((tag) => [" ", make("span", { class: "tag" }, tag)]),
    " ",
    make("span", { class: "hint" }, durationOf(words, data)),
  );
  const ontoggle = () => {
    if (!line.open) return opened.delete(seq);
    opened.add(seq);
    if (line.children.length === 1) line.append(make("div", { class: "source" }, spanContent(words, data, show)));
  };
  const line = make("details", { class: "span", open: opened.has(seq), ontoggle }, summary);
  if (line.open) ontoggle();
  return line;
}

function spanContent(words, { name, ...data }, show) {
  const titled = (title, values) => (values.length ? [make("p", { class: "title" }, title), ...values.map(show)] : []);
  const take = (key, isFit) => {
    const value = data[key];
    return isFit(value) && delete data[key] ? value : null;
  };
  const pairs = (object) =>
    Object.entries(object ?? {}).map(([key, value]) => words.fact(key, [typeof value === "string" ? value : JSON.stringify(value)]));
  const attributes = pairs(take("attributes", isPlainObject));
  const events = take("events", Array.isArray) ?? [];
  const keptHome = take("keptHome", Array.isArray) ?? [];
  return [
    ...titled(words.span.attributes, attributes),
    ...titled(words.span.events, events),
    ...titled(words.span.keptHome, keptHome),
    ...titled(words.span.rest, pairs(data)),
  ];
}

/** Spans stay home with any message of their exchange. The server's next preview has the last word. */
function dropSpansAround(line) {
  const lines = [...line.parentNode.children];
  const isQuestion = (each) => each.classList.contains("question");
  const first = lines.findLastIndex((each, index) => index <= lines.indexOf(line) && isQuestion(each));
  for (const each of lines.slice(first + 1)) {
    if (isQuestion(each)) break;
    if (each.classList.contains("trace")) each.remove();
  }
}
