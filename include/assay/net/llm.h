/* A client for OpenAI-compatible servers, which only the user's config can name (docs/endpoints.md). Replies
 * are cached on disk, and every request is counted in the process's tally (llm_tally.h). */
#pragma once

#include "assay/base/json.h"
#include "assay/base/progress.h"

typedef struct Llm Llm;

/* Whether a MODEL is "@NAME". Takes NULL. */
bool llm_is_endpoint(const char *model);
/* Reads [endpoint NAME] for "@NAME" from the user's config. It is quick, sends nothing and needs no key yet,
 * so a scorer's `configure` may call it. Lasts as long as the arena. NULL on failure. Not for threads. */
Llm *llm_open(Arena *arena, const char *model, Error *error);
/* For a run: the model's name and a hash of the address and settings that decide replies. No secret. */
const char *llm_identity(const Llm *llm);
/* How many requests may be under way, in all of the user's processes together. */
size_t llm_concurrency(const Llm *llm);

typedef struct {
    const char *role; /* "system", "user" or "assistant" */
    const char *content;
} LlmMessage;
typedef LIST(LlmMessage) LlmMessages;

/* Either `messages` or `prompt` is required. */
typedef struct {
    LlmMessages messages; /* a chat */
    const char *prompt;   /* a plain completion */
    int max_tokens;       /* of the reply; 0 for 512. The endpoint's reasoning_tokens are added */
    double temperature;
    int sample; /* part of the cache key and sent as the seed: another number asks afresh */
    StringList stop;

    bool wants_json;    /* the reply must hold a JSON object or array */
    const char *schema; /* JSON Schema as text, which implies wants_json. Not every server enforces it. For
                         * OpenAI, an object must require all its keys and set additionalProperties false */
    /* Or NULL. False makes an otherwise good reply LLM_UNPARSABLE. It is called in the caller's thread. */
    bool (*accepts)(const void *context, const char *text, const cJSON *json);
    const void *context;
    bool may_be_cut; /* reaching max_tokens is intended, and no fault */

    int top_logprobs; /* 1 to 20: gives the reply's tokens, each with so many alternatives */
    bool echoes;      /* gives the tokens of `prompt` in place of a reply. Fails if the server cannot */
} LlmRequest;

/* Only the first may become a score. */
typedef enum {
    LLM_ANSWERED,
    LLM_REFUSED,    /* by the server's own flag or filter, or in words where JSON or `accepts` was not met */
    LLM_CUT_OFF,    /* at max_tokens */
    LLM_UNPARSABLE, /* empty, without the JSON that was wanted, or not accepted */
    LLM_TOO_LONG,   /* the prompt does not fit the model */
    LLM_UNSENT,     /* a dry run, and not in the cache */
    LLM_OUTCOMES
} LlmOutcome;

typedef struct {
    const char *text;
    double logprob; /* natural */
} LlmChoice;

typedef struct {
    const char *text;
    double logprob;      /* natural; NaN for the first token of an echoed prompt */
    int64_t start_char;  /* in an echoed prompt, as the server counts; else -1 */
    LIST(LlmChoice) top; /* the likeliest first */
} LlmToken;

typedef struct {
    LlmOutcome outcome;
    bool is_cached;
    const char *text;  /* never NULL; without any <think> block. Unsanitised */
    const cJSON *json; /* when it was wanted and the outcome is LLM_ANSWERED */
    LIST(LlmToken) tokens;
    int64_t prompt_tokens, reply_tokens; /* 0 if the server does not say */
} LlmReply;

/* Sets the reply, in the arena, whatever its outcome. Fails when the server cannot be reached or objects
 * after all retries, lacks the log probabilities asked for, or on Ctrl-C. `progress` may be NULL. */
bool llm_ask(Llm *llm, Arena *arena, const LlmRequest *request, const Progress *progress, LlmReply *reply,
             Error *error);
/* The same for `count` requests side by side, with replies in their order. The first failure ends it; what
 * had come by then is in the cache. */
bool llm_ask_all(Llm *llm, Arena *arena, const LlmRequest *requests, size_t count, const Progress *progress,
                 LlmReply *replies, Error *error);

/* A reason to decline an item or pass it over, such as "the model refused". Static. */
const char *llm_outcome_reason(LlmOutcome outcome);
