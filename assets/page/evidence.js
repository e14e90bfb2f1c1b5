// The evidence that the pack holds for a question: its source, and what a scorer searched for and found.

const evidence = { showsTrail: false, query: "" };

/** @typedef {{title?: string, text: PageText}} Passage */

/**
 * Each once, since the answers' searches overlap.
 * @param {Turn} turn
 * @returns {Passage[]}
 */
function foundPassages(turn) {
  const all = (turn.search?.trails ?? []).flatMap((trail) => trail.passages);
  return [...new Map(all.map(({ title, text }) => [text, { title, text: pack.texts[text] }])).values()];
}

/**
 * @param {Turn} turn
 * @returns {Passage[]}
 */
function sourcePassages({ source, passages }) {
  if (source === undefined) return [];
  const whole = pack.texts[source];
  const parts = passages?.map(({ range, title }) => ({
    title,
    text: { text: sliceOf(whole, range), lang: whole.lang },
  }));
  return parts ?? [{ text: whole }];
}

/**
 * Where the words of the filter stand.
 * @param {PageText} text
 * @returns {TextMark[]}
 */
function matchesIn({ text }) {
  const words = evidence.query.split(/\s+/).filter(Boolean);
  if (words.length === 0) return [];
  const pattern = new RegExp(
    words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"),
    "giu",
  );
  return [...text.matchAll(pattern)].map((match) => {
    const start = Array.from(text.slice(0, match.index)).length;
    return { range: [start, start + Array.from(match[0]).length], kind: "match" };
  });
}

/** @param {Passage[]} passages */
function drawPassages(passages) {
  return passages.map(({ title, text }) =>
    element(
      "div.passage",
      {},
      title && element("h3", { dir: "auto" }, title),
      drawText(text, matchesIn(text)),
    ),
  );
}

/** @param {Turn} turn */
function drawTrails({ search, shown = [] }) {
  return shown.map((candidate, position) => {
    const queries = search?.trails[candidate]?.queries ?? [];
    const statements = search?.trails[candidate]?.evidence ?? [];
    return element(
      "div.passage",
      {},
      element("h3", {}, `Answer ${position + 1}`),
      statements.map((text) => drawText(pack.texts[text])),
      statements.length === 0 && element("p.quiet", {}, "No evidence."),
      queries.map((text) => element("p.quiet", {}, "Searched: ", drawInline(pack.texts[text]))),
    );
  });
}

/** Seeing a scorer's trail is kept with the answer. */
function noteTrailSeen() {
  const { turn, hasRival } = view.slot;
  if (evidence.showsTrail && turn.search && view.mode === "card" && !hasRival) saveSeeing(turn.search.by);
}

function toggleTrail() {
  if (!view.slot.turn.search && !evidence.showsTrail) throw new Refusal("This question has no trail");
  evidence.showsTrail = !evidence.showsTrail;
  noteTrailSeen();
}

function askEvidenceFilter() {
  const hint = "Shows the passages that hold any of these words. An empty filter shows them all.";
  askText({ title: "Filter the evidence", text: evidence.query, hint }, (query) => {
    evidence.query = query;
  });
}

/** @param {Turn} turn */
function drawEvidence(turn) {
  const hasTrail = evidence.showsTrail && turn.search !== undefined;
  const all = [...(hasTrail ? foundPassages(turn) : []), ...sourcePassages(turn)];
  if (!hasTrail && all.length === 0) return undefined;
  const passages = all.filter(({ text }) => !evidence.query || matchesIn(text).length);
  const count = `${passages.length} of ${counted(all.length, "passage")} match “${evidence.query}”`;
  return pane(
    "Evidence",
    element(
      "div.row.start",
      {},
      button("Filter", "f", askEvidenceFilter, { kind: "plain" }),
      evidence.query && element("span.quiet", {}, count),
    ),
    hasTrail && !evidence.query && drawTrails(turn),
    drawPassages(passages),
  );
}
