// The table of one's own answers: look through them, change one, and in `culture` label many at once.

const ROWS_AT_ONCE = 25;

/** @type {Record<string, (slot: Slot) => boolean>} */
const TABLE_FILTERS = {
  All: () => true,
  Unfinished: (slot) => isOpen(slot) || awaitsSentiment(slot),
  Skipped: (slot) => !slot.turn.isPractice && isSkipped(slot),
  Flagged: (slot) => !slot.turn.isPractice && slot.mine?.flagged === true,
  Noted: (slot) => !slot.turn.isPractice && slot.mine?.note !== undefined,
};

const table = {
  filter: "All",
  /** False for the table that Tab opens in `culture`, and closes again. */
  listsAnswers: false,
  /** @type {Slot | undefined} The other end of a run of rows. */
  anchor: undefined,
};

function tableRows() {
  return listedSlots().filter((slot) => TABLE_FILTERS[table.filter](slot));
}

function listedSlots() {
  const slots = slotsOf(view.slot.task);
  if (!table.listsAnswers) return slots;
  return slots.filter(
    ({ mine }) => mine && (mine.status !== "unjudged" || mine.spans || mine.flagged || mine.note),
  );
}

/** @param {Slot} slot */
function rowAfter(slot) {
  return tableRows().find((row) => row.index > slot.index);
}

function selectedSlots() {
  const { slot } = view;
  if (view.mode !== "table" || !table.anchor) return [slot];
  const ends = [slot.index, table.anchor.index];
  const run = tableRows().filter((row) => Math.min(...ends) <= row.index && row.index <= Math.max(...ends));
  return run.length ? run : [slot];
}

function openTable(filter = "All") {
  if (view.mode === "card") view.origin ??= view.slot;
  Object.assign(table, { filter, anchor: undefined, listsAnswers: true });
  const rows = tableRows();
  goTo(
    rows.includes(view.slot) ? view.slot : (rows[filter === "All" ? rows.length - 1 : 0] ?? view.slot),
    "table",
  );
}

/** @param {number} direction */
function stepFilter(direction) {
  const names = Object.keys(TABLE_FILTERS);
  openTable(names[(names.indexOf(table.filter) + direction + names.length) % names.length]);
}

function leaveTable() {
  const { origin, slot } = view;
  if (table.anchor) return toggleRun();
  const wasListing = table.listsAnswers;
  view.origin = undefined;
  goTo(origin && slotsOf(slot.task).includes(origin) ? origin : slot);
  if (wasListing && !origin && !slotsOf(slot.task).some(isOpen)) goTo(slot, "finished");
}

/** @param {number} count */
function moveInTable(count) {
  const rows = tableRows();
  const index = rows.filter((row) => row.index < view.slot.index).length;
  goTo(rows[Math.max(0, Math.min(index + count, rows.length - 1))] ?? view.slot, "table");
}

function toggleRun() {
  table.anchor = view.mode === "table" && table.anchor ? undefined : view.slot;
  goTo(view.slot, "table");
}

/** @param {number} direction */
function extendRun(direction) {
  if (view.mode !== "table" || !table.anchor) toggleRun();
  moveInTable(direction);
}

/** A filter may leave no row for the keys to act on. */
function isOnRow() {
  return tableRows().includes(view.slot);
}

function labelsInTable() {
  return view.slot.task.type === "culture" && isOnRow();
}

