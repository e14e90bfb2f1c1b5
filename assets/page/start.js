// Listens to the keyboard, the pointer and other tabs, and opens the page where the person left it.

const DOUBLE_CLICK_MS = 300;

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.defaultPrevented || dialogElement().open || !(event.target instanceof Element)) return;
  const isOnStage = event.target.id === "stage" || event.target === document.body;
  // Away from the stage, these walk the buttons and press them.
  if (
    !isOnStage &&
    (event.key === "Tab" || (event.target.matches("button") && /^(Enter| )$/.test(event.key)))
  )
    return;
  if (!isOnStage && event.target.matches(".scroller") && /^(Arrow(Up|Down)|Page|Home|End)/.test(event.key))
    return;
  if (!isOnStage && event.key === "Escape") return focusStage();
  const found = findAction(currentActions(), event);
  if (!found) return;
  event.preventDefault();
  if (event.repeat && !found.repeats) return;
  perform(found.run);
  focusStage();
}

/**
 * Runs before the element's own handler would, so that every click ends in a drawing.
 * @param {MouseEvent} event
 */
function handleClick(event) {
  const target = event.composedPath().find((node) => node instanceof HTMLElement && node.onclick);
  if (!(target instanceof HTMLElement)) return;
  event.stopPropagation();
  // The second half of a double click would answer the next item unseen.
  if (event.detail > 1 && target.matches(".choice") && performance.now() - view.shownAt < DOUBLE_CLICK_MS)
    return;
  perform(() => target.onclick?.call(target, /** @type {PointerEvent} */ (event)));
  if (event.detail > 0 || !target.isConnected || target.matches(":disabled")) focusStage();
}

async function catchUp() {
  await syncStorage();
  stayInQueue();
  if (view.mode === "finished" && slotsOf(view.slot.task).some(isOpen)) openTask(view.slot.task);
  draw();
}

function listen() {
  const app = elementById("app");
  document.addEventListener("keydown", handleKey);
  app.addEventListener("click", handleClick, true);
  app.addEventListener("pointerdown", startDrag);
  app.addEventListener("pointermove", continueDrag);
  app.addEventListener("pointerup", endDrag);
  app.addEventListener("pointercancel", cancelDrag);
  dialogElement().addEventListener("close", focusStage);
  storage.channel = new BroadcastChannel(`assay/${pageId}`);
  storage.channel.onmessage = catchUp;
  addEventListener("focus", catchUp);
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    resumeFromFile(event.dataTransfer.files[0]);
  });
  addEventListener("beforeunload", (event) => {
    if (countUnsent() && !isAllKept()) event.preventDefault();
  });
}

async function start() {
  listSlots();
  await openStorage();
  const last = log.steps.length ? slotOfStep(log.steps[log.steps.length - 1])?.task : undefined;
  document.title = `${pack.person} · ${pack.tasks.map((task) => task.name).join(", ")} · Assay`;
  openTask(last && slotsOf(last).some(isOpen) ? last : (firstOpenTask() ?? last ?? pack.tasks[0]));
  listen();
  draw();
  focusStage();
  if (log.steps.length === 0) showWelcome();
  else notify(`Welcome back: this browser has kept your work on ${counted(countWorkedOn(), "item")}`);
}

start();
