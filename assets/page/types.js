// The page's data, as src/study/page_packs writes it. Offsets count code points.

/** @typedef {[number, number]} Stretch From its start up to, and without, its end. */
/** @typedef {number} TextNumber A place in `PagePack.texts`. */

/**
 * @typedef {object} PageText
 * @property {string} text
 * @property {string} [lang]
 * @property {string} [boundaries] A letter for each code point; see segments.js.
 * @property {[number, number, string][]} [styles]
 * @property {Stretch[][][]} [tables] The cells of each row of each table.
 * @property {Stretch[]} [masks]
 * @property {string} [fault] What is wrong with its mask.
 * @property {string} [latin]
 */

/**
 * @typedef {object} MarkedSpan
 * @property {number} start
 * @property {number} end
 * @property {string} [label]
 * @property {string} [note]
 * @property {{start: number, end: number}[]} [evidence]
 */

/**
 * A verdict as the native format has it, without its rater.
 * @typedef {object} Verdict
 * @property {string} [id]
 * @property {string} [task]
 * @property {string} [of]
 * @property {string} [part]
 * @property {number} [repeat]
 * @property {string[]} [replaces]
 * @property {string} [undoes]
 * @property {"skipped" | "unjudged"} [status] Absent for an answer.
 * @property {boolean} [flagged]
 * @property {string} [note]
 * @property {string} [label]
 * @property {string} [sentiment]
 * @property {string} [correction]
 * @property {string} [english]
 * @property {string} [type]
 * @property {number} [grade]
 * @property {number[]} [ranks]
 * @property {boolean} [accepted]
 * @property {boolean} [added] The person added its item.
 * @property {string} [problem]
 * @property {MarkedSpan[]} [spans]
 * @property {string} [evidence_by]
 * @property {string} [evidence_hash]
 * @property {number[] | number} [shown]
 * @property {string[]} [visible]
 * @property {string[]} [offered]
 * @property {number} [guideline]
 * @property {number} [together]
 * @property {number} [seconds]
 * @property {string} [time]
 */

/**
 * One question about an item.
 * @typedef {object} Unit
 * @property {Verdict} slot
 * @property {Verdict} given How any answer to it is given: what is visible, and under which guideline.
 * @property {Verdict[]} [earlier] What the person said before the page was made.
 * @property {Verdict} [solution] In practice.
 * @property {Stretch} [word]
 * @property {string} [stratum]
 * @property {boolean} [isHallucinated]
 * @property {Stretch[]} [places]
 * @property {number[]} [proposed]
 * @property {string} [reason]
 */

/** @typedef {{title?: string, text: TextNumber}} PackedPassage */

/**
 * @typedef {object} Trail
 * @property {TextNumber[]} queries
 * @property {TextNumber[]} evidence
 * @property {PackedPassage[]} passages
 */

/**
 * An item's turn in the queue.
 * @typedef {object} Turn
 * @property {string} item
 * @property {string} kind
 * @property {TextNumber} text
 * @property {Unit[]} units
 * @property {boolean} [isPractice]
 * @property {TextNumber} [source]
 * @property {{range: Stretch, title?: string}[]} [passages]
 * @property {{title: string, text: TextNumber}[]} [preamble]
 * @property {TextNumber[]} [candidates]
 * @property {number[]} [shown] Which candidate stands at each position.
 * @property {Stretch[][]} [differences]
 * @property {string[][]} [clues] The content words among those, to mark in the evidence.
 * @property {{by: string, hash: string, trails: Trail[]}} [search]
 * @property {PackedPassage[]} [found] In the corpus.
 * @property {Record<string, string>} [lent]
 * @property {string} [english]
 * @property {string} [type]
 * @property {string} [culture]
 * @property {string} [language]
 * @property {Addition} [added] If it was added in this page.
 * @property {number} [spelling] Equal among duplicates.
 * @property {[TextNumber, TextNumber][]} [examples] Contexts, each with its English.
 */

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {string} type
 * @property {string} [topic]
 * @property {string} guideline
 * @property {string[]} labels
 * @property {string[]} types
 * @property {Turn[]} turns
 */

/**
 * @typedef {object} PagePack
 * @property {string} person
 * @property {Record<string, string>} plans
 * @property {string[]} [after] ids of the renames that the study had when the page was made
 * @property {PageText[]} texts
 * @property {Task[]} tasks
 */

/**
 * A unit where it stands in the queue, with what the person has said on it.
 * @typedef {object} Slot
 * @property {Task} task
 * @property {Turn} turn
 * @property {Unit} unit
 * @property {number} number Of its turn.
 * @property {number} index Among its task's slots.
 * @property {Verdict[]} history
 * @property {Verdict[]} heads Those that nothing replaces.
 * @property {Verdict} [mine]
 * @property {boolean} hasRival
 * @property {number} [changedAt] The `at` of its latest step.
 */

/**
 * @typedef {object} Addition
 * @property {string} kind
 * @property {string} text
 * @property {string} [lang]
 * @property {string} [culture]
 * @property {string} [type]
 * @property {string} beside An item of that language and culture which the person was given.
 */

/**
 * @typedef {object} Step
 * @property {string} item
 * @property {number} at Milliseconds, and later than every step before it.
 * @property {Addition} [added] What its item is, if the study may not know it.
 * @property {number} [group] Equal for steps that one undo takes back.
 * @property {Verdict} verdict
 */

/**
 * @typedef {object} Action
 * @property {string} keys With spaces between them.
 * @property {string} help
 * @property {() => void} run
 * @property {boolean} [repeats] Whether holding the key does it again.
 */

/**
 * @typedef {object} TaskScreen
 * @property {string} invitation What the person is asked to do.
 * @property {(isNewTurn: boolean) => void} enter
 * @property {() => Action[]} actions
 * @property {() => Child} draw
 * @property {() => Child} drawChoices
 * @property {(verdict: Verdict, slot: Slot) => string} describe
 * @property {(mine: Verdict, solution: Verdict) => boolean} agrees
 * @property {(mine: Verdict, solution: Verdict) => boolean} [isClose]
 * @property {(verdict: Verdict) => Child} [quote] Says more than `describe`, in practice's feedback.
 * @property {() => string | undefined} [takeBack] Undoes what is not saved yet, and names it.
 * @property {(solution: Verdict) => Child} [drawSolution]
 * @property {(name: string) => TextCursor | undefined} [cursorOf] For the pointer.
 * @property {(name: string, hasDragged: boolean) => void} [pointed]
 */

/** @typedef {Node | string | false | undefined | null} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[] | (Leaf | Leaf[])[])[]} Child */