function tableActions() {
  const labelling = [
    action("v Space", "Start or end a run of rows", toggleRun),
    motion("Shift-Down", "Select down to the next row", () => extendRun(1)),
    motion("Shift-Up", "Select up to the previous row", () => extendRun(-1)),
  ];
  return [
    action(table.listsAnswers ? "Enter" : "Enter Tab", "Open this one", () => goTo(view.slot)),
    action(table.listsAnswers ? "Tab Right l" : "Right l", "Show the next kind of answers", () =>
      stepFilter(1),
    ),
    action("Left h", "Show the kind before", () => stepFilter(-1)),
    action("Esc", "Drop the selection, or go back to where you were", leaveTable),
    motion("Down j", "Move down", () => moveInTable(1)),
    motion("Up k", "Move up", () => moveInTable(-1)),
    motion("PgDn", "Move down a page", () => moveInTable(ROWS_AT_ONCE)),
    motion("PgUp", "Move up a page", () => moveInTable(-ROWS_AT_ONCE)),
    action("Home g", "Go to the start", () => moveInTable(-Infinity)),
    action("End G", "Go to the end", () => moveInTable(Infinity)),
    ...(labelsInTable() ? [...labelling, ...labellingActions()] : []),
  ];
}

/**
 * @param {Slot} slot
 * @param {boolean} isSelected
 */
function drawRow(slot, isSelected) {
  const position = slot.number + 1;
  const { turn, mine } = slot;
  const isInHand = slot === view.slot;
  const gloss = culture.showsLatin ? pack.texts[turn.text].latin : corrected(turn, mine).english;
  const isCorrected = slot.task.type === "culture" && (mine?.correction || mine?.english || mine?.type);
  const remarks = [
    turn.isPractice && "practice",
    mine?.added ? "added by you" : isCorrected && "corrected",
    mine?.flagged && "⚑ flagged",
    mine?.note,
  ];
  return element(
    "tr",
    {
      class: `${isInHand ? "current follow" : ""} ${isSelected ? "selected" : ""}`,
      "data-speak": isInHand,
      onclick: () => goTo(slot),
    },
    element(
      "td",
      {},
      element("button.plain", { type: "button", "aria-label": `Open item ${position}` }, String(position)),
    ),
    element("td", {}, drawHeadline(slot), gloss && element("bdi.quiet", {}, ` ${gloss}`)),
    element("td", { class: isAnswered(slot) ? "good" : "warning" }, element("bdi", {}, describeSlot(slot))),
    element("td.quiet", {}, element("bdi", {}, remarks.filter(Boolean).join(" · "))),
  );
}

function drawTable() {
  const all = listedSlots();
  const rows = tableRows();
  const index = Math.min(
    rows.filter((row) => row.index < view.slot.index).length,
    Math.max(rows.length - 1, 0),
  );
  const first = index - (index % ROWS_AT_ONCE);
  const page = rows.slice(first, first + ROWS_AT_ONCE);
  const selected = new Set(table.anchor ? selectedSlots() : []);
  const filters = Object.entries(TABLE_FILTERS).map(([name, passes]) =>
    button(`${name} ${all.filter(passes).length.toLocaleString("en")}`, "", () => openTable(name), {
      isOn: name === table.filter,
    }),
  );
  const pager = rows.length > ROWS_AT_ONCE && [
    button("‹", "", () => moveInTable(-ROWS_AT_ONCE), { name: "Previous rows", isOff: first === 0 }),
    element("span.quiet", {}, `${first + 1}–${first + page.length}`),
    button("›", "", () => moveInTable(ROWS_AT_ONCE), {
      name: "Next rows",
      isOff: first + page.length === rows.length,
    }),
  ];
  const titles = ["#", "Item", "Your answer", "Remarks"].map((title) =>
    element("th", { scope: "col" }, title),
  );
  return element(
    "section.pane.answers",
    { "aria-label": "My answers" },
    element(
      "div.row.start",
      {},
      filters,
      element("span.spring", {}),
      pager,
      button("Back", "Esc", leaveTable),
    ),
    element(
      "div.scroller",
      {},
      element(
        "table",
        {},
        element("thead", {}, element("tr", {}, titles)),
        element(
          "tbody",
          {},
          page.map((slot) => drawRow(slot, selected.has(slot))),
        ),
      ),
      rows.length === 0 && element("p.quiet", {}, "There are none."),
    ),
  );
}
