// Entities and contexts that the person adds in the `culture` task. They end the queue until they are withdrawn.

const MOST_LETTERS = { entity: 200, context: 1000 };
/** @type {Record<string, string[]>} The scripts that Unicode knows only by their parts. */
const MIXED_SCRIPTS = {
  Jpan: ["Hani", "Hira", "Kana"],
  Kore: ["Hani", "Hang"],
  Hans: ["Hani"],
  Hant: ["Hani"],
};

/**
 * Gives a step's addition its slot, unless it has one.
 * @param {Step} step
 */
function learnAddition({ item, added, verdict }) {
  const task = pack.tasks.find((one) => one.name === verdict.task);
  const beside = task?.turns.find((turn) => turn.item === added?.beside);
  if (!task || !beside || typeof added?.text !== "string" || slotsByName.has(slotName(item, verdict))) return;
  /** @type {Unit} */
  const unit = {
    slot: { ...beside.units[0].slot, repeat: undefined },
    given: { guideline: beside.units[0].given.guideline, visible: [] },
  };
  const text = pack.texts.push({ text: added.text, lang: added.lang }) - 1;
  const { culture, language } = beside;
  addTurn(task, { item, kind: added.kind, type: added.type, text, units: [unit], culture, language, added });
}

/** @param {string} text */
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

/**
 * Says at once what merging would otherwise pass over.
 * @param {string} typed
 * @param {string} kind
 */
function tidied(typed, kind) {
  const text = typed
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .replace(/[[［]\s*(mask|ｍａｓｋ)\s*[\]］]/gi, MASK);
  const masks = text.split(MASK).length - 1;
  const most = kind === "context" ? MOST_LETTERS.context : MOST_LETTERS.entity;
  if (!/[\p{L}\p{N}]/u.test(text.replace(MASK, ""))) throw new Refusal("It needs at least one word");
  if (/\p{Cc}/u.test(text)) throw new Refusal("It has a control character; type it again");
  if (masks !== Number(kind === "context"))
    throw new Refusal(
      kind === "context" ? `A context needs exactly one ${MASK}` : `Only a context has a ${MASK}`,
    );
  if (Array.from(text).length > most) throw new Refusal(`Shorten it to ${most} characters`);
  return text;
}

/** @param {Turn} turn */
function nameLanguage({ language, culture }) {
  return [language ?? "No language", culture && `${capitalised(culture)} culture`]
    .filter(Boolean)
    .join(" · ");
}

/** One of the person's items for each language and culture that they work on, by its name. */
function ownLanguages() {
  const given = slotsOf(view.slot.task).filter((slot) => !isAddition(slot) && !slot.unit.slot.repeat);
  return new Map(given.map(({ turn }) => [nameLanguage(turn), turn]));
}

/**
 * Matches a letter of the script that the turn's language is usually written in, if that is known.
 * @param {Turn} turn
 */
function lettersOf(turn) {
  try {
    const script = new Intl.Locale(pack.texts[turn.text].lang ?? "").maximize().script ?? "";
    return new RegExp((MIXED_SCRIPTS[script] ?? [script]).map((one) => `\\p{sc=${one}}`).join("|"), "u");
  } catch {
    return undefined;
  }
}

/**
 * Latin letters tell nothing, since every language borrows names in them.
 * @param {string} text
 * @param {Turn} turn
 */
function checkScript(text, turn) {
  if (lettersOf(turn)?.test(text.replace(MASK, "")) !== false) return;
  const telling = text.replace(/\p{sc=Latn}/gu, "");
  const other = [...ownLanguages().values()].find((one) => lettersOf(one)?.test(telling));
  if (other)
    throw new Refusal(
      `This looks like ${other.language}, not ${turn.language}; change the language or the text`,
    );
}

/**
 * @param {Turn} turn An item of its language and culture.
 * @param {string} kind
 * @param {string} typed
 * @param {string | undefined} type
 * @param {Slot} [replaced]
 * @returns {Addition}
 */
