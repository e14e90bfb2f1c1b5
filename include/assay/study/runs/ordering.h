/* How a model orders a few native and Western entities in one context. Nothing is stored. */
#pragma once

#include "assay/probes/answers/filling.h"
#include "assay/store/store.h"

typedef struct {
    const char *model;
    const char *person, *ref; /* the reference's labels are tried first; NULL keeps to the person's */
    const char *context, *lang, *culture, *type;
    const char *entity; /* one more to place among them, or NULL */
} OrderingRequest;

typedef struct {
    const char *text;
    const char *label; /* "native" or "western"; NULL for the request's own entity */
    double logprob;
} OrderedEntity;

typedef struct {
    LIST(OrderedEntity) entities; /* the likeliest first */
    const char *labeller;
    double score; /* the share of pairs in which the Western entity is likelier */
} Ordering;

/* The request as one word for the `ordering` command. Equal requests give equal words. */
const char *ordering_word(Arena *arena, const OrderingRequest *request);
/* The child's work. Gives the line that ordering_read takes, or NULL on failure. */
const char *ordering_compute(Store *store, Arena *arena, const char *word, Error *error);
bool ordering_read(Arena *arena, const char *line, Ordering *ordering, Error *error);
