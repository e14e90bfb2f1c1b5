/* A client for OpenAI-compatible servers, which only the user's config can name (docs/models.md). Replies
 * are cached on disk, and every request is counted in the process's tally (llm_tally.h). */
#pragma once

#include "assay/base/json.h"
#include "assay/base/progress.h"

/* Part of a probe's run. It must change whenever the same reply would be read otherwise. */
#define LLM_CLIENT_VERSION "2"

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
    /* Reaching max_tokens is intended, and no fault, unless thoughts used it up. To tell unmarked thoughts
     * from an answer, such a request may be sent once more with a higher limit. */
    bool may_be_cut;

    int top_logprobs; /* 1 to 20: gives the reply's tokens, each with so many alternatives */
    bool echoes;      /* gives the tokens of `prompt` in place of a reply. Fails if the server cannot, or if
                       * they do not spell it */
} LlmRequest;

/* Only the first may become a score. */
typedef enum {
    LLM_ANSWERED,
    LLM_REFUSED,    /* by the server's own flag or filter, or in words where JSON or `accepts` was not met */
    LLM_CUT_OFF,    /* at max_tokens */
    LLM_UNPARSABLE, /* empty, without the JSON that was wanted, or not accepted */
    LLM_TOO_LONG,   /* the prompt does not fit the model, or the server cut it */
    LLM_UNSENT,     /* a dry run, and not in the cache */
    LLM_STILL_THINKING, /* cut off before it had got to its answer */
    LLM_OUTCOMES
} LlmOutcome;

typedef struct {
    const char *text;
    double logprob; /* natural */
} LlmChoice;

typedef struct {
    const char *text;
    double logprob;               /* natural; NaN for the first token of an echoed prompt */
    int64_t start_char, end_char; /* in an echoed prompt, where a start token has no width; else -1 */
    LIST(LlmChoice) top;          /* the likeliest first */
} LlmToken;

typedef enum {
    THINKING_UNSEEN,
    THINKING_MARKED,  /* the server or the model set its thoughts apart */
    THINKING_UNOPENED /* only their end is marked, since the chat template opened them */
} LlmThinking;

typedef struct {
    LlmOutcome outcome;
    bool is_cached;
    bool is_cut; /* it reached its limit */
    LlmThinking thinking;
    size_t thought_size;                 /* in bytes; an estimate where the server hides them */
    const char *text;                    /* never NULL; without any thoughts. Unsanitised */
    const cJSON *json;                   /* when it was wanted and the outcome is LLM_ANSWERED */
    LIST(LlmToken) tokens;               /* without those of thoughts; none if they cannot be told apart */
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

/* Whether the model had no chance to answer, so that the outcome says nothing about it. */
bool llm_outcome_is_void(LlmOutcome outcome);
/* A reason to decline an item or pass it over, such as "the model refused". Static. */
const char *llm_outcome_reason(LlmOutcome outcome);
