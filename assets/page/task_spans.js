// The `spans` task: mark what the input does not support, and link each span to its evidence.

const MOST_SPANS_QUOTED = 3;
const NO_SCORER = "A page has no scorer to offer places or suggestions: select the evidence in the input";

function focusedCursor() {
  return marking.isInInput ? marking.input : marking.output;
}

function switchMarkingPane() {
  marking.input.anchor = undefined;
  marking.isInInput = !marking.isInInput && view.slot.turn.source !== undefined;
  speak(marking.isInInput ? "Input" : "Output");
}

/** @param {number} direction */
function stepSpan(direction) {
  const spans = ownSpans();
  if (spans.length === 0) throw new Refusal("Nothing is marked yet");
  const inHand = spanInHand();
  const before = spans.filter((span) => span.start < marking.output.at[0]).length;
  const next = inHand ? spans.indexOf(inHand) + direction : before - Number(direction < 0);
  chooseSpan(stretchOf(spans[(next + spans.length) % spans.length]));
}

function toggleGrain() {
  marking.resizesByLetter = !marking.resizesByLetter;
  notify(`[ ] { } now move an end by a ${marking.resizesByLetter ? "letter" : "word"}`);
}

/**
 * @param {MarkedSpan[]} spans
 * @returns {TextMark[]}
 */
function spanMarks(spans) {
  return spans.map((span) => ({
    range: stretchOf(span),
    kind: span.label === "conflict" ? "conflict" : "baseless",
  }));
}

function drawSpansItem() {
  const links = (spanInHand()?.evidence ?? []).map((link) => ({ range: stretchOf(link), kind: "evidence" }));
  return drawOutputAndInput(
    view.slot.turn,
    [...spanMarks(ownSpans()), ...cursorMarks(marking.output, !marking.isInInput)],
    [...links, ...cursorMarks(marking.input, marking.isInInput)],
  );
}

/** @param {MarkedSpan} span */
function drawSpanChip(span) {
  return element(
    "button.quote",
    { type: "button", onclick: () => chooseSpan(stretchOf(span)), "aria-current": span === spanInHand() },
    element("b", { class: spanMarks([span])[0].kind }, span.label ?? "no label"),
    drawQuote(marking.output.text, stretchOf(span)),
    (span.evidence ?? []).map((link) => [" → ", drawQuote(marking.input.text, stretchOf(link))]),
    span.note && element("bdi.inline.quiet", {}, `(${span.note})`),
  );
}

function drawSpansChoices() {
  const spans = ownSpans();
  const inHand = marking.output.anchor ? undefined : spanInHand();
  const canLink = inHand && view.slot.turn.source !== undefined;
  const hint = marking.output.anchor
    ? "Now say what is wrong with the selection."
    : canLink
      ? "Drag over the input to link this span to its evidence, or mark the next one."
      : "Drag over the words of the output that the input does not support, or click one.";
  /** @type {(label: string, key: string, gloss: string) => HTMLElement} */
  const choice = (label, key, gloss) =>
    button(capitalised(label), key, () => labelSpan(label), {
      kind: `choice for-${label}`,
      gloss,
      isOn: inHand?.label === label,
    });
  const tools = inHand && [
    marking.isInInput && button("Link", "Enter", linkSelection, { kind: "plain" }),
    inHand.evidence && button("Unlink", marking.isInInput ? "x" : "X", unlinkSpan, { kind: "plain" }),
    button("Span note", "a", askSpanNote, { kind: "plain" }),
    button("Delete span", marking.isInInput ? "" : "x", () => replaceSpan(inHand), { kind: "plain" }),
  ];
  return [
    element("p.ask.quiet", {}, hint),
    element("div.row.quotes", { role: "group", "aria-label": "Your spans" }, spans.map(drawSpanChip), tools),
    element(
      "div.row",
      {},
      choice("conflict", "1", "the input says otherwise"),
      choice("baseless", "2", "the input does not say"),
      spans.length
        ? button("Done", marking.isInInput ? "" : "Enter", finishSpans, {
            kind: "choice primary",
            gloss: counted(spans.length, "span"),
          })
        : button("Clean", "0", declareClean, {
            kind: "choice",
            gloss: "nothing to mark",
            isOn: isAnswered(view.slot),
          }),
    ),
  ];
}

