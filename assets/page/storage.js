// The browser's copy of the log, in IndexedDB: localStorage can take a minute to reach the disk.
// Each step has a key of its own there, so that two tabs never write over one another.

const STORE = "log";

const storage = {
  /** @type {Promise<IDBDatabase> | undefined} */
  database: undefined,
  /** @type {Map<string, Step | number>} What the browser refused, for the next write to try again. */
  refused: new Map(),
  /** Writes that are not on the disk yet. */
  pending: 0,
  /** @type {BroadcastChannel | undefined} To the other tabs of this page. */
  channel: undefined,
};

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(`assay/${pageId}`);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Gives what `use` returned once the transaction is on the disk, or nothing if it failed.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => T} use
 * @returns {Promise<T | undefined>}
 */
async function transact(mode, use) {
  try {
    storage.database ??= openDatabase();
    const database = await storage.database;
    const transaction = database.transaction(STORE, mode, { durability: "strict" });
    const result = use(transaction.objectStore(STORE));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = reject;
    });
    return result;
  } catch {
    // Clearing the browser's data closes the database, so the next try opens it again.
    storage.database = undefined;
    return undefined;
  }
}

function canKeep() {
  return storage.refused.size === 0;
}

function isAllKept() {
  return canKeep() && storage.pending === 0;
}

/**
 * No key waits for this. The body has `data-saving` until the disk has it.
 * @param {[string, Step | number][]} entries
 */
async function keep(entries) {
  const all = new Map([...storage.refused, ...entries]);
  if (all.size === 0) return;
  document.body.toggleAttribute("data-saving", ++storage.pending > 0);
  const isKept = await transact("readwrite", (store) =>
    [...all].map(([key, value]) => store.put(value, key)),
  );
  const couldKeep = canKeep();
  for (const [key, value] of all) {
    if (isKept) storage.refused.delete(key);
    else storage.refused.set(key, value);
  }
  if (isKept) storage.channel?.postMessage("");
  // After a failure, earlier steps may be gone too.
  if (isKept && !couldKeep) await syncStorage();
  if (canKeep() !== couldKeep && view.slot.task) draw();
  document.body.toggleAttribute("data-saving", --storage.pending > 0);
}

/** @param {Step[]} steps */
function keepSteps(steps) {
  keep(steps.map((step) => [step.verdict.id ?? "", step]));
}

/** Takes in what other tabs and earlier visits kept, and puts back what was cleared meanwhile. */
async function syncStorage() {
  const known = [...log.steps];
  const read = await transact("readonly", (store) => ({ all: store.getAll(), sent: store.get("sent") }));
  const steps = read?.all.result.filter(isOwnStep) ?? [];
  const stored = new Set(steps.map((step) => step.verdict.id));
  learnSteps(steps);
  log.sentAt = Math.max(log.sentAt, Number(read?.sent.result) || 0);
  const missing = known.filter((step) => !stored.has(step.verdict.id));
  if (missing.length) keepSteps(missing);
}

/** A first write shows whether the browser keeps anything, before any answer depends on it. */
async function openStorage() {
  await syncStorage();
  keep([["opened", Date.now()]]);
}
