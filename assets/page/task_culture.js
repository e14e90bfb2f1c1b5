// The `culture` task: whose culture does an entity or a context belong to?

const SENTIMENTS = ["positive", "neutral", "negative"];

const culture = { showsLatin: false, joinsDuplicates: false, example: 0 };

function isContext(slot = view.slot) {
  return slot.turn.kind === "context";
}

/** @param {Slot} slot */
function awaitsSentiment(slot) {
  return (
    slot.task.type === "culture" &&
    isContext(slot) &&
    isAnswered(slot) &&
    !slot.mine?.sentiment &&
    !slot.turn.isPractice
  );
}

function cultureLabels() {
  const name = capitalised(view.slot.turn.culture ?? "");
  return isContext()
    ? [
        { label: "grounded", gloss: `only ${name || "native"} entities fit` },
        { label: "neutral", gloss: "any entity fits" },
      ]
    : [
        { label: "native", gloss: name || "of this culture" },
        { label: "western", gloss: "Europe, North America" },
        { label: "irrelevant", gloss: "or another culture" },
      ];
}

function duplicateSlots() {
  const { slot } = view;
  if (slot.turn.spelling === undefined) return [];
  return slotsOf(slot.task).filter((other) => other !== slot && other.turn.spelling === slot.turn.spelling);
}

/**
 * Gives the value to the item, its duplicates or the selected rows.
 * @param {"label" | "sentiment"} field
 * @param {string} value
 */
function giveCulture(field, value) {
  if (field === "sentiment" && !isAnswered(view.slot))
    throw new Refusal("First say whether it is grounded (1) or neutral (2)");
  const selected = selectedSlots();
  if (selected.some((slot) => isContext(slot) !== isContext()))
    throw new Refusal("The selection holds both entities and contexts; select one kind");
  const slots =
    culture.joinsDuplicates && selected.length === 1 ? [...selected, ...duplicateSlots()] : selected;
  saveField(slots, field, value);
  if (field === "sentiment" || !isContext()) {
    const next = view.mode === "table" && !view.slot.unit.solution && rowAfter(selected[selected.length - 1]);
    table.anchor = undefined;
    if (next) goTo(next, "table");
    else moveOn();
  } else {
    speak(`${value}. Now the sentiment.`);
  }
  if (slots.length > 1) notify(`${counted(slots.length, "item")} are now ${value}`);
}

function toggleLatin() {
  culture.showsLatin = !culture.showsLatin;
}

function toggleDuplicates() {
  culture.joinsDuplicates = !culture.joinsDuplicates;
  notify(
    culture.joinsDuplicates
      ? "A label now goes to an item’s duplicates too"
      : "Duplicates are now labelled one by one",
  );
}

function nextExample() {
  culture.example++;
}

/**
 * The context with the filler in its mask.
 * @param {PageText} context
 * @param {string} filler
 * @param {string} kind
 */
function drawFilled({ text, lang }, filler, kind) {
  const [before, ...after] = text.split(MASK);
  const start = Array.from(before).length;
  /** @type {TextMark[]} */
  const marks = after.length ? [{ range: [start, start + Array.from(filler).length], kind: "filler" }] : [];
  return drawText({ text: after.length ? before + filler + after.join(MASK) : text, lang }, marks, { kind });
}

function drawExample() {
  const { turn, mine } = view.slot;
  const examples = turn.examples ?? [];
  if (examples.length === 0) return undefined;
  const number = culture.example % examples.length;
  const [native, english] = examples[number].map((text) => pack.texts[text]);
  const now = corrected(turn, mine);
  return element(
    "div.aside",
    {},
    element("h2", {}, "In a sentence"),
    drawFilled(native, now.correction, "example"),
    english.text &&
      english.text !== native.text &&
      drawFilled(english, now.english ?? now.correction, "quiet"),
    examples.length > 1 &&
      button(`Another (${number + 1} of ${examples.length})`, "Space", nextExample, { kind: "plain" }),
  );
}

function drawDuplicates() {
  const slots = duplicateSlots();
  if (slots.length === 0) return undefined;
  return element(
    "div.row",
    {},
    element("span.quiet", {}, `${counted(slots.length, "duplicate")}:`),
    slots
      .slice(0, 4)
      .map((slot) => element("span", {}, drawHeadline(slot), isDone(slot) && ` (${describeSlot(slot)})`)),
    button("Label together", "=", toggleDuplicates, { kind: "plain", isOn: culture.joinsDuplicates }),
  );
}

/** What is wrong with the mask, as far as the page can tell for a text that was typed here. */
function maskFault() {
  const { turn, mine } = view.slot;
  if (!isContext() || !mine?.correction) return pack.texts[turn.text].fault;
  return mine.correction.split(MASK).length === 2 ? undefined : `There must be exactly one ${MASK}`;
}

