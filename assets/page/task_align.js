// The `align` task: give a word's type if no reference does, then grade a scorer's prediction and places.

const ALIGN_GRADES = [
  "The prediction is wrong",
  "All places are irrelevant",
  "A relevant sentence",
  "The exact evidence",
];
const WORD_TYPES = [
  { type: "faithful", keys: "f 7", gloss: "the input supports it" },
  { type: "conflict", keys: "c 8", gloss: "the input says otherwise" },
  { type: "baseless", keys: "b 9", gloss: "the input does not say" },
];

const aligning = {
  /** @type {string | undefined} */
  givenType: undefined,
  /** @type {string | undefined} */
  part: undefined,
  place: 0,
};

function slotsOfWord() {
  return slotsOfTurn().filter((slot) => slot.unit.slot.part === view.slot.unit.slot.part);
}

function wordType() {
  const given = [view.slot, ...slotsOfWord()].find((slot) => slot.mine?.type)?.mine?.type;
  return aligning.givenType ?? given ?? view.slot.unit.stratum;
}

function predictionIsWrong() {
  return view.slot.unit.isHallucinated === (wordType() === "faithful");
}

function shownPlaces() {
  return (wordType() && view.slot.unit.places) || [];
}

/** @param {string} type */
function giveWordType(type) {
  if (type === wordType()) return;
  if (wordType()) notify(`Now grade it as ${type}; the grade saves the type`);
  aligning.givenType = type;
  view.isNewSlot = true;
}

function askWordType() {
  const choices = WORD_TYPES.map(({ type, gloss }) => `${capitalised(type)}: ${gloss}`);
  const now = WORD_TYPES.findIndex(({ type }) => type === wordType());
  askChoice("What type is this word?", choices, now, (index) => giveWordType(WORD_TYPES[index].type));
}

/** @param {number} grade */
function giveGrade(grade) {
  if (!wordType()) throw new Refusal("Give the word’s type first: f, c or b");
  saveAnswer({ type: wordType(), grade });
  aligning.givenType = undefined;
  moveOn();
}

/** @param {number} place */
function showPlace(place) {
  aligning.place = place % Math.max(shownPlaces().length, 1);
}

/**
 * A bare digit or letter would be taken for a key, or for part of the text.
 * @param {number} index
 */
function nameOfPlace(index) {
  return ["1st", "2nd", "3rd"][index] ?? `${index + 1}th`;
}

function drawAlignItem() {
  const { turn, unit } = view.slot;
  const places = shownPlaces().map((range, i) => ({
    range,
    kind: i === aligning.place ? "evidence current follow" : "evidence",
    tag: nameOfPlace(i),
  }));
  return drawOutputAndInput(turn, [{ range: unit.word ?? [0, 0], kind: "word follow" }], places);
}

/**
 * @param {Stretch} place
 * @param {number} index
 */
function drawPlace(place, index) {
  const source = pack.texts[view.slot.turn.source ?? 0];
  const around = 30;
  const before = sliceOf(source, [Math.max(place[0] - around, 0), place[0]]).replace(/^\S*\s/, "");
  const after = sliceOf(source, [place[1], place[1] + around]).replace(/\s\S*$/, "");
  return element(
    "button.quote",
    { type: "button", onclick: () => showPlace(index), "aria-current": index === aligning.place },
    element("b", {}, nameOfPlace(index)),
    element(
      "bdi.inline",
      { lang: source.lang ?? "und", dir: directionOf(source) },
      withVisibleControls(before),
      element("mark.evidence", {}, withVisibleControls(sliceOf(source, place))),
      withVisibleControls(after),
    ),
  );
}

function describePrediction() {
  const { unit } = view.slot;
  if (!wordType()) return ["What type is this word?"];
  return [
    "Predicted: ",
    element("b", {}, unit.isHallucinated ? "hallucinated" : "faithful"),
    wordType() === unit.stratum ? " · Reference: " : " · Your type: ",
    element("b", {}, wordType()),
    unit.stratum && wordType() !== unit.stratum && ` (the reference says ${unit.stratum})`,
    predictionIsWrong() && element("b.warning", {}, " · They differ, so press 0"),
  ];
}

function drawAlignChoices() {
  const { turn, mine } = view.slot;
  const words = [...new Set(turn.units.map((unit) => unit.slot.part))];
  const rivals = slotsOfWord();
  const position = `Word ${words.indexOf(view.slot.unit.slot.part) + 1} of ${words.length}`;
  const alignment =
    rivals.length > 1 ? `, alignment ${rivals.indexOf(view.slot) + 1} of ${rivals.length}` : "";
  const choices = wordType()
    ? [3, 2, 1, 0].map((grade) =>
        button(ALIGN_GRADES[grade], String(grade), () => giveGrade(grade), {
          kind: "choice",
          isOn: mine?.grade === grade,
        }),
      )
    : WORD_TYPES.map(({ type, keys, gloss }) =>
        button(capitalised(type), keys[0], () => giveWordType(type), { kind: "choice", gloss }),
      );
  const places = shownPlaces().map(drawPlace);
  return [
    element(
      "p.ask",
      { "data-speak": true },
      element("span.quiet", {}, `${position}${alignment} `),
      element("mark.word", {}, drawHeadline(view.slot)),
      " ",
      describePrediction(),
      wordType() && button("Dispute the type", "f c b", askWordType, { kind: "plain" }),
    ),
    element(
      "div.row.quotes",
      { "data-speak": true },
      places,
      wordType() && !places.length && "The scorer points to no place in the input.",
    ),
    element("div.row", { role: "group", "aria-label": wordType() ? "Grade" : "Type" }, choices),
  ];
}

/** @type {TaskScreen} */
const alignScreen = {
  invitation: "A program judged each marked word, and pointed to places in the input. Grade how well it did.",
  enter(isNewTurn) {
    if (isNewTurn || aligning.part !== view.slot.unit.slot.part) aligning.givenType = undefined;
    aligning.part = view.slot.unit.slot.part;
    aligning.place = 0;
    if (isNewTurn) scrolledPane = 1;
  },
  actions: () => [
    ...[3, 2, 1, 0].map((grade) => action(String(grade), ALIGN_GRADES[grade], () => giveGrade(grade))),
    ...WORD_TYPES.map(({ type, keys, gloss }) =>
      action(keys, `${capitalised(type)}: ${gloss}`, () => giveWordType(type)),
    ),
    action("e Space", "Scroll the input to the next of the places", () => showPlace(aligning.place + 1)),
    ...scrollActions(),
  ],
  draw: drawAlignItem,
  drawChoices: drawAlignChoices,
  describe: (verdict) => `grade ${verdict.grade}${verdict.type ? `, ${verdict.type}` : ""}`,
  agrees: (mine, solution) => mine.grade === solution.grade,
  takeBack() {
    const wasGiven = aligning.givenType;
    aligning.givenType = undefined;
    return wasGiven && "the word’s type";
  },
};
