// The `rank` task: choose the answers best first, or accept a ranking, or set the question aside.

const ranker = {
  ranking: emptyRanking(0),
  /** @type {Ranking[]} */
  earlier: [],
  cursor: 0,
};

function shownOrder() {
  return view.slot.turn.shown ?? [];
}

function proposedRanking() {
  return rankingOfRanks(shownOrder(), view.slot.unit.proposed);
}

function wouldAccept() {
  return proposedRanking().chosen > 0 && isSameRanking(ranker.ranking, proposedRanking());
}

/** @param {Ranking} ranking */
function changeRanking(ranking) {
  ranker.earlier.push(ranker.ranking);
  ranker.ranking = ranking;
  speak(`Best first: ${describeRanking(ranking)}`);
}

/**
 * A number that is typed over a whole ranking starts a new one.
 * @param {number} position
 */
function chooseAnswer(position) {
  const count = shownOrder().length;
  const from = ranker.ranking.chosen === count ? emptyRanking(count) : ranker.ranking;
  if (from.order.indexOf(position) < from.chosen)
    throw new Refusal(`Answer ${position + 1} has its place already; Backspace takes a choice back`);
  changeRanking(withChoice(from, position));
  ranker.cursor = position;
}

function toggleTie() {
  const { chosen, order, isTied } = ranker.ranking;
  if (chosen === 0 || chosen === order.length)
    throw new Refusal("A tie goes between two choices, as in 1 = 2");
  changeRanking({ chosen, order, isTied: isTied.map((tied, i) => tied !== (i === chosen)) });
}

function takeBackChoice() {
  const before = ranker.earlier.pop();
  ranker.ranking = before ?? ranker.ranking;
  return before && "your last choice";
}

function saveRanking() {
  const { ranking } = ranker;
  const shown = shownOrder();
  if (ranking.chosen === 0) throw new Refusal("Nothing is ranked yet: choose the best answer");
  if (!isComplete(ranking))
    throw new Refusal(`${shown.length - ranking.chosen} answers have no place yet: choose the next best`);
  const ranks = shown.map((_, candidate) => placeOf(ranking, shown.indexOf(candidate)));
  saveAnswer({ ranks, shown, accepted: proposedRanking().chosen ? wouldAccept() : undefined });
  moveOn();
}

/**
 * @param {string} problem
 * @param {string} title
 */
function askProblem(problem, title) {
  askText(
    { title, text: view.slot.mine?.note, hint: "The question is flagged with this reason, and skipped." },
    (reason) => {
      if (!reason) throw new Refusal("Give a reason, or cancel");
      saveProblem(problem, reason);
      moveOn();
    },
  );
}

function askUnrankable() {
  askProblem("unrankable", "Why can these not be ranked?");
}

function askWrongReference() {
  askProblem("wrong_reference", "What is wrong with the reference?");
}

/** @param {number} direction */
function moveAnswerCursor(direction) {
  ranker.cursor = Math.max(0, Math.min(ranker.cursor + direction, shownOrder().length - 1));
}

/**
 * @param {number} candidate
 * @param {number} position
 */
function drawCandidate(candidate, position) {
  const { turn } = view.slot;
  const place = placeOf(ranker.ranking, position);
  const isShared = shownOrder().some(
    (_, other) => other !== position && placeOf(ranker.ranking, other) === place,
  );
  const name = place ? `${isShared ? "=" : ""}${place}${["st", "nd", "rd"][place - 1] ?? "th"}` : "";
  const marks = (turn.differences?.[candidate] ?? []).map((range) => ({ range, kind: "differs" }));
  const choose = () =>
    view.mode === "card" && getSelection()?.isCollapsed !== false && chooseAnswer(position);
  return element(
    "li.candidate",
    {
      class: `${place ? "placed" : ""} ${position === ranker.cursor ? "current follow" : ""}`,
      onclick: choose,
    },
    element(
      "button.number",
      { type: "button", "aria-label": `Answer ${position + 1}${name && `, ${name}`}` },
      String(position + 1),
    ),
    drawText(pack.texts[turn.candidates?.[candidate] ?? 0], marks),
    element("b.place", { "aria-hidden": true }, name),
  );
}

