/* One person working through one task, with or without a plan: what to show next, and saving what they say.
 * A task's screen learns of the study only through this, and so stays blind. */
#pragma once

#include "assay/core/verdict_fields.h"
#include "assay/study/plan/guideline.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/claim_list.h"

typedef struct Work Work;

typedef struct {
    const char *person, *task;
    const char *where, *ref; /* NULL for all items, and for the plan's reference or gold */
    const char *verify;      /* the rater whose answers are to be accepted or corrected, or NULL */
    /* Settle the disagreements among people, or among `raters` if any are named. The verdicts are saved as
     * RATER_ADJUDICATED's, and opening first gives that rater every answer that is not disputed. */
    bool adjudicates;
    StringList raters;
    bool is_unblinded; /* show answers even on items that another task still has for the person */
} WorkRequest;

typedef struct {
    Unit unit;
    const Verdict *judged; /* the verdict to grade or verify, as task_strip leaves it; or NULL */
    const Verdict *mine;   /* the person's own verdict in the slot, perhaps only a flag or a note; or NULL */
    VerdictList rivals;    /* when adjudicating: the answers, stripped but for their notes, and shuffled */
    const Verdict *solution; /* in practice, once the person has answered: the right answer, stripped */
} WorkUnit;

/* Valid until the next call that takes the Work and an Error. */
typedef struct {
    Item item; /* blinded */
    /* In the order to show them. Those of one part stand together, shuffled for each person and part. */
    LIST(WorkUnit) units;
    size_t unit;      /* the one in hand */
    size_t number;    /* of the item in the person's queue, from 0 */
    bool is_finished; /* the last step found nothing left to judge */
    uint64_t seed;    /* for what the screen shuffles: always the same for this person, item and repeat */
    bool is_practice;
    /* For a balanced order of display: the person's items are numbered 0, 1, 2, ... whatever the filter, and
     * a repeat has its original's number. `person_seed` is the same for all of them. */
    uint64_t turn, person_seed;
} Assignment;

typedef struct {
    size_t items;        /* in the person's queue; so far, until is_counted */
    bool is_counted;     /* see work_count_more */
    int64_t units, done; /* under a plan; else `units` is 0 and `done` counts what was done since opening */
} WorkTally;

/* Fills in what may be left out. Verifying is of `rank`, adjudicating of the one task that people have
 * answered, and a pack is its person's, on the first planned task with work left. Else they stay NULL. */
bool work_choose(Store *store, Arena *arena, WorkRequest *request, Error *error);
/* Where the request has a person and no task, and the person is an annotator: their first task with work
 * left, or else their last. A name that is nearly an annotator's is an error. A login name (`is_typed` is
 * false) is an annotator's only where a plan has it. */
bool work_choose_assigned(Store *store, Arena *arena, WorkRequest *request, bool is_typed, Error *error);
/* Records that the person asked to see the answers, and how much they had left to do. */
bool work_record_unblinding(Store *store, const char *person, Error *error);
typedef struct {
    /* Units. The single have one person's answer; the settled, or skipped, are among the disputed. */
    int64_t agreed, single, disputed, settled;
} WorkDisputes;
/* For a request that adjudicates. Like opening, it brings the undisputed answers up to date. */
bool work_count_disputes(Store *store, const WorkRequest *request, WorkDisputes *disputes, Error *error);

/* Starts on the draft that the person last edited, or else on their first unjudged unit. Fails if there is
 * nothing that they could judge. */
Work *work_open(Store *store, const WorkRequest *request, Error *error);
/* Takes NULL. */
void work_close(Work *work);
const WorkRequest *work_request(const Work *work);
const TaskType *work_type(const Work *work);
/* A `label` task's choices. */
const StringList *work_labels(const Work *work);
/* The guideline that was in force on opening, whose version each verdict records. */
const Guideline *work_guideline(const Work *work);
const Assignment *work_current(const Work *work) __attribute__((returns_nonnull));
WorkTally work_tally(const Work *work);
typedef struct {
    const char *path, *person;
    const char *next_task; /* another that had work left on opening, or NULL */
} WorkPack;
/* NULL unless the study is someone's pack. */
const WorkPack *work_pack(const Work *work);
WorkDisputes work_disputes(const Work *work);
/* The task that the person must finish before more of this one is shown to them, or NULL. */
const char *work_waits_for(const Work *work);
/* Counts the queue for a few milliseconds more. */
bool work_count_more(Work *work, Error *error);

