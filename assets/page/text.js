// Draws a text in its own language and direction, with its Markdown and any marks on it.

/** @typedef {{range: Stretch, kind: string, tag?: string}} TextMark */

const RIGHT_TO_LEFT =
  /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/gu;

/**
 * By most of its letters: a sentence in Urdu may well start with a Latin name, or with its mask.
 * @param {PageText} text
 */
function directionOf({ text }) {
  const start = text.slice(0, 400).replace(/\[MASK\]/g, "");
  return 3 * (start.match(RIGHT_TO_LEFT)?.length ?? 0) > (start.match(/\p{L}/gu)?.length ?? 0)
    ? "rtl"
    : "ltr";
}

/**
 * Controls and direction overrides become signs, one for one, so that offsets hold.
 * @param {string} text
 */
function withVisibleControls(text) {
  return text.replace(/[^\P{Cc}\t\n\r]|[\u202d\u202e]/gu, (control) =>
    control < " " ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : "\ufffd",
  );
}

/**
 * The stretch as pieces, each of which knows its offset.
 * @param {PageText} text
 * @param {Stretch} stretch
 * @param {TextMark[]} marks
 */
function drawPieces(text, stretch, marks) {
  const own = marks.filter((mark) => overlaps(mark.range, stretch));
  const inside = own.flatMap((mark) => mark.range).filter((at) => stretch[0] < at && at < stretch[1]);
  const cuts = [...new Set([...stretch, ...inside])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const over = own.filter((mark) => overlaps(mark.range, [cuts[i], end]));
    const tags = over.filter((mark) => mark.tag && mark.range[1] === end).map((mark) => mark.tag);
    const attributes = {
      class: over.map((mark) => mark.kind).join(" "),
      "data-at": cuts[i],
      "data-tag": tags.join(" "),
    };
    return element("span", attributes, withVisibleControls(sliceOf(text, [cuts[i], end])));
  });
}

/**
 * The lines that a table stands on; nothing if drawing it as one would hide a word.
 * @param {PageText} text
 * @param {Stretch[][]} rows
 * @returns {Stretch | undefined}
 */
function tableExtent(text, rows) {
  const points = pointsOf(text);
  const cells = rows.flat().filter(([start, end]) => start < end);
  if (cells.length === 0) return undefined;
  const start = points.lastIndexOf("\n", cells[0][0]) + 1;
  const end = points.indexOf("\n", cells[cells.length - 1][1]) + 1 || points.length;
  const gaps = [...cells, [end, end]].map(([next], i) => sliceOf(text, [cells[i - 1]?.[1] ?? start, next]));
  return /[\p{L}\p{N}]/u.test(gaps.join("")) ? undefined : [start, end];
}

/**
 * @param {PageText} text
 * @param {Stretch} stretch
 * @param {TextMark[]} marks
 */
function drawBlocks(text, stretch, marks) {
  const blocks = [];
  let done = stretch[0];
  for (const rows of text.tables ?? []) {
    const extent = tableExtent(text, rows);
    if (!extent || extent[0] < done || extent[1] > stretch[1]) continue;
    const drawRow = (/** @type {Stretch[]} */ cells, /** @type {number} */ row) =>
      element(
        "tr",
        {},
        cells.map((cell) => element(row ? "td" : "th", {}, drawPieces(text, cell, marks))),
      );
    blocks.push(element("p", {}, drawPieces(text, trimmed(text, [done, extent[0]]), marks)));
    blocks.push(element("table", {}, element("tbody", {}, rows.map(drawRow))));
    done = extent[1];
  }
  return [...blocks, element("p", {}, drawPieces(text, trimmed(text, [done, stretch[1]]), marks))];
}

/**
 * @param {PageText} text
 * @param {TextMark[]} [marks]
 * @param {{name?: string, kind?: string, passages?: Turn["passages"]}} [more] With a name, it can be pointed at.
 */
function drawText(text, marks = [], more = {}) {
  /** @type {TextMark[]} */
  const all = [
    ...(text.styles ?? []).map(([start, end, kind]) => ({ range: stretchOf({ start, end }), kind })),
    ...marks,
  ];
  const passages = more.passages ?? [];
  const starts = [0, ...passages.map((passage) => passage.range[0]), pointsOf(text).length];
  const sections = starts.slice(1).flatMap((end, i) => {
    const title = i > 0 && (passages[i - 1].title ?? (passages.length > 1 && `Passage ${i}`));
    return [
      title && element("h3", { dir: "auto" }, title),
      ...(starts[i] < end ? drawBlocks(text, [starts[i], end], all) : []),
    ];
  });
  const attributes = {
    class: more.kind,
    lang: text.lang ?? "und",
    dir: directionOf(text),
    "data-text": more.name,
  };
  return element(
    "div.text",
    attributes,
    sections,
    !text.text && element("p.quiet", { lang: "en" }, "(no text)"),
  );
}

/**
 * On one line, among other words.
 * @param {PageText} text
 */
function drawInline(text) {
  const line = Array.from(text.text.slice(0, 400).replace(/\s+/g, " ")).slice(0, 160).join("");
  return element(
    "bdi.inline",
    { lang: text.lang ?? "und", dir: directionOf(text) },
    withVisibleControls(line),
  );
}

/**
 * @param {PageText} text
 * @param {Stretch} stretch
 */
function drawQuote(text, stretch) {
  return drawInline({ text: sliceOf(text, stretch), lang: text.lang });
}

/**
 * What stands for a question in a list.
 * @param {Slot} slot
 */
function drawHeadline({ turn, unit, mine }) {
  const text = pack.texts[turn.text];
  return unit.word
    ? drawQuote(text, unit.word)
    : drawInline({ text: mine?.correction ?? text.text, lang: text.lang });
}
