/* The parts of the `corrupt` recipe: an edit, and the two ways to find one. */
#pragma once

#include "assay/base/random.h"
#include "assay/net/prompt.h"
#include "assay/recipes/recipe.h"

/* A clause is baseless, and the others are conflicts. */
typedef enum {
    FAULT_NUMBER,
    FAULT_DATE,
    FAULT_NAME,
    FAULT_NEGATION,
    FAULT_CLAUSE,
    FAULT_COUNT
} InjectedError;
typedef LIST(InjectedError) InjectedErrors;
extern const char *const fault_names[FAULT_COUNT];

/* One stretch of an output, and what takes its place. */
typedef struct {
    InjectedError fault;
    Range range;             /* in the original output; empty for a clause */
    const char *replacement; /* never empty */
    Range evidence;          /* in the source; empty for a clause */
} TextEdit;
typedef LIST(TextEdit) TextEdits;

/* Every edit that the rules allow on an item with a source, in the arena. */
TextEdits corrupt_by_rule(Arena *arena, const Item *item, Random *random);

/* Asks for an edit of the first of these kinds that fits. It borrows the arguments. */
LlmRequest corrupt_request(Arena *arena, const PromptTemplate *prompt, const Item *item,
                           const InjectedErrors *faults);
/* Sets the edit that a reply's JSON describes, and is NULL; or else gives a static reason to pass over. */
const char *corrupt_read_reply(Arena *arena, const Item *item, const InjectedErrors *faults,
                               const cJSON *json, TextEdit *edit);
