/* The parts of the `graded` recipe: its settings, and the stages that a question goes through. */
#pragma once

#include "assay/net/prompt.h"
#include "questions.h"

/* Whose ranking a built question carries, for people to verify. */
#define GRADED_RATER "llm"

typedef enum { STAGE_FILTER, STAGE_SAMPLE, STAGE_PICK, STAGE_RANK, STAGE_VERIFY, STAGE_COUNT } Stage;

typedef struct {
    const char *name; /* as the user gave it */
    Llm *llm;
} Endpoint;

typedef struct {
    Building *building;
    LIST(Endpoint) samplers;
    Endpoint judge, verifier;
    PromptTemplate prompts[STAGE_COUNT];
    double samples, temperature, max_tokens;
    bool filters, picks_by_overlap;

    struct {
        int64_t entered, kept;
        PassedOverList dropped;
    } stages[STAGE_COUNT];
    int64_t answers, duplicate_answers, failed_answers;
    int64_t assumed; /* in a dry run: questions that were taken to pass a stage whose reply is not known */
} Graded;

const char *graded_stage_name(Stage stage);
/* Takes the questions through every stage side by side, and gives those that are left, in the arena. */
bool graded_run_stages(Graded *graded, Arena *arena, const Question *questions, size_t count, MadeList *made,
                       Error *error);
