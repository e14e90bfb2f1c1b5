// The evidence that the pack holds for a question: its source, passages of the corpus, and a scorer's trail.

const CORPUS = "corpus";
const MOST_MATCHES = 30;

const evidence = {
  /** @type {"corpus" | "trail" | undefined} It stays open from question to question. */
  wanted: undefined,
  query: "",
};

/** @typedef {{title?: string, text: PageText}} Passage */

/**
 * Each once, since searches overlap.
 * @param {PackedPassage[]} packed
 * @returns {Passage[]}
 */
function distinctPassages(packed) {
  return [...new Map(packed.map(({ title, text }) => [text, { title, text: pack.texts[text] }])).values()];
}

/** @param {Turn} turn */
function trailPassages(turn) {
  return distinctPassages((turn.search?.trails ?? []).flatMap((trail) => trail.passages));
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
 * @param {PageText} text
 * @param {string[]} words
 * @param {string} [tag]
 * @returns {TextMark[]}
 */
function matchesIn({ text }, words, tag) {
  // A word of a script with spaces must not be found inside another.
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return /^\w/.test(word) ? `\\b${literal}\\w*` : literal;
  });
  return (words.length ? [...text.matchAll(new RegExp(patterns.join("|"), "giu"))] : []).map((match) => {
    const start = Array.from(text.slice(0, match.index)).length;
    return { range: [start, start + Array.from(match[0]).length], kind: "match", tag };
  });
}

function queryWords() {
  return evidence.query.toLowerCase().split(/\s+/).filter(Boolean);
}

/**
 * The query's words; or else those that set an answer apart, with its number.
 * @param {PageText} text
 */
function evidenceMarks(text) {
  const { shown = [], clues = [] } = view.slot.turn;
  if (evidence.query) return matchesIn(text, queryWords());
  return shown.flatMap((one, position) => matchesIn(text, clues[one], String(position + 1)));
}

/** @param {Passage[]} passages */
function drawPassages(passages) {
  return passages.map(({ title, text }) =>
    element(
      "div.passage",
      {},
      title && element("h3", { dir: "auto" }, title),
      drawText(text, evidenceMarks(text)),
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
      statements.map((text) => drawText(pack.texts[text], evidenceMarks(pack.texts[text]))),
      statements.length === 0 && element("p.quiet", {}, "No evidence."),
      queries.map((text) => element("p.quiet", {}, "Searched: ", drawInline(pack.texts[text]))),
    );
  });
}

/** Where the question lacks what is wanted, the other stands in. */
function shownEvidence() {
  const { search, found } = view.slot.turn;
  if (!evidence.wanted || !(search || found)) return undefined;
  return search && (evidence.wanted === "trail" || !found) ? "trail" : CORPUS;
}

/** @type {Passage[]} */
let queryMatches = [];

/** That the person saw it is kept with their answer. */
function noteEvidenceSeen() {
  const shown = shownEvidence();
  if (shown && view.mode === "card" && !view.slot.hasRival)
    saveSeeing(shown === CORPUS ? CORPUS : (view.slot.turn.search?.by ?? ""));
}

/** @param {"corpus" | "trail"} wanted */
function toggleEvidence(wanted) {
  evidence.wanted = evidence.wanted === wanted && !evidence.query ? undefined : wanted;
  evidence.query = "";
  if (evidence.wanted && !shownEvidence()) notify("The page has no more evidence on this question");
  noteEvidenceSeen();
}

/**
 * Among the question's own passages and all that the page has of the corpus, those with most of the words.
 * @param {string} query
 */
function searchEvidence(query) {
  const { task, turn } = view.slot;
  const corpus = distinctPassages(task.turns.flatMap((other) => other.found ?? []));
  evidence.query = query;
  const words = queryWords();
  queryMatches = [
    ...sourcePassages(turn),
    ...(shownEvidence() === "trail" ? trailPassages(turn) : []),
    ...corpus,
  ]
    .map((passage) => {
      const text = `${passage.title ?? ""} ${passage.text.text}`.toLowerCase();
      return { passage, count: words.filter((word) => text.includes(word)).length };
    })
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_MATCHES)
    .map(({ passage }) => passage);
  if (queryMatches.some((passage) => corpus.includes(passage))) saveSeeing(CORPUS);
}

function askEvidenceQuery() {
  const hint = "Finds these words in the passages that came with this page.";
  askText({ title: "Search the evidence", text: evidence.query, hint }, searchEvidence);
}

/** @param {Turn} turn */
function drawEvidence(turn) {
  const shown = shownEvidence();
  if (!shown && !evidence.query && turn.source === undefined) return undefined;
  const found = shown === "trail" ? trailPassages(turn) : distinctPassages((shown && turn.found) || []);
  const outcome = evidence.query && [
    element("bdi.quiet", {}, `${counted(queryMatches.length, "passage")} with “${evidence.query}”`),
    button("Clear", "", () => searchEvidence(""), { kind: "plain" }),
  ];
  return pane(
    "Evidence",
    element(
      "div.row",
      { class: evidence.query ? "start" : "search" },
      button("Search", "f", askEvidenceQuery, { kind: "plain" }),
      outcome,
    ),
    shown === "trail" && !evidence.query && drawTrails(turn),
    drawPassages(evidence.query ? queryMatches : [...found, ...sourcePassages(turn)]),
  );
}
