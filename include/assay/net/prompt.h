/* Prompts are files: assets/prompts/NAME.txt, or prompts/NAME.txt in the user's config folder in its place.
 * {{field}} stands for a value. A line that is just [system], [user] or [assistant] starts a turn; without
 * one the whole is the user's. */
#pragma once

#include "assay/base/hash.h"
#include "assay/base/options.h"
#include "assay/net/llm.h"

typedef struct {
    const char *name;
    LlmMessages turns; /* unfilled */
    Uid hash;          /* of the text */
} PromptTemplate;

/* Reads it into the arena. A user's file must use just the fields that the shipped one does. */
bool prompt_load(Arena *arena, const char *name, PromptTemplate *prompt, Error *error);
/* The turns with each field replaced by its value, which is never searched for fields or turns itself. A
 * value that is NULL or missing is empty. More turns may be pushed onto the result. */
LlmMessages prompt_fill(Arena *arena, const PromptTemplate *prompt, const Option *values, size_t count);
/* For a run: loads the prompts (names with spaces between) and gives one short hash of them all. NULL on
 * failure. A scorer's `configure` puts it in Scorer.prompts, and llm_identity in Scorer.revision. */
const char *prompts_identify(Arena *arena, const char *names, Error *error);
