/* Whether a premise entails a hypothesis, by a model with a sequence head. */
#pragma once

#include "assay/scorers/encoder.h"

/* clang-format off */
#define ENTAILMENT_OPTIONS \
    PRECISION_OPTION("int8"), \
    ADAPTER_OPTION, \
    {"entailment", TAKES_TEXT("LABEL"), NULL, "if the model's labels are unclear"}, \
    {"contradiction", TAKES_TEXT("LABEL"), NULL, "likewise"}
/* clang-format on */

typedef struct {
    Encoder encoder;
    size_t entailment_class;
    size_t contradiction_class; /* the count of labels if the model has none */
    bool is_minicheck;          /* it was trained on the two texts joined by one separator */
} Entailer;

/* As encoder_settle, and finds the classes by their labels or from the options. Go on with encoder_describe
 * or encoder_load. */
bool entailer_settle(const Settling *settling, const char *model, Entailer *entailer);
bool entailer_tells_contradiction(const Entailer *entailer);

typedef struct {
    const char *premise, *hypothesis;
    double entailment, contradiction; /* chances; the second is 0 from a two-way model */
} Inference;

/* Fills in the chances. Nothing is cut: a premise that is too long is read in windows, of which the one that
 * entails most counts; of a hypothesis's windows, the one that is entailed least. */
bool entailer_judge(const Entailer *entailer, Inference *inferences, size_t count, Error *error);
/* From 0 to 1, for premises that hold the share `coverage` of the hypothesis's words. */
double inference_support(const Inference *inference, double coverage);
