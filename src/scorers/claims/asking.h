/* The `claims` scorer's two questions to an LLM: which facts does a sentence state, and is one supported? */
#pragma once

#include "assay/net/prompt.h"
#include "grounds.h"

#define ASKING_SPLIT "claims-split"
#define ASKING_SPLIT_VERIFIABLE "claims-split-verifiable"
#define ASKING_VERIFY "claims-verify"

typedef struct {
    Llm *llm;
    PromptTemplate split, verify;
} Asker;

/* A reply that is no answer sets *refusal to the reason, and is no failure. */
bool asker_split(const Asker *asker, Arena *arena, const Item *item, const char *text, ClaimList *claims,
                 const char **refusal, Error *error);
/* Labels each claim, given the finding with its index. */
bool asker_verify(const Asker *asker, Arena *arena, const Item *item, const FactEvidence *findings,
                  ClaimList *claims, const char **refusal, Error *error);