function drawRankItem() {
  const { turn, unit } = view.slot;
  const answers = turn.shown
    ? element("ol.candidates", {}, turn.shown.map(drawCandidate))
    : element(
        "p.warning",
        {},
        `Ranking takes 2 to 9 answers, and this question has ${turn.candidates?.length ?? 0}. Skip it.`,
      );
  const reason = unit.reason && [element("h3", {}, "Reasons given"), drawText({ text: unit.reason })];
  return element(
    "div.panes",
    {},
    pane("Answers to rank", drawPreamble(turn), answers, reason),
    drawEvidence(turn),
  );
}

function drawRankChoices() {
  const { ranking, earlier } = ranker;
  const proposed = proposedRanking();
  const hint = ranking.isTied[ranking.chosen]
    ? "Choose the answer that ties with it."
    : "Choose the next best.";
  return [
    element(
      "p.ask",
      {},
      proposed.chosen > 0 && ["Proposed: ", element("b", {}, describeRanking(proposed)), " · "],
      ranking.chosen
        ? ["Best first: ", element("b", {}, describeRanking(ranking))]
        : "Choose the best answer: click it, or press its number.",
      ranking.chosen > 0 && !isComplete(ranking) && element("span.quiet", {}, ` ${hint}`),
    ),
    element(
      "div.row",
      {},
      button(wouldAccept() ? "Accept" : "Save ranking", "Enter", saveRanking, {
        kind: "choice primary",
        isOff: !isComplete(ranking),
      }),
      button("Tie", "=", toggleTie, { isOn: ranking.isTied[ranking.chosen] ?? false }),
      button("Take back", "⌫", takeBackChoice, { isOff: earlier.length === 0 }),
      view.slot.turn.search &&
        button("Trail", "t", () => toggleEvidence("trail"), { isOn: shownEvidence() === "trail" }),
      view.slot.turn.found &&
        button("Evidence", "e", () => toggleEvidence(CORPUS), { isOn: shownEvidence() === CORPUS }),
      button("Can’t rank", "x", askUnrankable),
      button("Wrong reference", "w", askWrongReference),
    ),
  ];
}

function rankingActions() {
  const move = (/** @type {number} */ direction) =>
    changeRanking(withMove(ranker.ranking, ranker.cursor, direction));
  return [
    ...shownOrder().map((_, i) =>
      action(String(i + 1), `Give answer ${i + 1} the next place`, () => chooseAnswer(i)),
    ),
    action("Enter", "Save the ranking, and move on", saveRanking),
    action("= F6", "Tie the next choice with the previous", toggleTie),
    action("Backspace", "Take back your last choice", takeBackChoice),
    action("Left h Shift-Up", "Move the outlined answer up the ranking", () => move(-1)),
    action("Right l Shift-Down", "Move the outlined answer down the ranking", () => move(1)),
    ...(scrolledPane % 2
      ? []
      : [
          motion("Down j", "Go to the next answer", () => moveAnswerCursor(1)),
          motion("Up k", "Go to the previous answer", () => moveAnswerCursor(-1)),
        ]),
  ];
}

/** @type {TaskScreen} */
const rankScreen = {
  invitation: "Put the answers to each question in order, the best first.",
  enter() {
    const own = rankingOfRanks(shownOrder(), isAnswered(view.slot) ? view.slot.mine?.ranks : undefined);
    Object.assign(ranker, { ranking: own.chosen ? own : proposedRanking(), earlier: [], cursor: 0 });
    scrolledPane = 0;
    evidence.query = "";
    noteEvidenceSeen();
  },
  actions: () => [
    ...(view.slot.turn.shown ? rankingActions() : []),
    action("t", "Show or hide what the scorer searched for and found", () => toggleEvidence("trail")),
    action("e Ctrl-E", "Show or hide the passages on each question", () => toggleEvidence(CORPUS)),
    action("f /", "Search the evidence", askEvidenceQuery),
    action("x F3", "Say why the answers cannot be ranked", askUnrankable),
    action("w F4", "Say why the reference is wrong", askWrongReference),
    ...scrollActions(),
  ],
  draw: drawRankItem,
  drawChoices: drawRankChoices,
  describe: (verdict, { turn }) => describeRanking(rankingOfRanks(turn.shown ?? [], verdict.ranks)),
  agrees: (mine, solution) => String(mine.ranks) === String(solution.ranks),
  takeBack: takeBackChoice,
};
