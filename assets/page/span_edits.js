// The edits of the `spans` task. Each reads the spans, changes them and saves them in one step.

const marking = {
  output: newCursor("output", { text: "" }, []),
  input: newCursor("input", { text: "" }, []),
  isInInput: false,
  /** @type {Stretch | undefined} */
  chosen: undefined,
  resizesByLetter: false,
};

/** @param {MarkedSpan[]} spans */
function inReadingOrder(spans) {
  return [...spans].sort((a, b) => a.start - b.start || a.end - b.end);
}

function ownSpans() {
  return inReadingOrder(view.slot.mine?.spans ?? []);
}

/** The one under the cursor: the chosen one if it is there, else the shortest. */
function spanInHand() {
  const under = ownSpans().filter((span) => overlaps(stretchOf(span), marking.output.at));
  return (
    under.find((span) => isSameStretch(stretchOf(span), marking.chosen)) ??
    under.sort((a, b) => a.end - a.start - (b.end - b.start)).shift()
  );
}

function requireSpan() {
  const span = spanInHand();
  if (!span) throw new Refusal("The output’s cursor is on no span: 1 or 2 marks one, and t goes to one");
  return span;
}

/** @param {Stretch} span */
function chooseSpan(span) {
  const { output, input } = marking;
  marking.chosen = span;
  marking.isInInput = false;
  output.anchor = input.anchor = undefined;
  if (!overlaps(output.at, span)) goToWord(output, span[0]);
  // A span may hold no word at all.
  if (!overlaps(output.at, span)) output.at = span;
}

/**
 * @param {MarkedSpan | undefined} old
 * @param {MarkedSpan} [fresh]
 */
function replaceSpan(old, fresh) {
  saveDraft(inReadingOrder([...ownSpans().filter((span) => span !== old), ...(fresh ? [fresh] : [])]));
}

/** @param {Stretch} range */
function spanExactlyAt(range) {
  return ownSpans().find((span) => isSameStretch(stretchOf(span), range));
}

/** @param {string} label */
function labelSpan(label) {
  const { output } = marking;
  const inHand = output.anchor ? undefined : spanInHand();
  const [start, end] = inHand ? stretchOf(inHand) : trimmed(output.text, selectionOf(output));
  if (inHand?.label === label) return;
  if (start === end) throw new Refusal("There is no text here to mark");
  const old = spanExactlyAt([start, end]);
  replaceSpan(old, { ...old, start, end, label });
  chooseSpan([start, end]);
  speak(element("span", {}, `${label}: `, drawQuote(output.text, [start, end])));
}

/**
 * @param {0 | 1} edge The start or the end.
 * @param {boolean} isForward
 */
function resizeSpan(edge, isForward) {
  const { text, words } = marking.output;
  const span = requireSpan();
  const range = stretchOf(span);
  const steps = marking.resizesByLetter
    ? segmentsOf(text, "clusters").filter((one) => sliceOf(text, one).trim())
    : words;
  const edges = steps.map((step) => step[edge]);
  range[edge] =
    (isForward ? edges.find((at) => at > range[edge]) : edges.filter((at) => at < range[edge]).pop()) ?? -1;
  if (range[edge] < 0 || range[0] >= range[1] || spanExactlyAt(range))
    throw new Refusal(
      `That end can go no further${marking.resizesByLetter ? "" : " by words; = changes to letters"}`,
    );
  replaceSpan(span, { ...span, start: range[0], end: range[1] });
  chooseSpan(range);
}

function askSpanNote() {
  const span = requireSpan();
  askText({ title: "Note on the span", text: span.note, hint: "An empty note removes it." }, (note) => {
    if (note !== (span.note ?? "")) replaceSpan(span, { ...span, note: note || undefined });
  });
}

/**
 * @param {MarkedSpan} span
 * @param {Stretch} place
 */
function linksBeside(span, place) {
  return (span.evidence ?? []).filter((link) => !overlaps(stretchOf(link), place));
}

function linkSelection() {
  const span = requireSpan();
  const [start, end] = trimmed(marking.input.text, selectionOf(marking.input));
  if (start === end) throw new Refusal("There is no text here to link");
  replaceSpan(span, { ...span, evidence: [...linksBeside(span, [start, end]), { start, end }] });
  chooseSpan(stretchOf(span));
  notify(element("span", {}, "Linked to ", drawQuote(marking.input.text, [start, end])));
}

/** In the input, the link under the cursor; else the latest. */
function unlinkSpan() {
  const span = requireSpan();
  const links = span.evidence ?? [];
  const kept = marking.isInInput ? linksBeside(span, selectionOf(marking.input)) : links.slice(0, -1);
  if (kept.length === links.length)
    throw new Refusal(`The span has no link${links.length ? " under the cursor" : ""}`);
  replaceSpan(span, { ...span, evidence: kept.length ? kept : undefined });
}

function finishSpans() {
  if (marking.output.anchor) throw new Refusal("Label the selection with 1 or 2, or drop it with Esc");
  if (ownSpans().length === 0 && !isAnswered(view.slot))
    throw new Refusal("Nothing is marked: 0 says that the output is clean, and s skips it");
  saveAnswer({ spans: ownSpans() });
  moveOn();
}

function declareClean() {
  if (ownSpans().length)
    throw new Refusal("An output with spans is not clean: Enter finishes it, and x deletes a span");
  saveAnswer({ spans: [] });
  moveOn();
}
