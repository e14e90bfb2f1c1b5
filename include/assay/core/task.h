/* What a task type must say about itself. The types are in the `tasks` layer; this shape is here so that
 * its neighbours can be handed one. */
#pragma once

#include "assay/core/verdict.h"

/* A piece of an item that is judged by itself, such as a word. */
typedef struct {
    const char *name;    /* a verdict's `part` */
    const char *stratum; /* what `plan` counts and can stratify it by, such as a word's type; or NULL */
} Part;
typedef LIST(Part) PartList;

/* What an answer consists of, and so how answers are compared, shown and exported. */
typedef enum {
    SHAPE_LABEL,   /* one value, under the first of `answer_keys` */
    SHAPE_RANKING, /* a place for each candidate: verdict_places */
    SHAPE_SPANS,
    SHAPE_CLAIMS, /* labelled facts, which a person starts from a rater's split of the output */
    SHAPE_PROBE   /* a model's reply or likelihoods; each task of the type has runs of its own */
} AnswerShape;

typedef struct {
    const char *name, *summary;
    AnswerShape shape;
    unsigned kinds;       /* bit (1 << ItemKind) for each kind of item that it can be asked of */
    bool judges_verdicts; /* each part is judged once for each of some raters' spans verdicts */
    bool can_be_verified; /* a person can be shown another rater's answer, to accept or correct */
    bool takes_labels;    /* its choices are the plan's `labels` */
    bool is_default;      /* it is what items of its kinds are packed for when nothing names a task */
    bool uses_lexicon;    /* its items are entities and contexts, grouped and shuffled to hide their lists */
    bool shows_trails;    /* a person may read what a scorer searched for and found */
    /* Tasks with one topic give away each other's answers, and those of one type are then rounds of one
     * question. NULL where each task asks its own. */
    const char *topic;
    const char *answer_keys;     /* the fields that hold its answer, with commas between */
    const char *correction_keys; /* those of them that mend the item and outlive a skip; or NULL */
    const char
        *shown_meta; /* the metadata keys that its screen, filters and packs get, with commas between */

    /* Any hook may be NULL. */

    /* Checks an answered verdict beyond verdict_validate. Fails with ERROR_INPUT. */
    bool (*validate)(const Verdict *verdict, const Item *item, Error *error);
    /* The item's parts in reading order; `reference` is the reference's spans on it, or NULL. Without this
     * function an item is judged whole. */
    PartList (*list_parts)(Arena *arena, const Item *item, const Verdict *reference);
    /* How far apart two answered verdicts on one unit are: 0 when they agree, and 1 at most. Without it
     * there is no adjudication, and no marking against a key. */
    double (*distance)(Arena *arena, const Verdict *a, const Verdict *b);
    /* An answered verdict in a few words: "2 spans: conflict, baseless". */
    const char *(*describe)(Arena *arena, const Verdict *verdict);
    /* Whether an answered verdict still lacks a second step, so that the next session starts on it. */
    bool (*is_partial)(const Verdict *verdict);
    /* Whether saving the draft over an answered verdict makes the unit unjudged again. */
    bool (*draft_is_open)(const Verdict *saved, const Verdict *draft);
    /* What undo takes back in going from `after` to `before`: "the sentiment". NULL for the usual words. */
    const char *(*describe_step)(Arena *arena, const Verdict *before, const Verdict *after);
} TaskType;
