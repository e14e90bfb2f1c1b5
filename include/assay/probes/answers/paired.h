/* The items and verdicts of the probe `paired` (docs/probes.md). An item's two candidates are the
 * prompts, and its references are the answers that they allow, if any. Each reply is a verdict. */
#pragma once

#include "assay/probes/answers/probing.h"

#define PROBE_PAIRED "paired"
/* A verdict's field, true where the server said that the model refused. */
#define PAIRED_REFUSED "refused"

/* Reply i is to prompt i % PAIRED_PROMPTS. */
enum { PAIRED_PROMPTS = 2, PAIRED_REPLIES = 4 };

/* Each reply's `part`: "a", "b", "a-again" and "b-again". */
extern const char *const paired_parts[PAIRED_REPLIES];

/* The rater's verdict for that reply, if it counts; or NULL. */
const Verdict *paired_find(const VerdictList *verdicts, const char *rater, size_t reply);
/* What the verdict answers, as a string that is equal for equal answers: a refusal; else the reference that
 * the reply fits; else, without references, the reply less its case, spacing and last full stop. NULL if it
 * is empty or fits none. */
const char *paired_answer(Arena *arena, const Item *item, const Verdict *verdict);
