// The frame around every task: its header, its common buttons and keys, and drawing it all.

const TABLE_KEYS = "% Ctrl-O";

function isInsideItem() {
  return view.mode === "card" && (view.slot.task.type === "spans" || view.slot.task.type === "rank");
}

function itemActions() {
  return [
    // F5 skips in the terminal, but in a browser people press it to reload.
    action("s", "Skip this one, and move on", skip),
    action("! F8", "Flag this one, or remove the flag", toggleFlag),
    action("m # F7", "Write a note on this one", askNote),
    motion("n >", "Go to the next item", () => stepTurn(1)),
    motion("p <", "Go to the previous item", () => stepTurn(-1)),
    motion("Right l", "Go to the next one", () => stepSlot(1)),
    motion("Left h", "Go to the previous one", () => stepSlot(-1)),
  ];
}

/** The first that has a key gets it. */
function currentActions() {
  const own = {
    card: () => [...screenOf(view.slot.task).actions(), ...itemActions()],
    table: () => [...tableActions(), ...(isOnRow() ? itemActions() : [])],
    feedback: () => [action("Enter Space Right n", "Continue to the next one", advance), ...scrollActions()],
    finished: () => [
      action("Enter", "Go on to the next task, or send back", goOnFromFinish),
      action("Tab", "List what you skipped", () => openTable("Skipped")),
      action("Left p < n >", "Look back over your answers", () => goTo(view.slot)),
    ],
  };
  return [
    ...own[view.mode](),
    ...(maskCursor ? [] : additionActions()),
    action("u F9 Ctrl-Z", "Take back your last step", undo),
    action(TABLE_KEYS, "Show a table of your answers", () =>
      view.mode === "table" ? leaveTable() : openTable(),
    ),
    action("i F2", "Read the guideline", () => showGuideline()),
    action("Ctrl-S", "Send back: save a file of your answers", sendBack),
    action("? F1", "List the keys", showKeys),
  ];
}

function drawHeader() {
  const slots = slotsOf(view.slot.task).filter((slot) => !isAddition(slot));
  const done = slots.filter(isDone).length;
  const unsent = countUnsent();
  const tabs = pack.tasks.map((task) =>
    button(`${slotsOf(task).some(isOpen) ? "" : "✓ "}${task.name}`, "", () => startTask(task), {
      kind: "plain",
      isOn: task === view.slot.task,
    }),
  );
  const kept = canKeep() ? "kept in this browser" : "NOT kept";
  const state = unsent
    ? `${unsent.toLocaleString("en")} not sent yet · ${kept}`
    : log.steps.length
      ? "All in your last file"
      : "";
  return element(
    "header",
    {},
    element(
      "h1",
      {},
      element("bdi", {}, pack.person),
      tabs.length === 1 && element("span.quiet", {}, ` · ${view.slot.task.name}`),
    ),
    tabs.length > 1 && element("nav.row", { "aria-label": "Tasks" }, tabs),
    element(
      "div.progress",
      {},
      element("progress", { max: slots.length, value: done, "aria-label": "Progress" }),
      element("span", {}, `${done.toLocaleString("en")} of ${slots.length.toLocaleString("en")} done`),
    ),
    element("span.state", { class: canKeep() ? "quiet" : "warning" }, state),
    element(
      "div.row",
      {},
      button("Guideline", "i", () => showGuideline(), { kind: "plain" }),
      button("My answers", TABLE_KEYS[0], () => openTable(), { kind: "plain" }),
      button("Help", "?", showKeys, { kind: "plain" }),
      button("Send back", "", sendBack, { kind: unsent ? "due" : "" }),
    ),
  );
}

function drawBanners() {
  const warning =
    "This browser cannot keep your answers: its storage is full or switched off. Press “Send back” before you close the page, and use “Resume from a file” next time.";
  const isPractice = view.slot.turn.isPractice && (view.mode === "card" || view.mode === "feedback");
  return element(
    "div",
    {},
    element("div", { role: "alert" }, !canKeep() && element("p.banner.alarm", {}, warning)),
    isPractice &&
      element(
        "p.banner",
        {},
        element("b", {}, "Practice. "),
        "This one does not count. You see the right answer after yours.",
      ),
  );
}

