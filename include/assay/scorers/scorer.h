/* What a scorer must say about itself, and the table of scorers. A scorer never sees the store. */
#pragma once

#include "assay/base/options.h"
#include "assay/core/search.h"
#include "assay/core/verdict.h"

/* What every scorer that searches takes besides its own options. */
extern const OptionSpec search_options[];

/* The evidence that a scorer searches, as study/evidence.h settles it. */
typedef struct {
    const char *study; /* its path, for a worker to open; or NULL */
    int64_t passage_count;
    Uid identity; /* of the corpus, the web sources and the reranker; unset with none of them */
} SearchScope;

/* A scorer as the user asks for it. */
typedef struct {
    const char *name; /* KIND or KIND:MODEL */
    Options options;
    const char *weights_path; /* from --weights; NULL means those that are shipped */
    bool is_untrained;        /* about to be trained, so no weights are read */
    bool has_study;           /* a study may supply the inputs that cannot be run here */
    size_t threads;           /* for a threaded scorer's worker; 0 means one for each processor */
    SearchScope scope;
} ScorerSpec;

typedef enum { SCORING_PENDING, SCORING_READY, SCORING_DECLINED, SCORING_FAILED } ScoringState;

/* What became of one item. */
typedef struct {
    ScoringState state;
    Verdict verdict;    /* when ready */
    const char *reason; /* when declined or failed: a phrase such as "no source". Unsanitised */
    double seconds;     /* how long the worker took */
} Scoring;

/* Is true, so that a scorer can end with `return scoring_decline(...)`. */
bool scoring_decline(Scoring *scoring, const char *reason);
/* Whether the item has a source without a word in it, as after a retrieval that found nothing. */
bool source_is_empty(Arena *arena, const Item *item);
/* For an output whose source has no words. Without a source it is declined. An empty one supports nothing, so
 * all that the output claims is baseless. Is true. */
bool scoring_without_source(Arena *arena, const Item *item, Scoring *scoring);
/* To four decimals: further digits are noise, and would only swell the study. */
Score score_rounded(double value);

/* The field in which a verdict says why it is worth little: one phrase, the same throughout a run. */
#define CAVEAT "caveat"

typedef struct ScorerType ScorerType;

typedef struct Scorer Scorer;

/* A rater whose verdicts a scorer combines. */
typedef struct {
    const char *name;
    bool is_imported;     /* its verdicts belong to no run */
    const cJSON *run;     /* a RECORD_RUN's body; at first the one in the weights, or NULL */
    const char *identity; /* that run's id, or a hash of the imported verdicts; or NULL */
    const Scorer *scorer; /* that makes its verdicts here, or NULL */
    const char *lack;     /* why none does, and what to do about it */
} ScorerInput;

/* A scorer with everything settled that decides its verdicts. */
struct Scorer {
    const ScorerType *type;
    ScorerSpec spec;
    const char *model;         /* what follows the colon, or the type's default; or NULL */
    const char *revision;      /* identifies the model's files, or NULL */
    const char *prompts;       /* identifies the prompts that it sends to an endpoint, or NULL */
    const char *weights;       /* identifies the trained weights, or NULL */
    const cJSON *fitted;       /* what Trainer.fit made, from those weights; set before `load` */
    const char *fitted_on;     /* the clusters that they were fitted on, as core/fitted.h writes them */
    Options settings;          /* every option that bears on verdicts, defaults included, in one spelling */
    const char *task;          /* the task type that it answers */
    const char *question_task; /* the one for questions, where that is another; or NULL */
    const char *task_name;     /* of its verdicts; NULL for the type's own name */
    const char *input_task;    /* set if it reads the trails of its inputs' stored verdicts on this task */
    unsigned kinds;            /* its type's, unless `configure` narrows them */
    const char *command;       /* of an `exec` scorer; never stored */
    bool needs_no_weights;     /* without --weights it runs untrained, and not with the shipped ones */
    bool is_threaded;          /* its type's, unless `configure` finds no use for threads */
    bool reads_prompt;         /* it sees an item's own prompt too */
    bool is_buffered;          /* it replies only when its input ends */
    StringList languages;      /* that its model is made for; empty for any */
    const Searcher *searcher;  /* if its type searches: set before `load`, and lasts as long as the state */
    LIST(ScorerInput) inputs;  /* by name; each item comes with their verdicts */
    Uid run;
};

struct TunedItem;
struct TuningJob;

