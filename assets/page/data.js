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

function listSlots() {
  for (const task of pack.tasks) {
    /** @type {Slot[]} */
    const slots = [];
    task.turns.forEach((turn, number) => {
      for (const unit of turn.units) {
        /** @type {Slot} */
        const slot = {
          task,
          turn,
          unit,
          number,
          index: slots.length,
          history: [],
          heads: [],
          hasRival: false,
        };
        for (const verdict of unit.earlier ?? []) addToSlot(slot, verdict);
        slots.push(slot);
        slotsByName.set(slotName(turn.item, unit.slot), slot);
      }
    });
    slotsByTask.set(task, slots);
  }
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