/* Without a plan, keeps the built-in scorer ahead of a grader and never waits for it. Call it again soon
 * while *is_busy. An item that it has not reached is scored when it is needed. */
bool work_score_more(Work *work, bool *is_busy, Error *error);

/* Goes to the next (1) or previous (-1) item, on its first open unit. *moved is false at either end. */
bool work_move(Work *work, int direction, bool *moved, Error *error);
bool work_jump(Work *work, size_t number, Error *error);
void work_select_unit(Work *work, size_t unit);
/* Goes to the next open unit, round the end if need be; with none it stays, and sets is_finished. */
bool work_advance(Work *work, Error *error);

/* Each of these appends a verdict for the unit in hand, and it is on disk when they return true. They stay
 * on the unit. Its flag and note outlive a new answer, and its answer outlives a new flag or note.
 *
 * Of `answer`, only has_spans, spans, score and fields are read. `visible` names any raters whose answers the
 * screen showed beyond the judged verdict and the part's stratum; it may be NULL. */
bool work_answer(Work *work, const Verdict *answer, const StringList *visible, Error *error);
/* Keeps the spans and fields of an answer that is being made. An answered unit stays answered while it has a
 * span, or for `claims` while the draft's status is answered; any other is unjudged. */
bool work_draft(Work *work, const Verdict *draft, Error *error);
/* Records that the rater's spans or trails are about to be shown. This is no step for undo, and like the
 * names in the field "offered" it stays with every later verdict in the slot. */
bool work_see(Work *work, const char *rater, Error *error);
/* Spans that were marked are kept. */
bool work_skip(Work *work, Error *error);
/* A flagged skip with the field "problem", for an item that is itself at fault; the reason becomes the note.
 */
bool work_set_aside(Work *work, const char *problem, const char *reason, Error *error);
bool work_toggle_flag(Work *work, Error *error);
/* An empty note removes it. */
bool work_note(Work *work, const char *note, Error *error);
/* Takes back the person's last step in this task, from any earlier sitting too, and goes to its unit.
 * *undone is false when there is none. */
bool work_undo(Work *work, bool *undone, Error *error);
/* Fails unless the rater is a scorer that marks spans: a colleague's or the reference's are never shown. */
bool work_check_suggester(const Work *work, const char *rater, Error *error);
/* That scorer's verdict on the item in hand, or NULL. Call work_see before showing it. */
bool work_suggestions(const Work *work, Arena *arena, const char *rater, const Verdict **verdict,
                      Error *error);
/* The rater's trails on the question in hand (NULL: graded's, or else anyone's), as a verdict with only its
 * name, its queries and what it found; or NULL. Call work_see before showing them. */
bool work_trails(const Work *work, Arena *arena, const char *rater, const Verdict **trails, Error *error);
/* What the latest undo took back, in a few words: "grade 3, faithful", "the flag". */
const char *work_undone_step(const Work *work);

/* --- For tasks that judge an item whole, by a label. A `number` is a place in the queue, below its tally.
 * --- */

typedef struct {
    Item item;           /* blinded */
    const Verdict *mine; /* or NULL */
} WorkRow;
bool work_peek(const Work *work, Arena *arena, size_t number, WorkRow *row, Error *error);
/* Sets one field of the answer on each of those items and keeps the others; a NULL value removes it. A
 * label makes the item answered. All are saved or none, and one undo takes them back. Practice items are
 * refused, but for the one in hand. */
bool work_set_field(Work *work, const IntList *numbers, VerdictText field, const char *value, Error *error);

/* --- For `claims` --- */

/* The open facts that the item in hand starts with: a rater's, or else the rules'. */
bool work_facts(const Work *work, Arena *arena, ClaimList *facts, Error *error);
/* Sets the fact's evidence: places in the item's source, or without one, passages of the study's corpus. */
bool work_find_evidence(Work *work, Arena *arena, Claim *fact, Error *error);

/* --- For `culture` --- */

/* The other items of the queue that differ from the one in hand by no more than text_fold removes, and have
 * its language, type and target culture. */
IntList work_duplicates(Work *work, Arena *arena);
/* An array of {"text", "english"}: contexts with a whole mask that the entity in hand can be shown in, none
 * of them known to be grounded. NULL on failure. */
const cJSON *work_examples(Work *work, Error *error);
/* The types that the study's entities and contexts have, sorted. */
StringList work_types(const Work *work, Arena *arena);
