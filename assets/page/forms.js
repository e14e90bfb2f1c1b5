// Dialogs in which the person types.

/**
 * @typedef {object} Field
 * @property {string} title
 * @property {string} [text]
 * @property {string} [lang]
 * @property {string} [hint]
 * @property {boolean} [takesMask]
 * @property {string[]} [choices] In place of typing.
 */

/** @param {Field} field */
function makeInput({ text, lang, choices }) {
  const options =
    choices &&
    ["", ...choices].map((value) =>
      element("option", { value, selected: value === text }, capitalised(value)),
    );
  const dir = text ? directionOf({ text }) : "auto";
  const input = options
    ? element("select", {}, options)
    : element("textarea", { rows: 2, lang, dir, spellcheck: "false" }, text);
  return /** @type {HTMLTextAreaElement | HTMLSelectElement} */ (input);
}

/** @param {EventTarget | null} input */
function typeMask(input) {
  if (!(input instanceof HTMLTextAreaElement)) return;
  input.setRangeText(MASK, input.selectionStart, input.selectionEnd, "end");
  input.focus();
}

/**
 * Enter goes to the next field, and saves from the last. `accept` may refuse, and what was typed then stays.
 * @param {string} title
 * @param {Field[]} fields
 * @param {(texts: string[]) => void} accept
 */
function askTexts(title, fields, accept) {
  const inputs = fields.map(makeInput);
  const complaint = element("p.warning", { role: "alert" });
  const save = () =>
    perform(() => {
      try {
        accept(inputs.map((input) => input.value.trim()));
        closeDialog();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        complaint.textContent = error.message;
        complaint.scrollIntoView({ block: "nearest" });
      }
    });
  const rows = fields.map((field, i) =>
    element(
      "div.field",
      { class: field.choices && "short" },
      element(
        "label",
        {},
        element("span", { class: field.title === title && "unseen" }, field.title),
        inputs[i],
      ),
      field.takesMask && button(`Type ${MASK}`, "F3", () => typeMask(inputs[i]), { kind: "plain" }),
      field.hint && element("small", {}, field.hint),
    ),
  );
  const buttons = [button("Cancel", "Esc", closeDialog), button("Save", "Enter", save, { kind: "primary" })];
  openDialog(title, [rows, complaint], buttons, (event) => {
    const index = inputs.indexOf(/** @type {HTMLTextAreaElement} */ (event.target));
    // An input method's Enter only settles its letters. Safari tells that by the code 229 alone.
    const isEnter = event.key === "Enter" && !event.isComposing && event.keyCode !== 229 && !event.shiftKey;
    if (index < 0 || !(isEnter || (event.key === "F3" && fields[index].takesMask))) return;
    event.preventDefault();
    if (!isEnter) typeMask(event.target);
    else if (inputs[index + 1]) inputs[index + 1].focus();
    else save();
  });
  const [first] = inputs;
  first.focus();
  if (first instanceof HTMLTextAreaElement) first.setSelectionRange(first.value.length, first.value.length);
}

/**
 * @param {Field} field
 * @param {(text: string) => void} accept
 */
function askText(field, accept) {
  askTexts(field.title, [field], ([text]) => accept(text));
}
