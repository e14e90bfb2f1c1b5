// Writes the file that is sent back, and resumes from one. Its layout is in answer_file.h.

const FILE_PATTERN = /^\{"assay_answers":1,"crc32":"([0-9a-f]{8})","body":(.*)\}\s*$/s;

/** @param {string} text */
function crc32(text) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

function writeAnswerFile() {
  /** @type {Record<string, Record<string, string>>} */
  const lent = {};
  for (const step of log.steps) {
    const aliases = slotOfStep(step)?.turn.lent;
    if (aliases) lent[step.item] = { ...lent[step.item], ...aliases };
  }
  const body = JSON.stringify({
    page: pageId,
    person: pack.person,
    plans: pack.plans,
    after: pack.after,
    lent,
    steps: log.steps,
  });
  return `{"assay_answers":1,"crc32":"${crc32(body)}","body":${body}}\n`;
}

/**
 * All of the file's steps, or a refusal.
 * @param {string} text
 * @returns {Step[]}
 */
function readAnswerFile(text) {
  if (!text.startsWith('{"assay_answers":'))
    throw new Refusal("That is no answer file. Choose one that “Send back” saved.");
  const [, check, json] = FILE_PATTERN.exec(text) ?? [];
  const damaged = new Refusal("That file is damaged, so nothing was changed. Try an earlier one.");
  let body;
  try {
    body = JSON.parse(json);
  } catch {
    throw damaged;
  }
  if (crc32(json) !== check || !Array.isArray(body?.steps)) throw damaged;
  if (body.page !== pageId) {
    const whose = body.person === pack.person ? "another page of yours" : "someone else’s page";
    throw new Refusal(`That file belongs to ${whose}, so nothing was changed.`);
  }
  if (!body.steps.every(isOwnStep)) throw damaged;
  return body.steps;
}

function nameAnswerFile() {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60000).toISOString();
  // The study's own name could tell a model's, so the page's stands for it.
  const path = new URLSearchParams(`path=${location.pathname}`).get("path") ?? "";
  const page = path.replace(/^.*\/|\.html?$/gi, "");
  const stem = [...new Set([page, pack.person, ...pack.tasks.map((task) => task.name)])]
    .join("-")
    .slice(0, 60);
  return `${stem.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}-answers-${local.slice(0, 10)}-${local.slice(11, 16).replace(":", "")}.json`;
}

function sendBack() {
  if (log.steps.length === 0) throw new Refusal("There is nothing to send yet");
  const name = nameAnswerFile();
  const href = URL.createObjectURL(new Blob([writeAnswerFile()], { type: "application/json" }));
  element("a", { href, download: name }).click();
  noteSent();
  showSheet("Now send the file", [
    element("p", {}, "Your browser is saving this file, usually in Downloads:"),
    element("p.file-name", {}, element("bdi", {}, name)),
    element(
      "p",
      {},
      "Attach it to a message to the person who gave you this page. Nothing is sent until you do.",
    ),
    element(
      "p.quiet",
      {},
      "You can go on working, and send again at any time. Each file holds all of your answers.",
    ),
  ]);
}

/** @param {string} text */
function resumeFrom(text) {
  const steps = readAnswerFile(text);
  const hadUnsent = countUnsent() > 0;
  const fresh = learnSteps(steps);
  keepSteps(fresh);
  if (!hadUnsent) noteSent();
  closeDialog();
  if (fresh.length) openTask(firstOpenTask() ?? view.slot.task);
  const count = new Set(fresh.map(slotOfStep)).size;
  notify(
    count ? `Brought back ${counted(count, "answer")}` : "This page already has all that is in that file",
  );
}

/** @param {File | undefined} file */
function resumeFromFile(file) {
  file?.text().then(
    (text) => perform(() => resumeFrom(text)),
    () => notify("That file cannot be read", true),
  );
}

function askForAnswerFile() {
  closeDialog();
  const input = /** @type {HTMLInputElement} */ (element("input", { type: "file", accept: ".json" }));
  input.onchange = () => resumeFromFile(input.files?.[0]);
  input.click();
}
