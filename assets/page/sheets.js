// What the page says by itself: the welcome, the guideline, the keys, practice's feedback and the last screen.

const MOST_SKIPPED_NAMED = 8;

/** @param {Task} task */
function drawGuideline(task) {
  return task.guideline
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => element(/^#+ /.test(line) ? "h3" : "p", { dir: "auto" }, line.replace(/^#+ /, "")));
}

/** @param {() => void} [after] */
function showGuideline(after) {
  showSheet("Guideline", drawGuideline(view.slot.task), { label: after && "Start", after });
}

function showWelcome() {
  const turns = pack.tasks.flatMap((task) => task.turns);
  const units = turns.flatMap((turn) => turn.units).length;
  const answers = units > turns.length ? `, with ${counted(units, "answer")} to give` : "";
  const points = [
    `You have ${counted(turns.length, "item")}${answers}. Click your answer, or press the key shown on it.`,
    "Each answer is kept in this browser at once, so you can stop, and open this same file later. Do not use a private window, which forgets everything when it closes.",
    "When you finish, and at the end of each day, press “Send back”. It saves a small file for you to send.",
  ];
  showSheet(
    `Welcome, ${pack.person}`,
    [
      element("p.lead", {}, screenOf(view.slot.task).invitation),
      element(
        "ol",
        {},
        points.map((point) => element("li", {}, point)),
      ),
      element("hr", {}),
      drawGuideline(view.slot.task),
    ],
    {
      label: "Start",
      others: [button("Resume from a file…", "", askForAnswerFile)],
      after: () => goTo(view.slot, view.mode),
    },
  );
}

function showKeys() {
  const taken = new Set();
  const rows = currentActions().flatMap(({ keys, help }) => {
    const own = keys.split(" ").filter((key) => !taken.has(key) && taken.add(key));
    const caps = own.map((key) => [element("kbd", {}, key), " "]);
    return own.length ? [element("tr", {}, element("td", {}, caps), element("td", {}, help))] : [];
  });
  const notes =
    "Keys work in any keyboard layout. Shift+Tab goes to the buttons, and Esc comes back. Ctrl+F finds a word.";
  showSheet(
    "Help",
    [
      element(
        "p",
        {},
        "To go on at another computer, press “Send back” here, and “Resume from a file” there.",
      ),
      element("p.quiet", {}, notes),
      element("table.keys", {}, element("tbody", {}, rows)),
    ],
    {
      others: [button("Resume from a file…", "", askForAnswerFile)],
    },
  );
}

function drawFeedback() {
  const { slot } = view;
  const screen = screenOf(slot.task);
  const solution = slot.unit.solution ?? {};
  const isRight = slot.mine && isAnswered(slot) && screen.agrees(slot.mine, solution);
  const miss = slot.mine && screen.isClose?.(slot.mine, solution) ? "≈ Close." : "✗ Not right.";
  const outcome = !isAnswered(slot) ? "Skipped." : isRight ? "✓ Right." : miss;
  const word = (/** @type {Verdict} */ verdict) => screen.quote?.(verdict) ?? screen.describe(verdict, slot);
  return [
    element(
      "p.ask",
      { "data-speak": true },
      element("b", { class: isRight ? "good" : "warning" }, outcome),
      " The right answer: ",
      element("b", {}, word(solution)),
      !isRight && isAnswered(slot) && [" · Yours: ", element("b", {}, word(slot.mine ?? {}))],
    ),
    element("div.row", {}, button("Continue", "Enter", advance, { kind: "choice primary" })),
  ];
}

/** @param {Task} task */
function startTask(task) {
  openTask(task);
  if (!slotsOf(task).some((slot) => slot.mine)) showGuideline(() => goTo(view.slot, view.mode));
}

/** The next task while there is one, and then sending back. */
function goOnFromFinish() {
  const next = firstOpenTask();
  if (next) startTask(next);
  else sendBack();
}

/**
 * @param {string} what
 * @param {Slot[]} slots
 * @param {string} filter
 */
function drawLeftovers(what, slots, filter) {
  if (slots.length === 0) return undefined;
  const named = slots
    .slice(0, MOST_SKIPPED_NAMED)
    .map((slot) =>
      element(
        "button.quote",
        { type: "button", onclick: () => goTo(slot) },
        element("b", {}, String(slot.number + 1)),
        drawHeadline(slot),
      ),
    );
  const more =
    slots.length > named.length &&
    button(`All ${slots.length}…`, "", () => openTable(filter), { kind: "plain" });
  return element(
    "div.aside",
    {},
    element("h2", {}, `${what}: ${slots.length}`),
    element("div.row", {}, named, more),
  );
}

function drawFinished() {
  const slots = slotsOf(view.slot.task);
  const real = slots.filter((slot) => !slot.turn.isPractice);
  const next = firstOpenTask();
  const last = countUnsent()
    ? "One step is left: send your answers back."
    : "Thank you. If you have sent the file, you can close this page.";
  return element(
    "div.card",
    {},
    element(
      "div.headline",
      { "data-speak": true },
      element("p.finished.good", {}, next ? "✓ This task is done" : "✓ All done"),
      element(
        "p",
        {},
        `${counted(real.filter(isAnswered).length, "answer")}. `,
        next ? `Next comes ${next.name}.` : last,
      ),
    ),
    element(
      "div.row",
      {},
      button(next ? `Go on to ${next.name}` : "Send back", "Enter", goOnFromFinish, {
        kind: "choice primary",
      }),
      button("Look over my answers", TABLE_KEYS[0], () => openTable(), { kind: "choice" }),
      canAdd() && button("Add your own", "+", askAddition, { kind: "choice" }),
    ),
    drawLeftovers("Skipped", real.filter(isSkipped), "Skipped"),
    drawLeftovers("Flagged", real.filter(TABLE_FILTERS.Flagged), "Flagged"),
    drawLeftovers("Without a sentiment", real.filter(awaitsSentiment), "Unfinished"),
  );
}
