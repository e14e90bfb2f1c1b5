/* Pairs the outputs of two systems by their input, and says where one rater finds the second worse.
 *
 * A system is a value of a field. The report, its page and the screen all take their pairs from here. */
#pragma once

#include "assay/reports/outcome.h"
#include "assay/store/filter/scans.h"

#define REPORT_COMPARE "compare"
#define OPTION_BASELINE "baseline"
#define OPTION_OTHER "other"
#define OPTION_PAIR "pair"
#define KEY_WITHIN                                                                                           \
    "within" /* in the report's table, if it has a second field: that one's value, or "all"                  \
              */
#define PAIR_BY_QUESTION "question"

extern const OptionSpec systems_options[];

/* The caller sets the first part, and all of it is borrowed. */
typedef struct {
    Store *store;
    Arena *arena;
    const IntList *rows;      /* in study order */
    const Filter *filter;     /* that found them, or NULL */
    const Options *options;   /* checked against systems_options; may be NULL */
    const Progress *progress; /* or NULL */

    /* From systems_read_inputs. */
    InputKeys *keys;  /* [place] */
    size_t *input_of; /* [place]: numbered from 1; 0 for an item that is no output, or has no input */
    size_t input_count;

    /* From systems_read_field. */
    const char *field;
    FieldScan scan;          /* its values are those that a selected output has, as first imported */
    int64_t inputless_count; /* of the outputs */
    int64_t valueless_count;
} Systems;

bool systems_read_inputs(Systems *systems, Error *error);
/* Fails, with the fields that would do, unless it has several values. NULL takes the only such field. */
bool systems_read_field(Systems *systems, const char *field, Error *error);
/* Whether any two values of the field answered one input, or one question. */
bool systems_share_inputs(const Systems *systems);
/* The outputs' values of another field. Fails if it has none, or too many. */
bool systems_read_slices(const Systems *systems, const char *field, FieldScan *scan, Error *error);
/* The number of a value. An unknown one is an error that suggests the nearest. */
bool systems_find(const Systems *systems, const char *value, size_t *number, Error *error);

typedef struct {
    const char *name;
    StringList values;
    int64_t pair_count; /* between its two commonest values */
    uint64_t division;  /* a hash of which outputs share a value */
} PairingField;
typedef LIST(PairingField) PairingFields;
/* The fields under whose values the same inputs were answered, the likeliest first. Fails if there is none.
 */
bool systems_list_fields(const Systems *systems, PairingFields *fields, Error *error);

/* --- One rater's view of the outputs --- */

typedef struct {
    OutcomeCall call;
    int32_t finding_count;
    double score; /* or NAN */
} RatedOutput;

typedef struct {
    const char *name, *task;
    RatedOutput *outputs; /* [place] */
    HigherIs higher_is;
    bool goes_by_score;    /* it calls nothing faulty or clean, so a change of score is all there is */
    bool is_metric;        /* a tool's, which outputs pass or fail: that does not make them clean */
    const char *undecided; /* the first Outcome.reason, or NULL */
    StringList notes;      /* on what was assumed */
} SystemRater;

/* The least that a scan must give of the rater's answers for their outcomes to be read. */
AnswerDetail systems_detail_of(const RaterList *known, const char *name, const char *task);
/* Whether it judges an output as a whole: the reference, a tool's overall result, or a rater of spans. */
bool systems_is_overall(const RaterList *known, const char *name, const char *ref);
/* The names of those who judge outputs, on that task if it is not NULL: those three in that order, then the
 * rest. */
StringList systems_list_raters(Arena *arena, const RaterList *known, const char *task, const char *ref);
/* A name that is not among those is an error that suggests the nearest. */
bool systems_read_rater(const Systems *systems, const RaterList *known, const char *name, const char *task,
                        SystemRater *rater, Error *error);

/* --- Pairs --- */

/* In the order that they are shown. */
typedef enum {
    PAIR_WORSE,
    PAIR_BETTER,
    PAIR_STILL_FAULTY,
    PAIR_SAME,
    PAIR_UNJUDGED,
    PAIR_CHANGE_COUNT
} PairChange;

/* One system's outputs for one input. An answer that it gave twice counts twice. */
typedef struct {
    int32_t output_count, judged_count, faulty_count, scored_count, finding_count;
    double score_sum;
    size_t best, worst; /* places */
} PairSide;

typedef struct {
    PairSide sides[2]; /* the baseline's first */
    PairChange change;
} OutputPair;

typedef struct {
    LIST(OutputPair) pairs; /* an input that both have, in study order */
    int64_t counts[PAIR_CHANGE_COUNT];
    int64_t lone_counts[2];     /* the inputs that only that system has */
    int64_t other_source_count; /* of the pairs, those that share only the question */
    int64_t
        ambiguous_count; /* of the baseline's lone inputs: both have the question, one with several sources */
    int64_t repeated_count; /* of the pairs in which a system has several outputs */
} PairedSystems;

/* `rater` may be NULL, and every pair is then unjudged. */
PairedSystems systems_pair(const Systems *systems, Arena *arena, const SystemRater *rater, size_t baseline,
                           size_t other);
/* The pairs' indexes by change, and within each the largest first. */
IntList pairs_order(Arena *arena, const PairedSystems *paired, const SystemRater *rater,
                    const Progress *progress);
/* The place of the output that shows the change best. */
size_t pair_shown_place(const OutputPair *pair, size_t side);

/* What the rater found there: "faulty 0.91", "2 of 3 faulty" or "not judged". */
const char *pair_describe_side(Arena *arena, const SystemRater *rater, const OutputPair *pair, size_t side);

/* What the item's other raters found on each side, those that changed first: "Faithfulness pass → fail". */
StringList pair_describe_others(const Systems *systems, Arena *arena, const RaterList *known, const char *but,
                                const VerdictList sides[2]);

/* Both are NAN where there is nothing to count. */
static inline double pair_side_faulty(const PairSide *side) {
    return side->judged_count ? (double)side->faulty_count / side->judged_count : NAN;
}

static inline double pair_side_score(const PairSide *side) {
    return side->scored_count ? side->score_sum / side->scored_count : NAN;
}
