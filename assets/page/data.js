// The pack that the page carries, with a slot for each of its units.

/** @type {PagePack} */
const pack = JSON.parse(elementById("data").textContent ?? "");
const pageId = elementById("data").dataset.page ?? "";

/** @type {Map<Task, Slot[]>} */
const slotsByTask = new Map();
/** @type {Map<string, Slot>} */
const slotsByName = new Map();

/**
 * @param {string} item
 * @param {Verdict} verdict
 */
function slotName(item, verdict) {
  return `${item} ${verdict.of ?? ""} ${verdict.part ?? ""} ${verdict.repeat ?? 0} ${verdict.task}`;
}

/** @param {Step} step */
function slotOfStep(step) {
  return slotsByName.get(slotName(step.item, step.verdict));
}

/** @param {Task} task */
function slotsOf(task) {
  return slotsByTask.get(task) ?? [];
}

/**
 * @param {Task} task
 * @param {Turn} turn
 */
function addTurn(task, turn) {
  for (const unit of turn.units) {
    /** @type {Slot} */
    const slot = { task, turn, unit, number: 0, index: 0, history: [], heads: [], hasRival: false };
    for (const verdict of unit.earlier ?? []) addToSlot(slot, verdict);
    slotsByName.set(slotName(turn.item, unit.slot), slot);
  }
}

/** Numbers each task's slots, without the additions that were withdrawn. */
function numberSlots() {
  for (const task of pack.tasks) slotsByTask.set(task, []);
  for (const slot of slotsByName.values()) {
    if (isAddition(slot) && !slot.heads.some((head) => head.added)) continue;
    const slots = slotsOf(slot.task);
    const last = slots[slots.length - 1];
    slot.number = last ? last.number + Number(last.turn !== slot.turn) : 0;
    slot.index = slots.push(slot) - 1;
  }
}

function listSlots() {
  for (const task of pack.tasks) for (const turn of task.turns) addTurn(task, turn);
  numberSlots();
}

/** @param {Slot} slot */
function isAddition(slot) {
  return slot.turn.added !== undefined || slot.unit.earlier?.some((verdict) => verdict.added) === true;
}

/**
 * @param {Slot} slot
 * @param {Verdict} verdict
 */
function addToSlot(slot, verdict) {
  slot.history.push(verdict);
  const replaced = new Set(slot.history.flatMap((other) => other.replaces ?? []));
  slot.heads = slot.history.filter((other) => !replaced.has(other.id ?? ""));
  const closed = slot.heads.filter((head) => head.status !== "unjudged");
  slot.mine = closed[closed.length - 1] ?? slot.heads[slot.heads.length - 1];
  slot.hasRival = closed.some((head) => !isSameAnswer(head, closed[0]));
}

/**
 * The answer alone, without how it was given.
 * @param {Verdict} [verdict]
 * @returns {Verdict}
 */
function answerOf(verdict = {}) {
  const { label, sentiment, correction, english, type, grade, ranks, spans } = verdict;
  return { label, sentiment, correction, english, type, grade, ranks, spans };
}

/**
 * @param {Verdict} a
 * @param {Verdict} b
 */
function isSameAnswer(a, b) {
  return a.status === b.status && JSON.stringify(answerOf(a)) === JSON.stringify(answerOf(b));
}

/** @param {Slot} slot */
function isDone(slot) {
  return slot.mine !== undefined && slot.mine.status !== "unjudged" && !slot.hasRival;
}

/** @param {Slot} slot */
function isAnswered(slot) {
  return slot.mine !== undefined && !slot.mine.status;
}

/** @param {Slot} slot */
function isSkipped(slot) {
  return slot.mine?.status === "skipped";
}
