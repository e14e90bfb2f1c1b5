/* Filling a study's corpus from files or another study, and writing it out again. */
#pragma once

#include "assay/formats/generic/documents.h"
#include "assay/formats/io/output.h"
#include "assay/store/corpus.h"

typedef struct {
    StringList paths;     /* files, folders and "-" */
    const char *format;   /* NULL has it told from each file */
    const char *encoding; /* likewise */
    Options fields;       /* as DocumentReading's */
    bool skips_bad, is_dry_run;
} CorpusRequest;

typedef struct {
    int64_t files, added, known /* there already */, bad /* rows skipped */, total;
} CorpusSummary;

/* Adds all of the passages, or on failure none. Call it outside any transaction or batch. */
bool corpus_add_files(Store *store, Arena *arena, const CorpusRequest *request, const Progress *progress,
                      CorpusSummary *summary, Error *error);
/* Inside a batch of `store`: adds the passages that only `other` has, and counts them. */
bool corpus_copy(Store *store, Store *other, const Progress *progress, int64_t *added, Error *error);
/* As JSON Lines, which corpus_add_files makes the same corpus of. */
bool corpus_export(Store *store, Output *output, const Progress *progress, Error *error);
