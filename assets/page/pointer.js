// Finds letters on the screen, and selects in a text with a mouse, a pen or a finger.

/** @type {{cursor: TextCursor, from: number, hasMoved: boolean, before: TextCursor} | undefined} */
let drag;

/** @param {string} name */
function piecesOf(name) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(`[data-text="${name}"] [data-at]`)]);
}

/**
 * @param {HTMLElement} piece
 * @param {number} start In code points, from the start of the piece.
 * @param {number} end
 */
function boxesIn(piece, start, end) {
  const points = Array.from(piece.textContent ?? "");
  const range = document.createRange();
  if (!piece.firstChild) return [];
  range.setStart(piece.firstChild, points.slice(0, start).join("").length);
  range.setEnd(piece.firstChild, points.slice(0, end).join("").length);
  return [...range.getClientRects()];
}

/**
 * @param {string} name
 * @param {number} at
 * @returns {DOMRect | undefined}
 */
function letterBox(name, at) {
  const piece = piecesOf(name)
    .filter((one) => Number(one.dataset.at) <= at)
    .pop();
  const start = at - Number(piece?.dataset.at);
  return piece && boxesIn(piece, start, start + 1).pop();
}

/**
 * The offset of the letter under the pointer. Halving finds it whichever way the text runs.
 * @param {string} name
 * @param {PointerEvent} event
 */
function letterAt(name, { clientX: x, clientY: y }) {
  /** @param {DOMRect[]} boxes */
  const distance = (boxes) =>
    Math.min(
      ...boxes.map(
        (box) => 1000 * Math.max(box.top - y, y - box.bottom, 0) + Math.max(box.left - x, x - box.right, 0),
      ),
    );
  const pieces = piecesOf(name);
  const distances = pieces.map((one) => distance([...one.getClientRects()]));
  const piece = pieces[distances.indexOf(Math.min(...distances))];
  if (!piece) return 0;
  let [start, end] = [0, Array.from(piece.textContent ?? "").length];
  while (end - start > 1) {
    const middle = (start + end) >> 1;
    if (distance(boxesIn(piece, start, middle)) <= distance(boxesIn(piece, middle, end))) end = middle;
    else start = middle;
  }
  return Number(piece.dataset.at) + start;
}

/**
 * Whole words, unless the drag stays within one.
 * @param {TextCursor} cursor
 * @param {number} from
 * @param {number} to
 */
function selectBetween(cursor, from, to) {
  const letters = segmentsOf(cursor.text, "clusters");
  const wordAt = (/** @type {number} */ at) => cursor.words.find((word) => overlaps(word, [at, at + 1]));
  const [anchor, at] = [from, to].map(
    (end) => (wordAt(from) !== wordAt(to) && wordAt(end)) || letters[findSegment(letters, end)],
  );
  Object.assign(cursor, { anchor, at: at ?? cursor.at });
}

/** @param {PointerEvent} event */
function startDrag(event) {
  const name =
    event.target instanceof Element && event.target.closest("[data-text]")?.getAttribute("data-text");
  const cursor = name && view.mode === "card" && screenOf(view.slot.task).cursorOf?.(name);
  if (!cursor || event.button !== 0) return;
  const at = letterAt(name, event);
  const from = event.shiftKey ? (cursor.anchor ?? cursor.at)[0] : at;
  drag = { cursor, from, hasMoved: event.shiftKey, before: { ...cursor } };
  // Drawing replaces the pieces, and a finger's events would go with the one that it touched.
  elementById("app").setPointerCapture(event.pointerId);
  if (event.shiftKey) selectBetween(cursor, from, at);
}

/** @param {PointerEvent} event */
function continueDrag(event) {
  if (!drag) return;
  const at = letterAt(drag.cursor.name, event);
  drag.hasMoved ||= Math.abs(at - drag.from) > 1 || (at !== drag.from && event.pointerType === "mouse");
  if (!drag.hasMoved) return;
  selectBetween(drag.cursor, drag.from, at);
  draw();
}

function endDrag() {
  if (!drag) return;
  const { cursor, from, hasMoved } = drag;
  drag = undefined;
  if (!hasMoved) {
    cursor.anchor = undefined;
    goToWord(cursor, from);
  }
  perform(() => screenOf(view.slot.task).pointed?.(cursor.name, hasMoved));
  focusStage();
}

/** The finger turned out to scroll. */
function cancelDrag() {
  if (!drag) return;
  Object.assign(drag.cursor, { anchor: undefined }, drag.before);
  drag = undefined;
  draw();
}
