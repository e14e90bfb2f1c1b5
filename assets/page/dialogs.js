// What opens over the page: a list to choose from, a sheet to read; and notices.

function dialogElement() {
  return /** @type {HTMLDialogElement} */ (elementById("dialog"));
}

function closeDialog() {
  dialogElement().close();
  dialogElement().replaceChildren();
  focusStage();
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {HTMLElement[]} buttons
 * @param {(event: KeyboardEvent) => void} [onKey]
 */
function openDialog(title, content, buttons, onKey) {
  const dialog = dialogElement();
  dialog.replaceChildren(
    element("h2", { id: "dialog-title" }, title),
    element("div.dialog-body", { tabindex: -1, id: "dialog-body" }, content),
    element("div.row.end", {}, buttons),
  );
  dialog.onkeydown = onKey ?? null;
  if (!dialog.open) dialog.showModal();
  elementById("dialog-body").focus();
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {{label?: string, others?: HTMLElement[], after?: () => void}} [more]
 */
function showSheet(title, content, more = {}) {
  const leave = () => {
    closeDialog();
    more.after?.();
  };
  const done = button(more.label ?? "Close", "Enter", () => perform(leave), { kind: "primary" });
  openDialog(title, content, [...(more.others ?? []), done], (event) => {
    if (event.key !== "Enter" || event.repeat || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    perform(leave);
  });
}

/**
 * @param {string} title
 * @param {string[]} choices
 * @param {number} selected
 * @param {(index: number) => void} choose
 */
function askChoice(title, choices, selected, choose) {
  const buttons = choices.map((choice, index) =>
    button(choice, "", () =>
      perform(() => {
        closeDialog();
        choose(index);
      }),
    ),
  );
  openDialog(title, element("div.menu", {}, buttons), [button("Cancel", "Esc", closeDialog)], (event) => {
    const direction = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (!direction) return;
    event.preventDefault();
    buttons[buttons.indexOf(/** @type {HTMLElement} */ (event.target)) + direction]?.focus();
  });
  buttons[Math.max(selected, 0)].focus();
}

/**
 * Shown until the next action.
 * @param {string | HTMLElement} message
 */
function notify(message, isWarning = false) {
  elementById("notice").replaceChildren(element("p", { class: isWarning && "warning" }, message));
}
