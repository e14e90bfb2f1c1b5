// The panes that several tasks share: what comes before an item, its input, and scrolling them by keys.

let scrolledPane = 0;

/** @param {Turn} turn */
function drawPreamble(turn) {
  return (turn.preamble ?? []).map(({ title, text }) =>
    element(
      "div.preamble",
      {},
      element("h3", {}, title),
      drawText(pack.texts[text], [], { kind: title === "Question" ? "question" : "" }),
    ),
  );
}

/**
 * The output beside its input; or alone, under its question.
 * @param {Turn} turn
 * @param {TextMark[]} outputMarks
 * @param {TextMark[]} inputMarks
 */
function drawOutputAndInput(turn, outputMarks, inputMarks) {
  const output = drawText(pack.texts[turn.text], outputMarks, { name: "output" });
  const title = capitalised(turn.kind);
  if (turn.source === undefined) return element("div.panes", {}, pane(title, drawPreamble(turn), output));
  const input = drawText(pack.texts[turn.source], inputMarks, { name: "input", passages: turn.passages });
  return element("div.panes", {}, pane(title, output), pane("Input", drawPreamble(turn), input));
}

function scrollers() {
  return [...document.querySelectorAll("#stage .scroller")];
}

/** @param {number} pages */
function scrollPane(pages) {
  const all = scrollers();
  const candidates = [all[scrolledPane % all.length], ...all, elementById("stage")];
  const scroller = candidates.find((one) => one && one.scrollHeight > one.clientHeight + 1);
  scroller?.scrollBy(0, pages * scroller.clientHeight);
}

function switchPane() {
  scrolledPane++;
  const all = scrollers();
  notify(
    `The arrows now scroll: ${all[scrolledPane % all.length]?.parentElement?.getAttribute("aria-label")}`,
  );
}

function scrollActions() {
  return [
    action("Tab", "Scroll the next pane", switchPane),
    motion("Down j", "Scroll down", () => scrollPane(0.15)),
    motion("Up k", "Scroll up", () => scrollPane(-0.15)),
    motion("PgDn", "Scroll down a page", () => scrollPane(0.85)),
    motion("PgUp", "Scroll up a page", () => scrollPane(-0.85)),
    action("Home g", "Scroll to the start", () => scrollPane(-1e4)),
    action("End G", "Scroll to the end", () => scrollPane(1e4)),
  ];
}
