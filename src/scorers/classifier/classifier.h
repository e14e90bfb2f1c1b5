/* The parts of the `classifier` scorer: the prompt, the reading in windows, and the verdict. */
#pragma once

#include "assay/scorers/encoder.h"

/* How a question and a source become the text that a detector was trained to read before the output. */
typedef struct {
    const char *name;
    const char *with_question, *without_question; /* templates */
    const char *heading;                          /* the word before each passage's number */
    bool has_types;                               /* the two texts keep their token type ids */
    bool prefers_own;                             /* the templates are only for an item without a prompt */
} PromptLayout;

/* Reads the options that choose a layout, and appends what they came to. `usual` names the default. */
bool layout_choose(Arena *arena, const OptionSpec *table, const Options *options, const char *usual,
                   PromptLayout *layout, Options *settings, Error *error);

typedef struct {
    const char *text;
    Range source; /* the part that windows move over; what is around it goes into each of them */
} DetectorPrompt;

DetectorPrompt layout_fill(Arena *arena, const PromptLayout *layout, const Item *item);

typedef struct {
    Encoder encoder;
    size_t window_token;
    bool has_types;
} ClassifierModel;

/* What the model makes of each token of the output. */
typedef struct {
    TokenList tokens;
    size_t class_count;
    float *chances; /* [tokens][class_count], each row adding up to 1 */
} TokenClasses;

/* Reads all of the output, after all of the prompt unless that is NULL. Where the prompt takes several
 * windows, a token's row comes from the one that gives class 0 the most. */
bool reader_classify(const ClassifierModel *reader, Arena *arena, const DetectorPrompt *prompt,
                     const char *output, TokenClasses *classes, Error *error);

/* For a two-way head: a span for each run of tokens whose chance of class 1 is above the threshold. */
Verdict classes_detect(Arena *arena, const TokenClasses *classes, double threshold);
/* For any other: a span for each group of tokens that share a tag, if its mean chance is above it. */
Verdict classes_tag(Arena *arena, const TokenClasses *classes, const StringList *labels, double threshold);
/* The chance of class 0, or with `tags` of the tag O, for each word of the output or for each token. */
WordList classes_support(Arena *arena, const TokenClasses *classes, const StringList *tags, const Item *item,
                         bool by_token);

#define LANG_SLOT "{lang}"
/* In the name of each of EuroEval's detectors. */
#define EUROEVAL_SERIES "multi-wiki-qa-synthetic-hallucinations"

/* The name that "euroeval" is short for; any other as it is. */
const char *languages_expand(const char *model);
/* "pt" for "pt-BR". */
const char *languages_code(Arena *arena, const char *lang);
/* The codes in the option `languages`, or else those of two letters whose model is at hand; in order. */
bool languages_find(Arena *arena, const char *model, const Options *options, StringList *codes, Error *error);
/* The scorer with the code in place of LANG_SLOT, in its model and its options. */
Scorer languages_member(Arena *arena, const Scorer *scorer, const char *code);
