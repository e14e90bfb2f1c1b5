// Names keys as the terminal does, whatever the keyboard's layout, and finds their actions.

/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space",
  "\u3000": "Space",
  Escape: "Esc",
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  PageUp: "PgUp",
  PageDown: "PgDn",
};

/** @type {Record<string, string>} What a US keyboard has there, without Shift and with it. */
const KEY_PLACES = {
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Comma: ",<",
  Period: ".>",
  Slash: "/?",
};

/**
 * Unicode keeps each script's digits together, in rows of ten.
 * @param {string} digit
 */
function digitValue(digit) {
  const point = digit.codePointAt(0) ?? 0;
  let zero = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((point - zero) % 10);
}

/** @param {KeyboardEvent} event */
function keyAtPlace({ code, shiftKey }) {
  if (/^Key.$/.test(code)) return shiftKey ? code[3] : code[3].toLowerCase();
  if (/^Digit.$/.test(code)) return shiftKey ? ")!@#$%^&*("[Number(code[5])] : code[5];
  if (/^Numpad\d$/.test(code)) return code[6];
  return KEY_PLACES[code]?.[Number(shiftKey)] ?? (code === "Enter" || code === "Space" ? code : "");
}

/**
 * The names to try: what was typed, and then, where that may mean nothing, what is at the key's place.
 * @param {KeyboardEvent} event
 */
function keyNames(event) {
  const key = KEY_NAMES[event.key] ?? event.key.normalize("NFKC");
  const isAltGr = event.getModifierState("AltGraph");
  if ((event.ctrlKey || event.metaKey) && !isAltGr)
    return event.shiftKey ? [] : [`Ctrl-${(/^[a-z]$/i.test(key) ? key : keyAtPlace(event)).toUpperCase()}`];
  if (event.altKey && !isAltGr && (key.length > 1 || /\w/.test(key))) return [];
  if (/^\p{Nd}$/u.test(key)) return [digitValue(key)];
  // Caps Lock changes no command.
  if (/^[a-z]$/i.test(key)) return [event.shiftKey ? key.toUpperCase() : key.toLowerCase()];
  if (/^(Process|Dead|Unidentified)$/.test(key)) return [keyAtPlace(event)];
  if (/^[A-Z]\w+$/.test(key)) return [event.shiftKey ? `Shift-${key}` : key];
  const isPunctuation = /^[!-~]$/.test(key) && !/^Digit/.test(event.code);
  return isPunctuation || isAltGr ? [key] : [key, keyAtPlace(event)];
}

/**
 * @param {string} keys
 * @param {string} help
 * @param {() => void} run
 * @returns {Action}
 */
function action(keys, help, run) {
  return { keys, help, run };
}

/**
 * An action that goes on while its key is held.
 * @param {string} keys
 * @param {string} help
 * @param {() => void} run
 * @returns {Action}
 */
function motion(keys, help, run) {
  return { keys, help, run, repeats: true };
}

/**
 * @param {Action[]} actions
 * @param {KeyboardEvent} event
 */
function findAction(actions, event) {
  return keyNames(event)
    .map((name) => actions.find((one) => one.keys.split(" ").includes(name)))
    .find(Boolean);
}
