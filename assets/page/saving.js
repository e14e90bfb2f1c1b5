// Records answers, drafts, skips, flags and notes, and undoes them, in the shape that the terminal gives them.
// `assay merge` decides whether they are valid.

const KEY_ALIAS = "hidden-key";

/** What the person must do differently; it is shown as a warning. */
class Refusal extends Error {}

function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

/** @param {(string[] | undefined)[]} lists */
function unionOf(lists) {
  return lists.some(Boolean) ? [...new Set(lists.flatMap((list) => list ?? []))] : undefined;
}

/**
 * Puts the content in place of the slot's heads. What has been seen stays seen.
 * @param {Slot} slot
 * @param {Verdict} content
 * @param {{undoes?: string, isNoStep?: boolean, group?: number}} how
 */
function appendOne(slot, content, how) {
  const id = randomId();
  const seen = (/** @type {"visible" | "offered"} */ key) =>
    unionOf([content[key], ...slot.heads.map((head) => (head[key]?.length ? head[key] : undefined))]);
  // Whoever answers again on what they added is still its adder.
  const staysAdder = content.status !== "unjudged" && !how.undoes && slot.heads.some((head) => head.added);
  /** @type {Verdict} */
  const verdict = {
    ...content,
    ...slot.unit.slot,
    id,
    undoes: how.isNoStep ? id : how.undoes,
    replaces: slot.heads.length ? slot.heads.map((head) => head.id ?? "") : undefined,
    visible: seen("visible"),
    offered: seen("offered"),
    added: content.added || staysAdder || undefined,
  };
  const step = { item: slot.turn.item, at: nextAt(), added: slot.turn.added, group: how.group, verdict };
  keepSteps(learnSteps([JSON.parse(JSON.stringify(step))]));
}

/**
 * Whether the content changes an answer that was given and not undone. A first sentiment only completes one.
 * @param {Slot} slot
 * @param {Verdict} content
 */
function isCorrection({ mine, history }, content) {
  if (content.status || !mine) return false;
  if (!mine.status)
    return !isSameAnswer(mine, { ...content, sentiment: mine.sentiment && content.sentiment });
  return history.some(
    (one) => !one.status && !one.undoes && !history.some(({ undoes }) => undoes === one.id),
  );
}

/**
 * A hidden repeat does not count, so its correction also goes to the item's first turn, as in work_repeats.c.
 * @param {Slot} slot
 * @param {Verdict} content
 * @param {{undoes?: string, isNoStep?: boolean, group?: number}} [how]
 */
function append(slot, content, how = {}) {
  const { turn, unit, mine } = slot;
  const isRepeat = unit.slot.repeat && !turn.isPractice;
  const first = isRepeat && slotsByName.get(slotName(turn.item, { ...unit.slot, repeat: 0 }));
  if (!first || !isDone(first) || how.undoes || !isCorrection(slot, content))
    return appendOne(slot, content, how);
  const group = how.group ?? nextAt();
  const carried = { ...content, repeat: undefined, flagged: first.mine?.flagged, note: first.mine?.note };
  for (const key of /** @type {const} */ (["sentiment", "correction", "english", "type"]))
    if (!mine?.[key]) carried[key] ??= first.mine?.[key];
  appendOne(slot, content, { group });
  appendOne(first, carried, { group });
}

/**
 * @param {Slot} slot
 * @returns {Verdict}
 */
function currentVerdict(slot) {
  if (slot.hasRival) throw new Refusal("You have two answers here; give one again first");
  return slot.mine ?? { status: "unjudged" };
}

/**
 * What outlives a new answer, with the time that this one took.
 * @param {Slot} slot
 * @returns {Verdict}
 */
function stamped(slot) {
  return {
    flagged: slot.mine?.flagged,
    note: slot.mine?.note,
    seconds: Math.round((performance.now() - view.shownAt) / 10) / 100,
    guideline: slot.unit.given.guideline,
    time: new Date().toISOString().replace(/\.\d+/, ""),
  };
}

/**
 * Whose answers the person can have in mind: also those that another task of the page showed on the item.
 * @param {Slot} slot
 * @returns {Verdict}
 */
