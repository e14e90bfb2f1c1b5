/* What scoring and training share: the options, and the model beside `lexical`. */
#pragma once

#include "judging.h"

extern const OptionSpec verifier_options[];

/* `lexical`, ready to score. */
typedef struct {
    Scorer scorer;
    void *state;
    void *own_state;  /* of a second fit, on the labels that the adapter learnt from; or NULL */
    double own_share; /* of each word's log-odds */
} LexicalHelper;

/* setup.c */
/* Reads the options and finds the model. */
bool verifier_settle(const Settling *settling, const char *name, VerifierModel *model);
/* Opens the settled model with the adapter, for as long as the arena lasts. */
bool verifier_load(Arena *arena, const Scorer *scorer, const Adapter *adapter, VerifierModel *model,
                   Error *error);
bool lexical_helper_configure(Arena *arena, LexicalHelper *lexical, Error *error);
/* With the shipped weights, or with `fitted` if that is not NULL. */
bool lexical_helper_load(Arena *arena, const cJSON *fitted, LexicalHelper *lexical, Error *error);
/* Adds the second fit, as training_fit_lexical describes it. `own` may be NULL. */
bool lexical_helper_add_own(Arena *arena, const cJSON *own, LexicalHelper *lexical, Error *error);
/* Runs `lexical`, and plans the passes. The item's source must have words. */
bool verifier_read(const VerifierModel *model, const LexicalHelper *lexical, Arena *arena, const Item *item,
                   VerifierReading *reading, Error *error);

/* languages.c */
/* Why an item in a language outside these is declined; NULL for any other, and if there are none. */
const char *verifier_refuse_language(Arena *arena, const StringList *languages, const Item *item);
