/* What the files of the LLM client share. */
#pragma once

#include "assay/base/hash.h"
#include "assay/net/http.h"
#include "assay/net/llm.h"

#include <stdatomic.h>

#define LLM_SPACES " \t\r\n"

enum { LLM_MOST_CONCURRENCY = 64, LLM_CHARACTERS_PER_TOKEN = 4 };

/* How a server has said that it wants its requests. */
enum { DIALECT_RENAMES_LIMIT = 1 /* to max_completion_tokens */, DIALECT_OMITS_SEED = 2 };

/* What a model's reply starts with, where nothing marks it. */
typedef enum { HABIT_UNKNOWN, HABIT_ANSWERS, HABIT_THINKS_UNMARKED } LlmHabit;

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
    atomic_uint dialect;
    LlmHabit habit;
    int habit_trials;
    int failures; /* calls in a row */
    double failed_seconds;
    Error last_failure;
};

/* The request as the server gets it. NULL if its schema is no JSON. */
const char *llm_write_request(const Llm *llm, Arena *arena, const LlmRequest *request, unsigned dialect,
                              Error *error);
/* Reads a server's body into the arena. The outcome is as yet only what the server itself says. */
bool llm_read_reply(Arena *arena, const LlmRequest *request, const char *body, LlmReply *reply, Error *error);
/* Whether the server counted fewer tokens than the prompt can have. */
bool llm_prompt_was_cut(const LlmRequest *request, int64_t prompt_tokens, bool is_ollama);
/* Leaves only the prompt's tokens, each with its place. */
bool llm_keep_echo(Arena *arena, const LlmRequest *request, LlmReply *reply, Error *error);

/* Takes the thoughts out of the text and the tokens, and notices if they used up the limit. */
void llm_set_thoughts_aside(Arena *arena, const LlmRequest *request, LlmReply *reply);
/* Whether it passes for an answer, and could as well be thoughts that were cut before their end mark. */
bool llm_may_be_thoughts(const LlmRequest *request, const LlmReply *reply);
LlmHabit llm_learn_habit(const LlmReply *replies, size_t count);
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
