/* What the files of the LLM client share. */
#pragma once

#include "assay/base/hash.h"
#include "assay/net/http.h"
#include "assay/net/llm.h"

#include <stdatomic.h>

enum { LLM_MOST_CONCURRENCY = 64 };

struct Llm {
    const char *name;         /* "@NAME" */
    const char *url, *model;  /* the url has no slash at its end */
    const char *key_variable; /* or NULL */
    const cJSON *extra;       /* or NULL */
    const char *identity;
    const char *folder; /* of the cache and the slots */
    size_t concurrency;
    int retries, reasoning_tokens;
    double timeout_seconds;

    Arena *arena;
    Http *connections[LLM_MOST_CONCURRENCY]; /* one for each thread, opened at need */
    atomic_bool renames_limit;               /* the server wants max_completion_tokens */
    int failures;                            /* calls in a row */
    double failed_seconds;
    Error last_failure;
};

/* The request as the server gets it. NULL if its schema is no JSON. */
const char *llm_write_request(const Llm *llm, Arena *arena, const LlmRequest *request, bool renames_limit,
                              Error *error);
/* Reads a server's body into the arena. The outcome is as yet only what the server itself says. */
bool llm_read_reply(Arena *arena, const LlmRequest *request, const char *body, LlmReply *reply, Error *error);
/* Settles the outcome by what the request wants of the text. */
void llm_judge_reply(Arena *arena, const LlmRequest *request, LlmReply *reply);

/* Must pass before llm_send. */
bool llm_check_key(const Llm *llm, Error *error);
/* Waits for a free slot and sends, with retries, which it adds to *retries. Gives the body in the arena, or
 * NULL in it if the prompt is too long. Any thread may call it with a connection of its own. */
bool llm_send(Llm *llm, Http *http, Arena *arena, const LlmRequest *request, const Progress *progress,
              const char **body, int *retries, Error *error);

/* `reply` is NULL for a request that failed. */
void llm_tally_add(const Llm *llm, const LlmRequest *request, const LlmReply *reply, int retries);
/* The most tokens that the reply may have. */
int llm_reply_limit(const Llm *llm, const LlmRequest *request);