function circumstances(slot) {
  const { task, turn, unit } = slot;
  const others = pack.tasks.filter((other) => !unit.slot.of && task.topic && other.topic === task.topic);
  const revealing = others
    .flatMap((other) => (other === task ? [] : slotsOf(other)))
    .filter((other) => other.turn.item === turn.item && (other.unit.slot.of || other.turn.isPractice));
  const key = unit.solution && isDone(slot) ? [KEY_ALIAS] : [];
  return {
    ...unit.given,
    visible: unionOf([unit.given.visible, key, ...revealing.map((one) => one.mine?.visible)]),
  };
}

/** @param {Verdict} answer */
function saveAnswer(answer) {
  const given = circumstances(view.slot);
  append(view.slot, {
    ...given,
    ...answer,
    ...stamped(view.slot),
    visible: unionOf([given.visible, answer.visible]),
  });
}

/** @param {MarkedSpan[]} spans */
function saveDraft(spans) {
  const now = currentVerdict(view.slot);
  // Deleting the last span must not come to mean that the output is clean.
  const staysAnswered = !now.status && (spans.length > 0 || !now.spans?.length);
  saveAnswer({ spans, status: staysAnswered ? undefined : "unjudged" });
}

/**
 * Sets one field on each slot and keeps the others. A label makes it answered.
 * @param {Slot[]} slots
 * @param {"label" | "sentiment" | "correction" | "english" | "type"} field
 * @param {string | undefined} value
 */
function saveField(slots, field, value) {
  for (const slot of slots) {
    if (slot.turn.isPractice && slot !== view.slot)
      throw new Refusal("Practice items are answered one at a time");
    if (field === "sentiment" && !isAnswered(slot))
      throw new Refusal(`Item ${slot.number + 1} needs a label before a sentiment`);
    if (field !== "label") currentVerdict(slot);
  }
  const group = slots.length > 1 ? nextAt() : undefined;
  for (const slot of slots) {
    const status = field === "label" ? undefined : currentVerdict(slot).status;
    const content = {
      ...answerOf(slot.mine),
      ...circumstances(slot),
      ...stamped(slot),
      [field]: value,
      status,
    };
    append(slot, group ? { ...content, seconds: undefined, together: slots.length } : content, { group });
  }
}

function saveSkip() {
  const { mine, task } = view.slot;
  const { correction, english, type } = task.type === "culture" && mine ? mine : answerOf();
  const spans = mine?.spans?.length ? mine.spans : undefined;
  const visible = mine?.spans && mine.visible;
  append(view.slot, { correction, english, type, spans, visible, ...stamped(view.slot), status: "skipped" });
}

/**
 * @param {string} problem
 * @param {string} reason
 */
function saveProblem(problem, reason) {
  append(view.slot, { ...stamped(view.slot), status: "skipped", flagged: true, note: reason, problem });
}

/** @param {Verdict} remark A flag or a note. */
function saveRemark(remark) {
  append(view.slot, { ...currentVerdict(view.slot), ...remark });
}

/** @param {string} rater */
function saveSeeing(rater) {
  const now = currentVerdict(view.slot);
  if (!now.visible?.includes(rater)) append(view.slot, { ...now, visible: [rater] }, { isNoStep: true });
}

/**
 * What the slot would hold without the step. One that settled two answers leaves the question open.
 * @param {Slot} slot
 * @param {Verdict} step
 * @returns {Verdict}
 */
function verdictBefore(slot, step) {
  const rival = slot.heads.find((head) => head.id !== step.id && !head.undoes && head.status !== "unjudged");
  const before = slot.history.filter((other) => step.replaces?.includes(other.id ?? ""));
  return (
    rival ??
    (before.every((other) => isSameAnswer(other, before[0])) ? before[0] : null) ?? { status: "unjudged" }
  );
}

/**
 * Takes back the last step in the task, and gives its slot and its verdict.
 * @param {Task} task
 */
function undoLastStep(task) {
  const undone = new Set(log.steps.map((step) => step.verdict.undoes));
  const open = log.steps.filter(
    ({ verdict }) => verdict.task === task.name && !verdict.undoes && !undone.has(verdict.id),
  );
  const last = open[open.length - 1];
  let result;
  for (const step of open
    .filter((one) => one === last || (one.group && one.group === last.group))
    .reverse()) {
    const slot = /** @type {Slot} */ (slotOfStep(step));
    append(slot, verdictBefore(slot, step.verdict), { undoes: step.verdict.id });
    result = { slot, verdict: step.verdict };
  }
  return result;
}
