// Where the person is in their queue, and moving on.

/** @typedef {"card" | "table" | "feedback" | "finished"} ViewMode */

const view = {
  slot: /** @type {Slot} */ ({}),
  /** @type {ViewMode} */
  mode: "card",
  /** @type {Slot | undefined} Where to return after changing an earlier answer. */
  origin: undefined,
  shownAt: 0,
  /** What the next drawing must do: scroll to the top, and read the item out. */
  isNewTurn: true,
  isNewSlot: true,
};

/** @param {Task} task */
function screenOf(task) {
  /** @type {Record<string, TaskScreen>} */
  const screens = {
    culture: cultureScreen,
    rank: rankScreen,
    align: alignScreen,
    spans: spansScreen,
    label: labelScreen,
  };
  return screens[task.type];
}

/**
 * @param {Slot} slot
 * @param {ViewMode} [mode]
 */
function goTo(slot, mode = "card") {
  const isNewTurn = slot.turn !== view.slot.turn;
  view.isNewTurn ||= isNewTurn || mode !== view.mode;
  view.isNewSlot = true;
  view.slot = slot;
  view.mode = mode;
  if (mode !== "table") Object.assign(table, { filter: "All", anchor: undefined, listsAnswers: false });
  // Spans are marked over several visits, whose times add up.
  view.shownAt = performance.now() - 1000 * ((slot.mine?.spans && slot.mine.seconds) || 0);
  screenOf(slot.task).enter(isNewTurn);
}

function slotsOfTurn(slot = view.slot) {
  const first = slot.index - slot.turn.units.indexOf(slot.unit);
  return slotsOf(slot.task).slice(first, first + slot.turn.units.length);
}

/** @param {Slot} slot */
function isOpen(slot) {
  return !isDone(slot);
}

function firstOpenTask() {
  return pack.tasks.find((task) => slotsOf(task).some(isOpen));
}

/**
 * Starts on the draft that was last edited, or else on the first open question.
 * @param {Task} task
 */
function openTask(task) {
  const slots = slotsOf(task);
  const last = log.steps.filter(({ verdict }) => verdict.task === task.name && !verdict.undoes).pop();
  const edited = last && slotOfStep(last);
  const isDraft = edited?.mine && ((isOpen(edited) && edited.mine.spans) || awaitsSentiment(edited));
  const open = slots.find(isOpen);
  view.origin = undefined;
  goTo(open && isDraft ? edited : (open ?? slots[0]), open ? "card" : "finished");
}

function advance() {
  const { slot, origin } = view;
  const slots = slotsOf(slot.task);
  const own = slotsOfTurn().filter(isOpen);
  const next =
    (origin && origin !== slot && slots.includes(origin) && isOpen(origin) ? origin : undefined) ??
    own.find((other) => other.index > slot.index) ??
    own[0] ??
    slots.find((other) => other.index > slot.index && isOpen(other)) ??
    slots.find(isOpen);
  view.origin = undefined;
  goTo(next ?? slot, next ? "card" : "finished");
  if (slot.turn.isPractice && next && !next.turn.isPractice)
    notify("Practice is over: from here on your answers count");
}

/** Leaves an addition that has just been withdrawn. */
function stayInQueue() {
  const { task, index } = view.slot;
  const slots = slotsOf(task);
  if (slots[index] === view.slot) return;
  if (view.mode === "table") goTo(slots[Math.min(index, slots.length - 1)], "table");
  else openTask(task);
}

/** After an answer or a skip. */
function moveOn() {
  const { slot } = view;
  if (slot.unit.solution) {
    goTo(slot, "feedback");
  } else {
    notify(
      element(
        "span",
        {},
        `${slot.number + 1}. `,
        drawHeadline(slot),
        ": ",
        element("bdi", {}, describeSlot(slot)),
      ),
    );
    advance();
  }
}

/** @param {number} direction */
function stepSlot(direction) {
  const next = slotsOf(view.slot.task)[view.slot.index + direction];
  if (next) goTo(next, view.mode);
  else if (direction > 0 && !slotsOf(view.slot.task).some(isOpen)) goTo(view.slot, "finished");
  else notify(`This is the ${direction > 0 ? "last" : "first"} item`);
}

/** @param {number} direction */
function stepTurn(direction) {
  const own = slotsOfTurn();
  const next = slotsOf(view.slot.task)[direction > 0 ? own[own.length - 1].index + 1 : own[0].index - 1];
  if (next) goTo(slotsOfTurn(next).find(isOpen) ?? slotsOfTurn(next)[0], view.mode);
  else notify(`This is the ${direction > 0 ? "last" : "first"} item`);
}

/** @param {Slot} slot */
function describeSlot(slot) {
  if (slot.hasRival) return "two answers; give one again";
  if (isSkipped(slot)) return slot.mine?.problem ? slot.mine.problem.replace("_", " ") : "skipped";
  return slot.mine && isAnswered(slot) ? screenOf(slot.task).describe(slot.mine, slot) : "";
}

function skip() {
  saveSkip();
  moveOn();
}

function toggleFlag() {
  saveRemark({ flagged: !view.slot.mine?.flagged || undefined });
  notify(view.slot.mine?.flagged ? "Flagged" : "The flag is removed");
}

function askNote() {
  askText({ title: "Note", text: view.slot.mine?.note, hint: "An empty note removes it." }, (note) => {
    if (note !== (view.slot.mine?.note ?? "")) saveRemark({ note: note || undefined });
  });
}

/**
 * @param {Slot} slot As it is after the undo.
 * @param {Verdict} undone
 */
function describeUndone(slot, undone) {
  const now = slot.mine ?? {};
  if (!now.added !== !undone.added) return undone.added ? "the addition" : "withdrawing the addition";
  if (!now.flagged !== !undone.flagged) return undone.flagged ? "the flag" : "removing the flag";
  if (now.note !== undone.note) return undone.note ? "the note" : "removing the note";
  if (undone.status === "skipped" && !isSkipped(slot)) return "the skip";
  const answer = undone.status ? "the last edit" : screenOf(slot.task).describe(undone, slot);
  return undone.together ? `${answer}, on ${counted(undone.together, "item")}` : answer;
}

function undo() {
  const unsaved = view.mode === "card" ? screenOf(view.slot.task).takeBack?.() : undefined;
  const undone = unsaved ? undefined : undoLastStep(view.slot.task);
  table.anchor = undefined;
  if (undone) goTo(undone.slot, view.mode === "table" ? "table" : "card");
  stayInQueue();
  if (!undone && !unsaved) throw new Refusal("Nothing to undo");
  notify(`Undone: ${undone ? describeUndone(undone.slot, undone.verdict) : unsaved}`);
}
