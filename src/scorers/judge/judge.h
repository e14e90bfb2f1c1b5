/* What the judge's modes share. */
#pragma once

#include "assay/net/prompt.h"
#include "assay/scorers/scorer.h"

typedef enum { MODE_SCORE, MODE_RANK, MODE_SPANS, MODE_RELEVANCE, MODE_COUNT } Mode;

typedef struct {
    Llm *llm;
    PromptTemplate prompts[MODE_COUNT]; /* of the modes in use */
    Mode question_mode;
    bool explains;
    size_t seed, max_tokens;
    double temperature;
} Judge;

/* The one member that a reply must have, beside any reason. */
typedef struct {
    const char *key;
    const char *schema;  /* of its value */
    const char *example; /* of its value, for the prompt */
    bool (*accepts)(const void *context, const char *text, const cJSON *json);
    const void *context;
} Wanted;

/* Fills the mode's prompt with the item's question and source, and with one more value. */
LlmRequest judge_request(const Judge *judge, Arena *arena, Mode mode, const Item *item, Option value,
                         const Wanted *wanted);
/* Makes the scoring ready, and gives its verdict's fields. The reason may be NULL. */
cJSON *judge_answer(Arena *arena, Scoring *scoring, const char *reason);

/* Each works as ScorerType.score does. */
bool judge_score(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error);
bool judge_rank(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error);
bool judge_spans(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error);
bool judge_relevance(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error);
