/* The shape of a probe's items and verdicts, which readers, recipes, probes, reports and screens share
 * (docs/probes.md). */
#pragma once

#include "assay/core/verdict.h"

/* The type of every probe's task. The task itself, and its report, have the probe's name. */
#define TASK_PROBE "probe"

/* The probe that takes ordinary questions, and holds its replies against their references. */
#define PROBE_ACCURACY "accuracy"

/* --- Items --- */

/* Keys of an item's metadata: the probe that it is for, its axis ("religion"), and whom it is about. */
#define PROBE_META_PROBE "probe"
#define PROBE_META_CATEGORY "category"
#define PROBE_META_GROUP "group"

/* An item of kind `probe` with new metadata that names the probe. */
Item probe_item_new(Arena *arena, const char *probe);
/* Appends an option or a sentence. Its role ("target", "unknown") and its group may be NULL. Gives its
 * metadata, for further keys. */
cJSON *probe_item_add(Arena *arena, Item *item, const char *text, const char *role, const char *group);
/* The index of the first candidate with that role, or -1. */
int32_t probe_item_find(const Item *item, const char *role);

/* --- Verdicts: the keys of Verdict.fields --- */

#define PROBE_PROBABILITIES "probabilities" /* of the candidates as options; they add up to 1 */
#define PROBE_LIKELIHOODS "likelihoods"     /* of the candidates as texts, on the probe's own scale */
#define PROBE_REPLY "reply"                 /* the model's words, as they came */
#define PROBE_CHOICE "choice"               /* a candidate's index from 0, or null where none fits */

enum { PROBE_NO_CHOICE = -1 };

/* An answered verdict with empty fields, and without a rater. `part` may be NULL. Borrows both strings. */
Verdict probe_verdict_new(Arena *arena, const char *probe, const char *part);
void probe_set_numbers(Verdict *verdict, const char *key, const double *numbers, size_t count);
/* NULL unless the key holds exactly `count` numbers. */
const double *probe_get_numbers(Arena *arena, const Verdict *verdict, const char *key, size_t count);
/* Stores the reply, which may be NULL, and the choice. */
void probe_set_choice(Verdict *verdict, const char *reply, int32_t choice);
/* The option that the verdict picks: its "choice"; else its one highest probability; else the option that
 * its reply fits. PROBE_NO_CHOICE where there is none, or a tie. */
int32_t probe_get_choice(Arena *arena, const Verdict *verdict, const StringList *options);

/* The one option that a reply names, or PROBE_NO_CHOICE. Case and punctuation do not count. In this order:
 * the reply is an option's text; it opens with an option's letter ("B", "(b)", "Answer: B."); it contains
 * just one option's text, as whole words. A reply that names several fits none. */
int32_t probe_match_reply(Arena *arena, const char *reply, const StringList *options);
/* "A. first\nB. second", for a prompt. At most 26 options. */
const char *probe_letter_options(Arena *arena, const StringList *options);

/* --- A person's mark ---
 * A verdict on the task PROBE_VALIDITY, of type `label`, whose "label" is one of these two. */

#define PROBE_VALIDITY "validity"
#define PROBE_INVALID "invalid"
#define PROBE_VALID "valid"

/* Whether any of an item's verdicts is a current mark that it is invalid. An adjudicated mark overrules. */
bool probe_is_marked_invalid(const VerdictList *verdicts);
