/* Amendments: the records that remove or rename raters, sets, labels and selections, and what they make of a
 * verdict, a membership or another record.
 *
 * Each of those has a *written* form, which is kept and copied and never changes, and a *present* one, which
 * everything else reads. Where a written form uses a name afresh, it says so in a stamp: see renames.h. */
#pragma once

#include "assay/core/membership.h"
#include "assay/core/renames.h"

/* Removes the memberships or verdicts whose "keys" it lists. Its name is random, and a version 2 undoes it.
 */
#define RECORD_REMOVAL "removal"
/* The key of the stamp, in a verdict, a record's body or a membership's metadata: {"rater:NAME": 1}. */
#define AMEND_STAMP "assay_generations"
/* Stands for a removed rater among those whom a person saw, and as the only one on a plan's entry. */
#define RATER_REMOVED "(removed)"

typedef struct {
    const char *subject, *task; /* the task is that of a label, or NULL */
    Renames renames;
} RenamedSubject;

/* {0} changes nothing. */
typedef LIST(RenamedSubject) Amendments;

/* Whether it is a removal, or a rename of anything but a tag. */
bool record_is_amendment(const Record *record);
/* As renames_read. */
Amendments amendments_read(Arena *arena, const RecordList *records);
const char *amendments_label_subject(Arena *arena, const char *task);
/* Empty if nothing of that subject was renamed. */
const Renames *amendments_of(const Amendments *amendments, const char *subject);

typedef enum { AMEND_SAME, AMEND_CHANGED, AMEND_REMOVED } AmendOutcome;

/* Each turns a written form into the present one, in copies. What is removed keeps its written name. */
AmendOutcome amend_verdict(const Amendments *amendments, Arena *arena, Verdict *verdict);
AmendOutcome amend_membership(const Amendments *amendments, Arena *arena, Membership *membership);
/* `runs` are the written records of all runs. A plan keeps the entries of removed items. */
AmendOutcome amend_record(const Amendments *amendments, Arena *arena, const RecordList *runs, Record *record);

/* Each turns what uses the present names into its written form. True if that took a stamp. Names that a
 * verdict's stamp has already are left as they are. */
bool stamp_verdict(const Amendments *amendments, Arena *arena, Verdict *verdict);
bool stamp_membership(const Amendments *amendments, Arena *arena, Membership *membership);
bool stamp_record(const Amendments *amendments, Arena *arena, Record *record);

/* What a RECORD_REMOVAL lists, for a written membership or a verdict of the item. */
Uid removal_key_of_membership(Uid item, const Membership *membership);
Uid removal_key_of_verdict(Uid item, Uid verdict);
