/* From the heads' logits and `lexical`'s verdict to each word's probabilities, the spans and the score. */
#pragma once

#include "assay/learn/trees.h"
#include "verifier.h"

/* What the calibration sees of a word. The first few are log-odds against "supported". */
typedef enum {
    SIGN_BASELESS,
    SIGN_CONFLICT,
    SIGN_MEAN_BASELESS, /* over its claim, as are the next ones */
    SIGN_MEAN_CONFLICT,
    SIGN_PEAK_BASELESS,
    SIGN_PEAK_CONFLICT,
    SIGN_SENTENCE_BASELESS,
    SIGN_SENTENCE_CONFLICT,
    SIGN_LEXICAL,
    SIGN_CLAIM_LEXICAL,
    SIGN_LEXICAL_CONFLICT, /* it is in such a span */
    SIGN_RECORD_CONFLICT,  /* likewise, and the claim is about a record's fields */
    SIGN_COMPUTED,         /* `lexical` worked the number out */
    SIGN_CLAIM_COMPUTED,
    SIGN_STOP_WORD,
    SIGN_CLAIM_LENGTH,
    SIGN_SEEN,         /* the share of the source that the model saw */
    SIGN_SEEN_MODEL,   /* times the model's log-odds, which are worth more when it saw all */
    SIGN_SEEN_LEXICAL, /* times `lexical`'s */
    SIGN_COUNT
} WordSign;

typedef enum { WHOLE_PEAK, WHOLE_SUM, WHOLE_SENTENCE, WHOLE_CONFLICT, WHOLE_COUNT } OutputSign;

/* A word of a claim. */
typedef struct {
    size_t word, pass; /* in `lexical`'s words, and in the reading's passes */
    Range range;
} ClaimWord;

typedef struct {
    size_t count;
    ClaimWord *words;
    float *signs; /* [word][SIGN_COUNT] */
} ClaimWords;

typedef struct {
    /* Log-odds against "supported", as learn/logistic.h has them. */
    double baseless[SIGN_COUNT + 1], conflict[SIGN_COUNT + 1];
    double output[WHOLE_COUNT + 1];
    double baseless_threshold, conflict_threshold; /* probabilities */
} VerifierCalibration;

typedef struct {
    double baseless, conflict;
} WordRisk;

/* Claim words from `first` up to, and without, `end`. */
typedef struct {
    size_t first, end;
} WordRun;

/* signs.c */
/* The passes must have their logits, but for copied ones. Nothing of the reading is needed afterwards. */
ClaimWords verifier_read_signs(Arena *arena, const VerifierReading *reading);
/* [word] */
WordRisk *verifier_risks(Arena *arena, const VerifierCalibration *calibration, const ClaimWords *words);
void verifier_output_signs(const ClaimWords *words, const WordRisk *risks, float signs[WHOLE_COUNT]);

/* verdict.c */
/* Moves `run`, at first {0}, on to the next span. False after the last. */
bool verifier_next_run(const VerifierCalibration *calibration, const ClaimWords *words, const WordRisk *risks,
                       WordRun *run);
Verdict verifier_verdict(const VerifierReading *reading, const VerifierCalibration *calibration);

/* calibration.c */
/* One output that the model did not learn from. */
typedef struct {
    ClaimWords words;
    const Verdict *reference;
    size_t set;
} CalibrationExample;

VerifierCalibration calibration_fit_verifier(const CalibrationExample *examples, size_t count,
                                             size_t set_count);
/* Steps that adapt.c shares. The words are the supported ones and those with the finding. */
Samples calibration_words(Arena *arena, const CalibrationExample *examples, size_t count,
                          VerifierFinding finding);
void calibration_fit_output(Arena *arena, const CalibrationExample *examples, const WordRisk *const *risks,
                            size_t count, double *weights);
double calibration_f1(const VerifierCalibration *calibration, const CalibrationExample *examples,
                      const WordRisk *const *risks, size_t count);
void calibration_to_json(const VerifierCalibration *calibration, cJSON *json);
bool calibration_from_json(const cJSON *json, VerifierCalibration *calibration, Error *error);
/* What the reference's span teaches: FINDING_SUPPORTED for one that marks no hallucination. */
VerifierFinding finding_of_span(const Span *span);
/* That of the reference's spans at the range, a conflict before all. */
VerifierFinding finding_at(const Verdict *reference, Range range);

/* adapt.c: the same for a team's own labels, which may be few. It aims at F1 alone, and stays near `start`,
 * which may be NULL. */
VerifierCalibration calibration_adapt(const CalibrationExample *examples, size_t count,
                                      const VerifierCalibration *start);
