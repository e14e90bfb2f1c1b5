// The person's steps, which are only ever added to, and their copy in the browser's storage.
// Each step has a key of its own there, so that two tabs never write over one another.

const log = {
  /** @type {Step[]} In the order of `at`. */
  steps: [],
  /** @type {Set<string | undefined>} */
  ids: new Set(),
  /** @type {Step[]} Those that the browser refused. */
  unkept: [],
  isStorageOff: false,
  /** Whether the storage is known to outlast the window, which a private one's does not. */
  hasLasted: false,
  /** The `at` of the latest step that is in a saved file. */
  sentAt: 0,
};

/** @param {string} name */
function storageKey(name) {
  return `assay/${pageId}/${name}`;
}

/**
 * @param {string} name
 * @param {string} value
 */
function keepValue(name, value) {
  try {
    localStorage.setItem(storageKey(name), value);
    return true;
  } catch {
    return false;
  }
}

/** @param {Step[]} steps */
function keepSteps(steps) {
  const waiting = [...log.unkept, ...steps];
  const refused = waiting.findIndex((step) => !keepValue(`step/${step.verdict.id}`, JSON.stringify(step)));
  log.unkept = refused < 0 ? [] : waiting.slice(refused);
}

/**
 * @param {Step | undefined} step From storage or a file, and so of any shape.
 * @returns {step is Step}
 */
function isOwnStep(step) {
  return (
    typeof step?.at === "number" &&
    typeof step.verdict?.id === "string" &&
    (slotOfStep(step) !== undefined || typeof step.added?.text === "string")
  );
}

/**
 * Returns those that were new.
 * @param {Step[]} steps
 */
function learnSteps(steps) {
  const fresh = [];
  for (const step of steps.sort((a, b) => a.at - b.at)) {
    if (step.added) learnAddition(step);
    const slot = slotOfStep(step);
    if (!slot || log.ids.has(step.verdict.id)) continue;
    log.ids.add(step.verdict.id);
    log.steps.push(step);
    addToSlot(slot, step.verdict);
    slot.changedAt = Math.max(slot.changedAt ?? 0, step.at);
    fresh.push(step);
  }
  log.steps.sort((a, b) => a.at - b.at);
  if (fresh.some((step) => isAddition(/** @type {Slot} */ (slotOfStep(step))))) numberSlots();
  return fresh;
}

function latestAt() {
  return log.steps[log.steps.length - 1]?.at ?? 0;
}

function nextAt() {
  return Math.max(Date.now(), latestAt() + 1);
}

/** @param {string} key */
function readStoredStep(key) {
  try {
    const step = JSON.parse(localStorage.getItem(key) ?? "");
    return isOwnStep(step) ? [step] : [];
  } catch {
    return [];
  }
}

/** Takes in what other tabs and earlier visits kept, and puts back what was cleared meanwhile. */
function syncStorage() {
  try {
    const prefix = storageKey("step/");
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    const stored = new Set(keys.map((key) => key.slice(prefix.length)));
    const missing = log.steps.filter((step) => !stored.has(step.verdict.id ?? ""));
    learnSteps(keys.filter((key) => !log.ids.has(key.slice(prefix.length))).flatMap(readStoredStep));
    log.sentAt = Math.max(log.sentAt, Number(localStorage.getItem(storageKey("sent"))) || 0);
    log.unkept = [];
    keepSteps(missing);
  } catch {
    log.isStorageOff = true;
  }
}

/** Returns whether this browser has opened the page before. */
function openStorage() {
  syncStorage();
  try {
    const wasOpened = localStorage.getItem(storageKey("opened")) !== null;
    // A reload keeps the tab's own storage, and so proves nothing.
    const isReload = sessionStorage.getItem(storageKey("first")) !== null;
    log.hasLasted = wasOpened && !isReload;
    if (!wasOpened) sessionStorage.setItem(storageKey("first"), "1");
    log.isStorageOff ||= !keepValue("opened", "1");
    return wasOpened;
  } catch {
    log.isStorageOff = true;
    return false;
  }
}

function canKeep() {
  return !log.isStorageOff && log.unkept.length === 0;
}

function noteSent() {
  log.sentAt = latestAt();
  keepValue("sent", String(log.sentAt));
}

/** How many questions have changed since the last file was saved. */
function countUnsent() {
  let count = 0;
  for (const slot of slotsByName.values()) count += Number((slot.changedAt ?? 0) > log.sentAt);
  return count;
}