function drawTools() {
  const { slot } = view;
  const { mine } = slot;
  const [previous, next] = isInsideItem() ? "pn" : "←→";
  const answer = describeSlot(slot);
  return element(
    "div.row.tools",
    {},
    button("Back", previous, () => stepSlot(-1), { kind: "plain", isOff: slot.index === 0 }),
    element("span.quiet", { "data-speak": true }, `Item ${(slot.number + 1).toLocaleString("en")}`),
    button("Next", next, () => stepSlot(1), { kind: "plain" }),
    element(
      "span.spring.mine",
      { "data-speak": true },
      answer &&
        element(
          "bdi",
          { class: isDone(slot) && isAnswered(slot) ? "good" : "warning" },
          `${isDone(slot) ? "✓ " : ""}${answer} `,
        ),
      mine?.note && element("bdi.quiet", {}, `Note: ${mine.note}`),
    ),
    button("Undo", "u", undo, { kind: "plain" }),
    button("Skip", "s", skip, { kind: "plain" }),
    button(mine?.flagged ? "Flagged" : "Flag", "!", toggleFlag, {
      kind: "plain",
      isOn: mine?.flagged === true,
    }),
    button("Note", "m", askNote, { kind: "plain" }),
  );
}

/** @returns {[Child, Child]} The stage, and what stands under it. */
function drawMode() {
  const screen = screenOf(view.slot.task);
  if (view.mode === "finished")
    return [drawFinished(), element("div.row", {}, button("Undo", "u", undo, { kind: "plain" }))];
  if (view.mode === "table") return [drawTable(), labelsInTable() && drawCultureChoices()];
  if (view.mode === "feedback")
    return [screen.drawSolution?.(view.slot.unit.solution ?? {}) ?? screen.draw(), drawFeedback()];
  return [screen.draw(), element("div.controls", {}, screen.drawChoices(), drawTools())];
}

/** @param {...(string | Node)} parts */
function speak(...parts) {
  elementById("speech").replaceChildren(...parts);
}

/** Gives a screen reader what is new, each text in its own language. */
function speakSlot() {
  const marked = [...document.querySelectorAll("#app [data-speak]")];
  const isWhole = view.isNewTurn && view.mode === "card" && view.slot.task.type !== "culture";
  const item = isWhole ? scrollers().slice(0, 1) : [];
  const copies = [...item, ...marked].map((part) => {
    const texts = [...part.querySelectorAll("[lang]")];
    const { lang } = pack.texts[view.slot.turn.text];
    const isOneText = texts.length > 0 && part.tagName === "DIV";
    return isOneText
      ? texts.map((text) => element("p", { lang: text.getAttribute("lang") ?? lang }, text.textContent))
      : [element("p", {}, part.textContent)];
  });
  speak(...copies.flat());
}

let followed = "";

/** Brings the cursor into view when it has moved, and otherwise leaves the scrolling to the person. */
function follow() {
  const marks = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#stage .follow")]);
  const now = `${view.slot.index} ${ranker.cursor} ${marks.map((mark) => mark.dataset.at)}`;
  if (view.isNewTurn && view.mode !== "table")
    for (const one of [elementById("stage"), ...scrollers()]) one.scrollTop = 0;
  const staysAtTop = view.isNewTurn && view.mode === "card" && view.slot.task.type === "rank";
  if ((now !== followed || view.isNewTurn) && !drag && !staysAtTop)
    for (const mark of marks.reverse()) mark.scrollIntoView({ block: "nearest" });
  followed = now;
}

function draw() {
  const [stage, controls] = drawMode();
  const label = "The item. Its keys work here; Shift+Tab goes to the buttons.";
  patchChildren(elementById("app"), [
    drawHeader(),
    drawBanners(),
    element("main", { id: "stage", tabindex: -1, class: view.slot.task.type, "aria-label": label }, stage),
    element("footer", { "aria-label": "Your answer" }, controls),
  ]);
  follow();
  if (view.isNewSlot) speakSlot();
  view.isNewTurn = view.isNewSlot = false;
}

function focusStage() {
  if (!dialogElement().open) document.getElementById("stage")?.focus({ preventScroll: true });
}

/**
 * Does what the person asked for, or says why not, and shows the outcome.
 * @param {() => void} run
 */
function perform(run) {
  elementById("notice").replaceChildren();
  try {
    run();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message, true);
  }
  draw();
}