/* What `assay train` needs of a scorer. Folds, held-out verdicts and the weights file are its work. */
typedef struct {
    const char *shipped; /* the asset with the default weights, as `assay train -o` wrote them */
    /* All that fitting needs of one blinded item and the reference's verdict on it, made once and kept in the
     * arena. *example stays NULL if the scorer would decline the item. The scratch arena is cleared after
     * each. `state` comes from `load`, whose scorer has no `fitted`. */
    bool (*prepare)(void *state, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error);
    /* Fits all that is learnt, calibration and thresholds too, on these examples alone, and returns it as an
     * object that the arena owns; NULL on failure. It runs in a thread beside other fits (base/parallel.h).
     */
    const cJSON *(*fit)(Arena *arena, const Scorer *scorer, const void *const *examples,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error);
    /* In place of those two, for a scorer that fine-tunes a model; see scorers/tuned.h. Its weights, and
     * `shipped`, are then a directory. The arena owns what it sets. */
    bool (*tune)(Arena *arena, const Scorer *scorer, struct TuningJob *job, Error *error);
    /* With `tune`, or NULL: the model for these items where the user names none; NULL for the usual one. */
    const char *(*choose_model)(const struct TunedItem *items, size_t count);
} Trainer;

struct ScorerType {
    const char *name, *summary;
    const char *version; /* must change whenever the same input would get another verdict */
    const char *task;
    unsigned kinds; /* bit (1 << ItemKind) for each kind of item that it scores */
    bool takes_model;
    bool takes_focus;       /* given Item.focus, it judges only those words, and more exactly */
    bool is_threaded;       /* a worker spreads each item over spec.threads */
    bool searches;          /* it gets Scorer.searcher, and the corpus is part of its run */
    bool offers_spans;      /* its task is another, but with the option task=spans it answers that one */
    const Trainer *trainer; /* or NULL */
    /* Or NULL: the type that `configure` turns it into for the option head=tuned, with another trainer. */
    const ScorerType *tuned;
    const OptionSpec *options;
    /* Set if it combines raters, which the option `inputs` then names: the default, with commas between. */
    const char *default_inputs;
    const char *built_in_input; /* one that it always works out itself, and so never reads */
    double item_seconds;        /* an item fails after this long */
    double load_seconds;        /* allowed besides for a worker's first item; 0 if it starts at once */

    /* Reads the checked options, and fills in the settings, and any model, revision and weights. It runs in
     * the parent too, so it must be quick. */
    bool (*configure)(Arena *arena, Scorer *scorer, Error *error);
    /* Runs once in each worker and may be slow. Gives the state for `score`, or NULL on failure. */
    void *(*load)(Arena *arena, const Scorer *scorer, Error *error);
    /* Fills in the answer's part of the verdict and makes the state ready, or declines. The item is blinded,
     * and the arena is cleared after each. Failure fails only this item. */
    bool (*score)(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error);
    /* In place of those two: hands the worker's process to a program that speaks the protocol itself. Returns
     * only on failure. */
    bool (*serve)(Arena *arena, const Scorer *scorer, Error *error);
};

/* Ended by NULL. */
extern const ScorerType *const scorer_types[];
extern const ScorerType scorer_lexical, scorer_masked, scorer_classifier, scorer_ot, scorer_nli, scorer_fused,
    scorer_graded, scorer_judge, scorer_exec;
extern const ScorerType scorer_claims, scorer_support, scorer_verifier;

/* The type for KIND or KIND:MODEL, or NULL. */
const ScorerType *scorer_type_find(const char *name);
/* The same, but the one whose trainer these options ask for. */
const ScorerType *scorer_type_to_train(const char *name, const Options *options);
/* Its own options, and those for searching if it searches. */
const OptionSpec *scorer_type_options(Arena *arena, const ScorerType *type);
/* Copies the spec into the arena, and loads nothing. An unknown kind or a bad option is a usage error. */
bool scorer_configure(Arena *arena, const ScorerSpec *spec, Scorer *scorer, Error *error);
/* Works out the run and fitted_on again, after a change to the inputs. */
void scorer_identify(Arena *arena, Scorer *scorer);
/* The options that give a RECORD_RUN's settings again. Takes NULL. */
Options scorer_run_options(Arena *arena, const cJSON *body);
/* The body of the scorer's RECORD_RUN: the run's id and all that it hashes. */
const cJSON *scorer_run_body(Arena *arena, const Scorer *scorer);
/* The scorer's searcher; NULL if it has neither a corpus nor other sources. */
const Searcher *scorer_searcher(const Scorer *scorer);
/* A warning if the item is in a language that the scorer's model is not made for; else NULL. */
const char *scorer_language_warning(Arena *arena, const Scorer *scorer, const Item *item);
/* A copy of the item with only what a scorer may see: its id, kind, language and texts. */
Item scorer_blind(Arena *arena, const Item *item);
