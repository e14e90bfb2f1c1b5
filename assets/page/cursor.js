// A cursor and a selection in a text, moved by keys.

/**
 * @typedef {object} TextCursor
 * @property {string} name That of the drawn text.
 * @property {PageText} text
 * @property {Stretch[]} words
 * @property {Stretch} at
 * @property {Stretch} [anchor] Set while selecting.
 */

/**
 * @param {string} name
 * @param {PageText} text
 * @returns {TextCursor}
 */
function newCursor(name, text, words = segmentsOf(text, "words")) {
  return { name, text, words, at: words[0] ?? segmentsOf(text, "clusters")[0] ?? [0, 0] };
}

/**
 * @param {TextCursor} cursor
 * @returns {Stretch}
 */
function selectionOf({ at, anchor = at }) {
  return [Math.min(anchor[0], at[0]), Math.max(anchor[1], at[1])];
}

/**
 * @param {TextCursor} cursor
 * @returns {TextMark[]}
 */
function cursorMarks(cursor, hasFocus = true) {
  const kind = hasFocus ? "cursor follow" : "";
  return [
    { range: cursor.at, kind },
    ...(cursor.anchor ? [{ range: selectionOf(cursor), kind: "selected" }] : []),
  ];
}

/**
 * @param {TextCursor} cursor
 * @param {number} at
 */
function goToWord(cursor, at) {
  cursor.at = cursor.words[Math.min(findSegment(cursor.words, at), cursor.words.length - 1)] ?? cursor.at;
}

/**
 * @param {TextCursor} cursor
 * @param {boolean} isForward
 */
function stepWord(cursor, isForward) {
  const { words, at } = cursor;
  const next = isForward ? words[findSegment(words, at[1])] : words.filter((word) => word[0] < at[0]).pop();
  cursor.at = next ?? at;
}

/**
 * From a whole word, the first step goes to its first letter. In a selection it moves the end by one.
 * @param {TextCursor} cursor
 * @param {boolean} isForward
 */
function stepLetter(cursor, isForward) {
  const letters = segmentsOf(cursor.text, "clusters");
  let index = findSegment(letters, cursor.at[0]);
  if (index === letters.length) return;
  if (cursor.anchor) {
    if (isSameStretch(cursor.anchor, cursor.at)) cursor.anchor = letters[index];
    if (cursor.at[0] >= cursor.anchor[0]) index = findSegment(letters, cursor.at[1] - 1);
  } else if (isForward && letters[index][1] < cursor.at[1]) {
    index--;
  }
  cursor.at = letters[index + (isForward ? 1 : -1)] ?? letters[index];
}

/**
 * To the nearest word on the next line, as the browser has wrapped them.
 * @param {TextCursor} cursor
 * @param {number} direction
 */
function stepLine(cursor, direction) {
  const from = letterBox(cursor.name, cursor.at[0]);
  let line;
  let least = Infinity;
  for (let i = findSegment(cursor.words, cursor.at[0]) + direction; from && cursor.words[i]; i += direction) {
    const box = letterBox(cursor.name, cursor.words[i][0]);
    if (!box || Math.abs(box.top - from.top) < from.height / 2) continue;
    line ??= box.top;
    if (Math.abs(box.top - line) > from.height / 2) break;
    if (Math.abs(box.left - from.left) < least) cursor.at = cursor.words[i];
    least = Math.min(least, Math.abs(box.left - from.left));
  }
}

/** @param {TextCursor} cursor */
function toggleSelection(cursor) {
  cursor.anchor = cursor.anchor ? undefined : cursor.at;
}

/**
 * A selection that is whole sentences already takes in the next one.
 * @param {TextCursor} cursor
 */
function selectSentence(cursor) {
  const sentences = segmentsOf(cursor.text, "sentences");
  const letters = segmentsOf(cursor.text, "clusters");
  const now = selectionOf(cursor);
  const first = sentences[findSegment(sentences, now[0])];
  if (!first) return;
  let last = findSegment(sentences, Math.max(now[1] - 1, now[0]));
  if (cursor.anchor && isSameStretch(now, [first[0], sentences[last]?.[1]])) last++;
  cursor.anchor = letters[findSegment(letters, first[0])];
  cursor.at = letters[findSegment(letters, sentences[Math.min(last, sentences.length - 1)][1] - 1)];
}

/** @param {TextCursor} cursor */
function cursorActions(cursor) {
  const rightIsForward = directionOf(cursor.text) === "ltr";
  /** @type {(keys: string, help: string, move: () => void) => Action} */
  const spoken = (keys, help, move) =>
    motion(keys, help, () => {
      move();
      speak(drawQuote(cursor.text, selectionOf(cursor)));
    });
  return [
    spoken("Right l", "Move a word to the right", () => stepWord(cursor, rightIsForward)),
    spoken("Left h", "Move a word to the left", () => stepWord(cursor, !rightIsForward)),
    spoken("Shift-Right L .", "Move a letter to the right", () => stepLetter(cursor, rightIsForward)),
    spoken("Shift-Left H ,", "Move a letter to the left", () => stepLetter(cursor, !rightIsForward)),
    spoken("Down j", "Move down", () => stepLine(cursor, 1)),
    spoken("Up k", "Move up", () => stepLine(cursor, -1)),
    spoken("Home g", "Go to the start", () => goToWord(cursor, 0)),
    spoken("End G", "Go to the end", () => goToWord(cursor, Infinity)),
    action("v Space", "Start or drop a selection", () => toggleSelection(cursor)),
  ];
}
