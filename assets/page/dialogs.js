// What opens over the page: a text to type, a list to choose from, a sheet to read; and notices.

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

/** @typedef {{title: string, text?: string, lang?: string, hint?: string}} Field */

/**
 * `accept` may refuse, and the dialog then stays with what was typed.
 * @param {string} title
 * @param {Field[]} fields
 * @param {(texts: string[]) => void} accept
 */
function askTexts(title, fields, accept) {
  const inputs = fields.map((field) => {
    const dir = field.text ? directionOf({ text: field.text, lang: field.lang }) : "auto";
    const input = element("textarea", { rows: 2, lang: field.lang, dir, spellcheck: "false" }, field.text);
    return /** @type {HTMLTextAreaElement} */ (input);
  });
  const complaint = element("p.warning", { role: "alert" });
  const save = () =>
    perform(() => {
      try {
        accept(inputs.map((input) => input.value.trim()));
        closeDialog();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        complaint.textContent = error.message;
      }
    });
  const labels = fields.map((field, i) =>
    element(
      "label",
      {},
      element("span", { class: field.title === title && "unseen" }, field.title),
      inputs[i],
      field.hint && element("small", {}, field.hint),
    ),
  );
  const buttons = [button("Cancel", "Esc", closeDialog), button("Save", "Enter", save, { kind: "primary" })];
  openDialog(title, [labels, complaint], buttons, (event) => {
    // An input method's Enter only settles its letters. Safari tells that by the code 229 alone.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    if (event.target instanceof HTMLButtonElement || event.shiftKey) return;
    event.preventDefault();
    save();
  });
  inputs[0].focus();
  inputs[0].setSelectionRange(inputs[0].value.length, inputs[0].value.length);
}

/**
 * @param {Field} field
 * @param {(text: string) => void} accept
 */
function askText(field, accept) {
  askTexts(field.title, [field], ([text]) => accept(text));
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
