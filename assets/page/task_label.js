// The `label` task: an item of any kind, and the lead's labels on a key each.

const LABEL_KEYS = 10;

/**
 * On a scale of digits, any key but the label's own would be a trap.
 * @param {number} index
 */
function labelKey(index) {
  const { labels } = view.slot.task;
  if (labels.every((label) => /^\d$/.test(label))) return labels[index];
  return index < LABEL_KEYS ? String((index + 1) % LABEL_KEYS) : "";
}

/** @param {string} label */
function giveLabel(label) {
  const { search } = view.slot.turn;
  saveAnswer({ label, evidence_by: search?.by, evidence_hash: search?.hash, visible: search && [search.by] });
  moveOn();
}

function askLabel() {
  const { labels } = view.slot.task;
  askChoice("Label", labels, 0, (index) => giveLabel(labels[index]));
}

function drawLabelItem() {
  const { turn } = view.slot;
  if (!turn.candidates && !turn.search) return drawOutputAndInput(turn, [], []);
  const answers = (turn.candidates ?? []).map((text, i) => [
    element("h3", {}, `Answer ${i + 1}`),
    drawText(pack.texts[text]),
  ]);
  const found = turn.search && drawPassages(trailPassages(turn));
  return element(
    "div.panes",
    {},
    pane("Candidates", drawPreamble(turn), answers),
    found
      ? pane("Evidence found", found.length ? found : "Nothing was found.")
      : turn.source !== undefined &&
          pane("Input", drawText(pack.texts[turn.source], [], { passages: turn.passages })),
  );
}

function drawLabelChoices() {
  const { task, mine } = view.slot;
  const choices = task.labels.slice(0, LABEL_KEYS).map((label, i) =>
    button(label, labelKey(i) === label ? "" : labelKey(i), () => giveLabel(label), {
      kind: "choice",
      isOn: String(mine?.label) === label,
    }),
  );
  const more =
    task.labels.length > LABEL_KEYS && button(`All ${task.labels.length} labels…`, "Enter", askLabel);
  return element("div.row", { role: "group", "aria-label": "Label" }, choices, more);
}

/** @type {TaskScreen} */
const labelScreen = {
  invitation: "Read each item, and choose the label that fits best.",
  enter() {},
  actions: () => [
    ...view.slot.task.labels.flatMap((label, i) =>
      labelKey(i) ? [action(labelKey(i), label, () => giveLabel(label))] : [],
    ),
    action("Enter", "Choose from a list of all the labels", askLabel),
    ...scrollActions(),
  ],
  draw: drawLabelItem,
  drawChoices: drawLabelChoices,
  describe: (verdict) => String(verdict.label),
  agrees: (mine, solution) => String(mine.label) === String(solution.label),
};
