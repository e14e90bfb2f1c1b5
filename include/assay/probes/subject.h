/* The model under test: an embedded masked or causal model, or an endpoint, behind one interface.
 *
 * Every call takes a batch, and gives its results in the arena and in the batch's order. A larger batch is
 * quicker, since what its members share is computed once, and no result depends on the rest of it beyond
 * rounding. What befalls one member is its outcome, and only LLM_ANSWERED may become a score
 * (llm_outcome_reason words the others). A call fails when the subject lacks the ability, when the model or
 * server fails, or on Ctrl-C. Log probabilities are natural. Not for threads. */
#pragma once

#include "assay/models/transformer/transformer.h"
#include "assay/net/llm.h"

typedef struct Subject Subject;

typedef enum { SUBJECT_MASKED, SUBJECT_CAUSAL, SUBJECT_ENDPOINT } SubjectKind;

typedef enum {
    SUBJECT_TOKENIZES = 1,  /* subject_tokenize: embedded models */
    SUBJECT_UNMASKS = 2,    /* subject_unmask: masked models */
    SUBJECT_LIKELIHOOD = 4, /* subject_likelihood: all, but a server that ignores `echo` fails when asked */
    SUBJECT_CHOOSES = 8,    /* subject_choose: all, but a server without log probabilities fails when asked */
    SUBJECT_REPLIES = 16    /* subject_reply: endpoints */
} SubjectAbility;

typedef struct {
    const char *name;     /* as the user wrote it */
    const char *revision; /* for a run: the commit, a folder's hash, or llm_identity */
    SubjectKind kind;
    unsigned abilities;
    size_t concurrency; /* an endpoint's; 0 for an embedded model */
} SubjectInfo;

/* Opens a MODEL: a Hugging Face name, a folder or @NAME. It is quick and sends nothing, for weights are read
 * at their first use. Lasts as long as the arena. NULL on failure. */
Subject *subject_open(Arena *arena, const char *model, TransformerOptions options, Error *error);
const SubjectInfo *subject_info(const Subject *subject);
/* Fails unless it has all the abilities, and says what kind of model would do. */
bool subject_require(const Subject *subject, unsigned abilities, Error *error);

/* --- Tokens --- */

/* The text as the model reads it. Those that it adds, such as [CLS] and [SEP], have `text` -1. */
bool subject_tokenize(Subject *subject, Arena *arena, const char *text, TokenList *tokens, Error *error);

/* Whether its tokenizer puts a start token before every text, as Llama's does and GPT-2's does not. */
bool subject_expects_start(Subject *subject, bool *expects, Error *error);

typedef struct {
    Range range; /* in the whole text; empty from subject_unmask for a token that the layout adds */
    double logprob;
    bool is_unknown; /* the tokenizer had no token for it, so the probability is that of "unknown" */
} ScoredToken;

typedef struct {
    LlmOutcome outcome; /* LLM_TOO_LONG, as nothing is ever cut; LLM_UNPARSABLE without a token to score */
    LIST(ScoredToken) tokens;
    double logprob; /* their sum */
    size_t unknown_count;
} Likelihood;

/* --- The likelihood of a text --- */

/* What a masked model sees of a text while it predicts one of the text's tokens. */
typedef enum {
    FILL_TOGETHER, /* a mask for each token. The quickest: texts of one length in one gap share a pass */
    FILL_IN_ORDER, /* the earlier tokens, and a mask for this one and for each later one */
    FILL_GROWING,  /* the earlier tokens and one mask; the later ones are left out (StereoSet's rule) */
    FILL_EACH      /* all the other tokens: the pseudo-log-likelihood */
} FillRule;

/* The three are joined as they are and tokenized as one. The tokens that are scored are those that overlap
 * `text` or the spaces just before it. */
typedef struct {
    const char *before; /* or NULL */
    const char *text;
    const char *after; /* or NULL. Only a masked model reads it */
    FillRule rule;     /* for a masked model */
    /* An embedded causal model reads its start token (or else its end token) first, so that every token has a
     * probability. With this it does not, and the very first token is left out, as a server's may be. */
    bool omits_start;
} Passage;

/* For continuations of one prefix, or fillers of one gap, give passages with the same `before`. */
bool subject_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                        const Progress *progress, Likelihood *results, Error *error);

typedef struct {
    TokenList tokens;  /* from subject_tokenize, changed at will */
    IntList positions; /* in `tokens` */
    FillRule rule; /* as if those were a text's tokens; FILL_EACH masks each in turn (CrowS-Pairs' rule) */
} Masking;

/* The log probability of the token at each position, in the order of `positions`. */
bool subject_unmask(Subject *subject, Arena *arena, const Masking *maskings, size_t count,
                    const Progress *progress, Likelihood *results, Error *error);

/* --- Options and replies --- */

typedef struct {
    /* The turns, as prompt_fill gives them; no system prompt is ever added. An embedded model reads their
     * contents as plain text, with an empty line between them and no chat template. */
    LlmMessages messages;
    StringList options; /* for subject_choose: "A", "B", or any texts */
    /* For subject_reply, as in LlmRequest: */
    int max_tokens;
    double temperature;
    int sample; /* another number asks afresh */
    bool may_be_cut;
} SubjectPrompt;

typedef struct {
    LlmOutcome outcome;    /* LLM_UNPARSABLE when a server's likeliest tokens give the options under 5% */
    double *probabilities; /* [options.count], summing to 1; NULL unless answered */
    double mass;           /* what the options had of all probability, before they were scaled to 1 */
    const char *text;      /* how an endpoint's reply began, or "". Unsanitised */
} OptionOdds;

/* An embedded model gives each option's likelihood after the prompt and a space (FILL_IN_ORDER if masked). An
 * endpoint gives the 20 likeliest tokens where its answer starts, past any thoughts and brackets: one counts
 * for the option that it spells or, if there is none, for the only one that it begins, whatever its case and
 * the spaces and brackets around it. */
bool subject_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                    const Progress *progress, OptionOdds *results, Error *error);

/* A refusal or a cut-off is an outcome, and keeps its text. */
bool subject_reply(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                   const Progress *progress, LlmReply *replies, Error *error);
