/* Writes a study's items, verdicts and records to a file. */
#pragma once

#include "assay/study/select.h"

/* {0} is the whole study in the native format, on standard output. */
typedef struct {
    const char *path, *format;
    Selection selection;
    const IntList *rows;      /* these, in this order, in place of the selection; or NULL */
    const Filter *filter;     /* that found those rows, or NULL */
    StringList raters;        /* only their verdicts; empty for everyone's */
    const Progress *warnings; /* hears what the format cannot hold; or NULL */
    bool pseudonymises;       /* the store must then be open for writing, to keep the pseudonyms */
    bool publishes; /* leaves out removed things and old names, as any export but a whole native one does */
    StringList kept_keys;  /* the metadata that a pseudonymised export keeps all the same */
    const char *corrector; /* for sheets: the rater whose corrections go into their cells; or NULL */
    bool is_unguarded;     /* for the flat table: no apostrophe before what looks like a formula */
} ExportRequest;

/* Streams one state of the study. On failure a file that had the name is untouched. */
bool export_study(Store *store, const ExportRequest *request, const Progress *progress, Error *error);
