/* What a person has said so far in their task, and leaving the unit in hand to change one of those. */
#pragma once

#include "assay/study/work/work.h"

enum { OWN_SKIPPED = 1, OWN_FLAGGED = 2, OWN_NOTED = 4 };

typedef struct {
    size_t number; /* of the item in the queue */
    Unit unit;
    unsigned marks;
    bool is_practice;
} OwnAnswer;
typedef LIST(OwnAnswer) OwnAnswers;

/* Each unit of the queue with an answer, skip, draft, flag or note, in order. Checks and hidden repeats
 * look like any item. */
bool work_list_own(Work *work, Arena *arena, OwnAnswers *answers, Error *error);

typedef struct {
    const char *text, *answer; /* the answer is in words; never NULL */
    const char *note;          /* or NULL */
} OwnWords;
/* `part_col` is the most that each of a ranking's candidates may take. */
bool work_describe_own(const Work *work, Arena *arena, const OwnAnswer *own, int32_t part_col,
                       OwnWords *words, Error *error);

/* Where the person is, and for how long they have been there. */
typedef struct {
    size_t number, unit;
    bool is_finished;
    double seconds;
    int64_t done;
} WorkPlace;
WorkPlace work_place(const Work *work);
/* Makes that unit the one in hand. Practice is refused, since its solution has been shown. */
bool work_visit(Work *work, const OwnAnswer *own, Error *error);
/* The time away does not count. Work that was finished goes on, if a unit has been reopened meanwhile. */
bool work_return(Work *work, const WorkPlace *place, Error *error);
