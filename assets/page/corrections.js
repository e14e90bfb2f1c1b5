// Corrections in the `culture` task: the text, its English, its type and its mask.

const MASK = "[MASK]";
const CORRECTION_HINT = "An empty correction removes it.";

/** @type {TextCursor | undefined} Set while the mask is being placed. */
let maskCursor;

/**
 * The item with the corrections of the verdict.
 * @param {Turn} turn
 * @param {Verdict} [verdict]
 */
function corrected(turn, verdict) {
  return {
    correction: verdict?.correction ?? pack.texts[turn.text].text,
    english: verdict?.english ?? turn.english,
    type: verdict?.type ?? turn.type,
  };
}

/**
 * Going back to what the item says, or to nothing, removes the correction.
 * @param {"correction" | "english" | "type"} field
 * @param {string} typed
 */
function correct(field, typed) {
  const { turn, mine } = view.slot;
  const value = typed && typed !== corrected(turn)[field] ? typed : undefined;
  if (value === mine?.[field]) return;
  if (!mine?.added || field === "english") saveField([view.slot], field, value);
  else if (field === "type") replaceAddition(corrected(turn).correction, typed);
  else replaceAddition(typed, turn.type);
}

function askSpelling() {
  const { turn, mine } = view.slot;
  const field = {
    title: "Correct the text",
    text: corrected(turn, mine).correction,
    lang: pack.texts[turn.text].lang,
    takesMask: isContext(),
  };
  askText({ ...field, hint: CORRECTION_HINT }, (text) => correct("correction", text));
}

function askEnglish() {
  const text = corrected(view.slot.turn, view.slot.mine).english;
  askText({ title: "Correct the English", text, lang: "en", hint: CORRECTION_HINT }, (typed) =>
    correct("english", typed),
  );
}

function askType() {
  const { task, turn, mine } = view.slot;
  const title = "Correct the type";
  askChoice(
    title,
    mine?.added ? task.types : [...task.types, "another type…"],
    task.types.indexOf(corrected(turn, mine).type ?? ""),
    (index) => {
      if (index < task.types.length) correct("type", task.types[index]);
      else askText({ title, hint: CORRECTION_HINT }, (type) => correct("type", type));
    },
  );
}

/** Only the packed text has its words' boundaries, so one that was corrected is repaired by typing. */
function startMasking() {
  const text = pack.texts[view.slot.turn.text];
  if (view.slot.mine?.correction || !text.boundaries) return askSpelling();
  const masks = text.masks ?? [];
  const words = segmentsOf(text, "words").filter((word) => !masks.some((mask) => overlaps(mask, word)));
  view.mode = "card";
  maskCursor = newCursor(
    "mask",
    text,
    [...words, ...masks].sort((a, b) => a[0] - b[0]),
  );
  goToWord(maskCursor, masks[0]?.[0] ?? 0);
}

/**
 * Appends a stretch of the text without its masks. A mask between spaces takes one of them with it.
 * @param {string} before
 * @param {PageText} text
 * @param {Stretch} stretch
 */
function withoutMasks(before, text, stretch) {
  let [result, done] = [before, stretch[0]];
  for (const mask of (text.masks ?? []).filter((one) => overlaps(one, stretch))) {
    const next = pointsOf(text)[mask[1]] ?? "";
    result += sliceOf(text, [done, mask[0]]);
    done = Math.min(mask[1] + Number(next === " " && !result), stretch[1]);
    if (result.endsWith(" ") && " .,!?".includes(next)) result = result.slice(0, -1);
  }
  return result + sliceOf(text, [done, stretch[1]]);
}

/**
 * The text with one mask: in place of the selection (0), before it (-1) or after it (1).
 * @param {TextCursor} cursor
 * @param {number} side
 */
function withMask(cursor, side) {
  const { text } = cursor;
  let place = selectionOf(cursor);
  if (side) place = side < 0 ? [place[0], place[0]] : [place[1], place[1]];
  for (const mask of text.masks ?? [])
    if (overlaps(mask, place)) place = [Math.min(place[0], mask[0]), Math.max(place[1], mask[1])];
  const before = withoutMasks("", text, [0, place[0]]);
  const needsSpace = place[0] === place[1] && !/^(zh|ja)/.test(text.lang ?? "");
  const mask = !needsSpace ? MASK : /[^ ]$/.test(before) ? ` ${MASK}` : `${MASK} `;
  return withoutMasks(before + mask, text, [place[1], pointsOf(text).length]);
}

/** @param {number} side */
function putMask(side) {
  if (maskCursor) correct("correction", withMask(maskCursor, side));
  stopMasking();
}

function stopMasking() {
  maskCursor = undefined;
}

/** @param {TextCursor} cursor */
function maskingActions(cursor) {
  return [
    action("Enter", "Put the mask in place of the selection", () => putMask(0)),
    action("1", "Put the mask before the selection", () => putMask(-1)),
    action("2", "Put the mask after the selection", () => putMask(1)),
    action("Esc", "Go back to the item", stopMasking),
    ...cursorActions(cursor),
  ];
}

/** @param {TextCursor} cursor */
function drawMasking(cursor) {
  return element(
    "div.card",
    {},
    element("p.quiet", {}, "Select the words that the mask replaces, or the word beside it."),
    drawText(cursor.text, cursorMarks(cursor), { name: cursor.name, kind: "sentence" }),
    element(
      "div.aside",
      {},
      element("h2", {}, "Replacing would give"),
      drawFilled({ ...cursor.text, text: withMask(cursor, 0) }, MASK, "sentence"),
    ),
  );
}

function drawMaskingChoices() {
  return element(
    "div.row",
    {},
    button("Replace", "Enter", () => putMask(0), { kind: "choice primary" }),
    button("Mask before", "1", () => putMask(-1), { kind: "choice" }),
    button("Mask after", "2", () => putMask(1), { kind: "choice" }),
    button("Cancel", "Esc", stopMasking),
  );
}