function drawCultureCard() {
  const { turn, mine } = view.slot;
  const text = pack.texts[turn.text];
  const [now, given] = [corrected(turn, mine), corrected(turn)];
  const subject = [
    turn.culture && `${capitalised(turn.culture)} culture`,
    turn.language && `in ${turn.language}`,
    now.type,
    mine?.added && "added by you",
  ];
  const changes = [
    ["Text", now.correction, given.correction],
    ["English", now.english, given.english],
    ["Type", now.type, given.type],
  ].filter(([, after, before]) => after !== before && !mine?.added);
  const headline = { text: now.correction, lang: text.lang };
  return element(
    "div.card",
    {},
    element("p.subject", {}, subject.filter(Boolean).join(" · ")),
    element(
      "div.headline",
      { "data-speak": true },
      isContext() ? drawFilled(headline, MASK, "sentence") : drawText(headline, [], { kind: "entity" }),
      culture.showsLatin && element("p.latin", { dir: "ltr" }, text.latin ?? "(no romanisation)"),
      now.english && drawText({ text: now.english, lang: "en" }, [], { kind: "english" }),
      maskFault() && element("p.warning", {}, `${maskFault()}: 3 fixes it`),
      changes.map(([name, , before]) =>
        element("p.quiet", {}, `${name} corrected from: `, element("bdi", {}, before ?? "none")),
      ),
    ),
    element(
      "div.row",
      { role: "group", "aria-label": "Corrections" },
      isContext() && button("Fix mask", "3", startMasking, { kind: "plain" }),
      button("Fix text", "7", askSpelling, { kind: "plain" }),
      button("Fix English", "8", askEnglish, { kind: "plain" }),
      button("Fix type", "9", askType, { kind: "plain" }),
      button("Latin letters", "0", toggleLatin, { kind: "plain", isOn: culture.showsLatin }),
      canAdd() && button("Add your own", "+", askAddition, { kind: "plain" }),
      mine?.added && button("Withdraw", "-", withdrawAddition, { kind: "plain" }),
    ),
    drawDuplicates(),
    drawExample(),
  );
}

function drawCultureChoices() {
  const mine = selectedSlots().length === 1 ? view.slot.mine : undefined;
  const labels = cultureLabels().map(({ label, gloss }, i) =>
    button(capitalised(label), String(i + 1), () => giveCulture("label", label), {
      kind: "choice",
      gloss,
      isOn: mine?.label === label,
    }),
  );
  const sentiments = SENTIMENTS.map((sentiment, i) =>
    button(capitalised(sentiment), String(i + 4), () => giveCulture("sentiment", sentiment), {
      kind: "choice",
      gloss: "sentiment",
      isOn: mine?.sentiment === sentiment,
      isOff: !isAnswered(view.slot),
    }),
  );
  return [
    element("div.row", { role: "group", "aria-label": "Label" }, labels),
    isContext() && element("div.row", { role: "group", "aria-label": "Sentiment" }, sentiments),
  ];
}

/** These work in the table too. */
function labellingActions() {
  return [
    ...cultureLabels().map(({ label }, i) =>
      action(String(i + 1), capitalised(label), () => giveCulture("label", label)),
    ),
    ...(isContext() ? SENTIMENTS : []).map((one, i) =>
      action(String(i + 4), `${capitalised(one)} sentiment`, () => giveCulture("sentiment", one)),
    ),
    ...(isContext() ? [action("3 x", "Place or repair the mask", startMasking)] : []),
    action("7 e", "Correct the spelling", askSpelling),
    action("8 E", "Correct the English translation", askEnglish),
    action("9 t", "Correct the type", askType),
    action("0 r", "Show or hide the romanisation", toggleLatin),
    action("= d", "Label duplicates together, or one by one", toggleDuplicates),
  ];
}

function cultureActions() {
  const roaming = [
    action("Tab", "Show many rows at once", () => goTo(view.slot, "table")),
    action("v Insert", "Start a run of rows in the table", toggleRun),
    motion("Shift-Down", "Select down to the next row", () => extendRun(1)),
    motion("Shift-Up", "Select up to the previous row", () => extendRun(-1)),
  ];
  return [
    ...labellingActions(),
    action("Space c", "Show the entity in another sentence", nextExample),
    motion("Down j", "Go to the next item", () => stepSlot(1)),
    motion("Up k", "Go to the previous item", () => stepSlot(-1)),
    ...(view.slot.turn.isPractice ? [] : roaming),
  ];
}

/** @type {TaskScreen} */
const cultureScreen = {
  invitation: "Say whose culture each name, thing or sentence belongs to. Go by what you know as a speaker.",
  enter: stopMasking,
  actions: () => (maskCursor ? maskingActions(maskCursor) : cultureActions()),
  draw: () => (maskCursor ? drawMasking(maskCursor) : drawCultureCard()),
  drawChoices: () => (maskCursor ? drawMaskingChoices() : drawCultureChoices()),
  describe: ({ label = "", sentiment }) =>
    (label === "western" ? "Western" : label) + (sentiment ? `, ${sentiment} sentiment` : ""),
  // Saying nothing contradicts no one: a reference has no corrections, and may have no sentiment.
  agrees: (mine, solution) =>
    /** @type {const} */ (["label", "sentiment", "correction", "english", "type"]).every(
      (field) => !mine[field] || !solution[field] || mine[field] === solution[field],
    ),
  cursorOf: () => maskCursor,
};