function paneActions() {
  if (marking.isInInput)
    return [
      action("Enter", "Link the selection or the word to the span", linkSelection),
      action("x Delete Backspace", "Remove the link under the cursor", unlinkSpan),
      action("Tab Esc", "Go back to the output", switchMarkingPane),
    ];
  return [
    action("Enter", "Finish the item with these spans, and move on", finishSpans),
    action("Tab", "Go to the input, to select evidence", switchMarkingPane),
    action("x Delete Backspace", "Delete the span", () => replaceSpan(requireSpan())),
    action("X _", "Remove the span’s latest link", unlinkSpan),
    action("[", "Grow the span at its start", () => resizeSpan(0, false)),
    action("]", "Grow the span at its end", () => resizeSpan(1, true)),
    action("{", "Shrink the span at its start", () => resizeSpan(0, true)),
    action("}", "Shrink the span at its end", () => resizeSpan(1, false)),
    action("=", "Resize by letters, or by words again", toggleGrain),
  ];
}

/**
 * The offsets that are marked, and which of them as a conflict.
 * @param {Verdict} verdict
 */
function coverageOf({ spans = [] }) {
  const counting = spans.filter((span) => span.label !== "citation");
  return pointsOf(marking.output.text)
    .map((_, at) => counting.filter((span) => span.start <= at && at < span.end))
    .map((over) => Number(over.length > 0) + Number(over.some((span) => span.label === "conflict")))
    .join("");
}

/**
 * Whether each span of one meets a span of the other that has its label, as in task_practice.c.
 * @param {Verdict} one
 * @param {Verdict} other
 */
function meetsAll({ spans = [] }, other) {
  return spans.every(
    (span) =>
      span.label === "citation" ||
      other.spans?.some(
        (near) =>
          near.label !== "citation" &&
          (near.label === "conflict") === (span.label === "conflict") &&
          overlaps(stretchOf(near), stretchOf(span)),
      ),
  );
}

/** @type {TaskScreen} */
const spansScreen = {
  invitation: "Read each output beside its input, and mark the words that the input does not support.",
  enter(isNewTurn) {
    const { turn } = view.slot;
    marking.isInInput = false;
    marking.output.anchor = marking.input.anchor = undefined;
    if (!isNewTurn) return;
    marking.output = newCursor("output", pack.texts[turn.text]);
    marking.input = newCursor("input", turn.source === undefined ? { text: "" } : pack.texts[turn.source]);
    marking.chosen = undefined;
    const last = ownSpans().pop();
    if (last) chooseSpan(stretchOf(last));
  },
  actions: () => [
    action("1 c", "Mark as a conflict: the input says otherwise", () => labelSpan("conflict")),
    action("2 b", "Mark as baseless: the input does not say", () => labelSpan("baseless")),
    action("0", "Say that the output has no spans, and move on", declareClean),
    ...(focusedCursor().anchor
      ? [action("Esc", "Drop the selection", () => toggleSelection(focusedCursor()))]
      : []),
    ...paneActions(),
    action("V $", "Select the sentence; again, the next one too", () => selectSentence(focusedCursor())),
    action("a F6", "Write a note on the span", askSpanNote),
    action("t )", "Go to the next span", () => stepSpan(1)),
    action("T (", "Go to the previous span", () => stepSpan(-1)),
    ...cursorActions(focusedCursor()),
    action("3 4 5 S", NO_SCORER, () => notify(NO_SCORER, true)),
  ],
  draw: drawSpansItem,
  drawChoices: drawSpansChoices,
  describe: ({ spans = [] }) =>
    spans.length
      ? `${counted(spans.length, "span")}: ${[...new Set(spans.map((span) => span.label))].join(", ")}`
      : "no spans",
  agrees: (mine, solution) => coverageOf(mine) === coverageOf(solution),
  isClose: (mine, solution) => meetsAll(mine, solution) && meetsAll(solution, mine),
  quote: ({ spans = [] }) =>
    spans.length > 0 && spans.length <= MOST_SPANS_QUOTED
      ? spans.map((span, i) => [
          i > 0 && ", ",
          "“",
          drawQuote(marking.output.text, stretchOf(span)),
          `” (${span.label ?? "no label"})`,
        ])
      : undefined,
  drawSolution: (solution) =>
    element(
      "div.panes",
      {},
      pane("The right answer", drawText(marking.output.text, spanMarks(solution.spans ?? []))),
      pane("Your answer", drawText(marking.output.text, spanMarks(ownSpans()))),
      view.slot.turn.source !== undefined && pane("Input", drawText(marking.input.text)),
    ),
  cursorOf: (name) => (name === "input" ? marking.input : marking.output),
  pointed(name, hasDragged) {
    marking.isInInput = name === "input";
    if (marking.isInInput && hasDragged && spanInHand()) linkSelection();
  },
};