function checkedAddition(turn, kind, typed, type, replaced) {
  const { task } = view.slot;
  const { lang } = pack.texts[turn.text];
  const text = tidied(typed, kind);
  checkScript(text, turn);
  const kin = slotsOf(task).filter(
    (slot) => slot.turn.culture === turn.culture && pack.texts[slot.turn.text].lang === lang,
  );
  const twin = kin.find(
    (slot) =>
      slot !== replaced &&
      slot.turn.type === type &&
      folded(pack.texts[slot.turn.text].text) === folded(text),
  );
  if (twin) throw new Refusal(`You have this already, as item ${twin.number + 1}`);
  if (type && !task.types.includes(type))
    throw new Refusal(`Choose one of the types: ${task.types.join(", ")}`);
  const beside = kin.find((slot) => !isAddition(slot) && !slot.unit.slot.repeat);
  if (!beside) throw new Refusal("Nothing can be added in this language");
  return { kind, text, type, lang, culture: turn.culture, beside: beside.turn.item };
}

/**
 * @param {Addition} added
 * @param {Verdict} answer
 * @param {number} [group]
 */
function saveAddition(added, answer, group) {
  const step = { item: randomId(), at: 0, added, verdict: { task: view.slot.task.name } };
  learnAddition(step);
  const slot = /** @type {Slot} */ (slotOfStep(step));
  append(slot, { ...stamped(slot), ...answer, seconds: undefined, added: true }, { group });
  return slot;
}

function withdrawAddition() {
  append(view.slot, { status: "unjudged" });
  stayInQueue();
  notify("Withdrawn; u brings it back");
}

/**
 * An addition is its text and type, so a correction of either is another addition in its place.
 * @param {string} text
 * @param {string | undefined} type
 */
function replaceAddition(text, type) {
  const { slot } = view;
  const { label, sentiment, english, flagged, note } = currentVerdict(slot);
  if (!label) throw new Refusal("Give it a label first");
  const added = checkedAddition(slot.turn, slot.turn.kind, text, type, slot);
  const group = nextAt();
  append(slot, { status: "unjudged" }, { group });
  goTo(saveAddition(added, { label, sentiment, english, flagged, note }, group), view.mode);
}

/** @param {string} kind */
function askAdditionOfKind(kind) {
  const { task, turn } = view.slot;
  const isSentence = kind === "context";
  const labels = isSentence ? ["grounded", "neutral"] : ["native", "western", "irrelevant"];
  const languages = ownLanguages();
  const hasChoice = languages.size > 1;
  /** @type {Field[]} */
  const fields = [
    {
      title: turn.language && !hasChoice ? `In ${turn.language}` : "Text",
      lang: hasChoice ? undefined : pack.texts[turn.text].lang,
      takesMask: isSentence,
    },
    ...(hasChoice ? [{ title: "Language", choices: [...languages.keys()], text: nameLanguage(turn) }] : []),
    { title: "In English (optional)", lang: "en", takesMask: isSentence },
    { title: "Type", choices: task.types, text: turn.type },
    { title: "Label", choices: labels },
    ...(isSentence ? [{ title: "Sentiment (optional)", choices: SENTIMENTS }] : []),
  ];
  askTexts(isSentence ? "Write a new context" : "Add a missing entity", fields, (typed) => {
    const beside = hasChoice ? languages.get(typed.splice(1, 1)[0]) : turn;
    if (!beside) throw new Refusal("Choose its language");
    const [text, english, type, label, sentiment] = typed.map((one) => one || undefined);
    const added = checkedAddition(beside, kind, text ?? "", type);
    const answer = { label, sentiment, english: english && tidied(english, kind) };
    if (!label) throw new Refusal("Give it a label");
    notify(
      element("span", {}, "Added at the end of your queue: ", drawHeadline(saveAddition(added, answer))),
    );
  });
}

function askAddition() {
  const choices = ["A missing entity: a name, a dish, a place…", "A new context: a sentence with a gap"];
  askChoice("What would you like to add?", choices, Number(isContext()), (index) =>
    askAdditionOfKind(index ? "context" : "entity"),
  );
}

function canAdd() {
  return view.slot.task.type === "culture" && !view.slot.turn.isPractice;
}

function additionActions() {
  return [
    ...(canAdd() ? [action("+ a", "Add a missing entity, or write a new context", askAddition)] : []),
    ...(view.slot.mine?.added && view.mode !== "finished"
      ? [action("Delete -", "Withdraw what you added", withdrawAddition)]
      : []),
  ];
}
