/* How an evaluation tool, a tracer or an API lays out its results. All is said in paths (generic/path.h). */
#pragma once

#include "metrics.h"

enum { LAYOUT_SIGNS = 4, LAYOUT_FIELDS = 10, LAYOUT_METRICS = 3 };

/* The member of a joined row that lists all the rows with its key. */
#define KEY_JOINED "joined"
#define KEY_LIKELIEST "likeliest"

typedef struct {
    const char *name;
    /* Each must lead somewhere in a record of the file, if only to null; after a "!", nowhere. */
    const char *signs[LAYOUT_SIGNS];
    const char *rows[2]; /* from such a record; without any, it is a row itself */

    /* Rows with the same key are one. That is their `head`, with all of them in `order` under KEY_JOINED. */
    const char *join, *order, *head;
    const char *companion; /* a file of such rows holds no outputs, and is joined to another */
    const char *nested;    /* the records that a table spreads over columns such as inputs.question */

    Option fields[LAYOUT_FIELDS]; /* as for --map, which overrides them */
    bool only_judges;        /* the rows hold metrics alone, and `join` is the id of an item that is there */
    bool yields_to_map;      /* it is only the likeliest reading, and any --map sets it aside */
    bool takes_usual_names;  /* for the fields that those do not find */
    bool has_encoded_cells;  /* a text may be JSON that the tool wrote, and not the model */
    bool joins_lists;        /* with `join`: the rows of one JSON array belong together, and need no key */
    const char *inputs;      /* a record of variables; where none is named as a question, they are it */
    const char *attachments; /* a record of the texts that attachment://KEY stands for */
    const char *further_outputs; /* what a call that asked for several answers leaves */
    const char *error;           /* what a failed call leaves */
    /* Where the model wrote nothing: a log-likelihood for each choice. The best is put under KEY_LIKELIEST.
     */
    const char *likelihoods, *choices;
    const char *right_choice; /* the member with its number, which gives way to its text */
    MetricSource metrics[LAYOUT_METRICS];

    const char *lifted;  /* the records whose members are metadata, with spaces between */
    const char *dropped; /* the members that are none, likewise */
} ResultLayout;

/* The most particular first. The last has no name. */
extern const ResultLayout result_layouts[];
