// The person's steps, which are only ever added to.

const log = {
  /** @type {Step[]} In the order of `at`. */
  steps: [],
  /** @type {Set<string | undefined>} */
  ids: new Set(),
  /** The `at` of the latest step that is in a saved file. */
  sentAt: 0,
};

/**
 * @param {Step | undefined} step From storage or a file, and so of any shape.
 * @returns {step is Step}
 */
function isOwnStep(step) {
  return (
    typeof step?.at === "number" &&
    typeof step.verdict?.id === "string" &&
    (slotOfStep(step) !== undefined || typeof step.added?.text === "string")
  );
}

/**
 * Returns those that were new.
 * @param {Step[]} steps
 */
function learnSteps(steps) {
  const fresh = [];
  for (const step of steps.sort((a, b) => a.at - b.at)) {
    if (step.added) learnAddition(step);
    const slot = slotOfStep(step);
    if (!slot || log.ids.has(step.verdict.id)) continue;
    log.ids.add(step.verdict.id);
    log.steps.push(step);
    addToSlot(slot, step.verdict);
    slot.changedAt = Math.max(slot.changedAt ?? 0, step.at);
    fresh.push(step);
  }
  log.steps.sort((a, b) => a.at - b.at);
  if (fresh.some((step) => isAddition(/** @type {Slot} */ (slotOfStep(step))))) numberSlots();
  return fresh;
}

function latestAt() {
  return log.steps[log.steps.length - 1]?.at ?? 0;
}

function nextAt() {
  return Math.max(Date.now(), latestAt() + 1);
}

function noteSent() {
  log.sentAt = latestAt();
  keep([["sent", log.sentAt]]);
}

/** How many questions have changed since the last file was saved. */
function countUnsent() {
  let count = 0;
  for (const slot of slotsByName.values()) count += Number((slot.changedAt ?? 0) > log.sentAt);
  return count;
}

function countWorkedOn() {
  return new Set(log.steps.map((step) => slotOfStep(step)?.turn)).size;
}
