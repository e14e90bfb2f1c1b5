// A text's letters, words and sentences, read from the boundaries that came with it.

const BOUNDARY_BASE = "^".charCodeAt(0);
const SEGMENT_BITS = { clusters: [1, 0], words: [2, 4], sentences: [8, 16] };

/** @type {WeakMap<PageText, string[]>} */
const pointsByText = new WeakMap();

/**
 * Its code points, which is what offsets count.
 * @param {PageText} text
 */
function pointsOf(text) {
  const points = pointsByText.get(text) ?? Array.from(text.text);
  pointsByText.set(text, points);
  return points;
}

/**
 * @param {PageText} text
 * @param {Stretch} stretch
 */
function sliceOf(text, [start, end]) {
  return pointsOf(text).slice(start, end).join("");
}

/**
 * @param {PageText} text
 * @param {keyof typeof SEGMENT_BITS} kind
 */
function segmentsOf(text, kind) {
  const [opens, closes] = SEGMENT_BITS[kind];
  const boundaries = text.boundaries ?? "";
  /** @type {Stretch[]} */
  const segments = [];
  for (let at = 0; at < boundaries.length; at++) {
    const bits = boundaries.charCodeAt(at) - BOUNDARY_BASE;
    if (bits & opens) segments.push([at, at + 1]);
    if (segments.length && (!closes || bits & closes)) segments[segments.length - 1][1] = at + 1;
  }
  return segments;
}

/**
 * The index of the segment that holds the offset, else of the next one, else the count.
 * @param {Stretch[]} segments
 * @param {number} at
 */
function findSegment(segments, at) {
  const index = segments.findIndex((segment) => segment[1] > at);
  return index < 0 ? segments.length : index;
}

/**
 * @param {Stretch} a
 * @param {Stretch} b
 */
function overlaps(a, b) {
  return a[0] < b[1] && b[0] < a[1];
}

/**
 * @param {Stretch} a
 * @param {Stretch} [b]
 */
function isSameStretch(a, b) {
  return a[0] === b?.[0] && a[1] === b[1];
}

/**
 * @param {{start: number, end: number}} span
 * @returns {Stretch}
 */
function stretchOf(span) {
  return [span.start, span.end];
}

/**
 * Without the white space at its ends.
 * @param {PageText} text
 * @param {Stretch} stretch
 * @returns {Stretch}
 */
function trimmed(text, [start, end]) {
  const points = pointsOf(text);
  const isSpace = (/** @type {number} */ at) => /[ \t-\r\u00a0\u3000]/.test(points[at] ?? " ");
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return [start, end];
}
