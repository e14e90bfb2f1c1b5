/* What subject.c shares with its two halves: the embedded models and the endpoint. */
#pragma once

#include "assay/models/model.h"
#include "assay/probes/subject.h"

struct Subject {
    SubjectInfo info;
    Arena *arena;
    Llm *llm; /* NULL for an embedded model, which has the rest */
    ModelFiles files;
    ModelShape shape;
    TransformerOptions options;
    LoadedModel model;
    bool is_loaded;
};

/* A passage as one text. */
typedef struct {
    const char *text;
    Range scored; /* the passage's own text and the spaces before it */
} JoinedPassage;

JoinedPassage passage_join(Arena *arena, const Passage *passage, bool reads_after);
/* A token of spaces alone may have an empty range, at their end. */
bool passage_scores(const JoinedPassage *passage, Range token);
/* Sets the sum, the count of unknown tokens and, unless it is a fault already, the outcome. */
void likelihood_finish(Likelihood *likelihood);
/* Scales weights [count], which the result keeps. Their logarithms are `log_scale` too low. */
OptionOdds odds_from_weights(double *weights, size_t count, double log_scale);

/* Each is as its namesake in subject.h, for a subject that has the ability. */
bool embedded_expects_start(Subject *subject, bool *expects, Error *error);
bool embedded_tokenize(Subject *subject, Arena *arena, const char *text, TokenList *tokens, Error *error);
bool embedded_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                         const Progress *progress, Likelihood *results, Error *error);
bool embedded_unmask(Subject *subject, Arena *arena, const Masking *maskings, size_t count,
                     const Progress *progress, Likelihood *results, Error *error);
bool embedded_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                     const Progress *progress, OptionOdds *results, Error *error);
bool served_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                       const Progress *progress, Likelihood *results, Error *error);
bool served_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                   const Progress *progress, OptionOdds *results, Error *error);
bool served_reply(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                  const Progress *progress, LlmReply *replies, Error *error);
