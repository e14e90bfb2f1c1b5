/* Brings files into a study, all or nothing. */
#pragma once

#include "assay/base/options.h"
#include "assay/store/store.h"

/* Besides format_file_options. */
extern const OptionSpec import_options[];

/* Only `paths` is required. */
typedef struct {
    StringList paths;        /* files, folders, pipes, and "-" for standard input */
    bool from_assets;        /* the paths name compiled-in files or folders, such as "sample-data" */
    const char *format;      /* NULL: told from each file's content */
    const char *set;         /* NULL: the rows' own, else the folder's name or the file's stem */
    const char *rater;       /* for verdicts that name none */
    const char *kind, *lang; /* for items that name none */
    Options meta;            /* added to each item's metadata */
    Options map;             /* FIELD=PATH: where a user's own rows have each field */
    Options options;         /* encoding=NAME */
    bool skip_bad;           /* warn of a bad row and go on */
    bool replace;            /* a different verdict replaces the one that its slot had */
    bool dry_run;            /* do all but publish */
} ImportRequest;

/* How one file was understood. */
typedef struct {
    const char *name, *format, *encoding;
    int64_t rows;
    StringList columns;   /* a line for each field that was taken from a column */
    const char *parts;    /* what its first row gave, in a few words */
    StringList first_row; /* in a dry run: a "field: value" line for each part of the first row */
} ImportedFile;

/* "Known" ones were in the study already. */
typedef struct {
    int64_t items_added, items_known, verdicts_added, verdicts_known, records_added;
    int64_t spans; /* in the verdicts that were added */
    int64_t bad_rows, rows_without_output;
    StringList raters; /* of all the verdicts read, in order of appearance */
    LIST(ImportedFile) files;
    const char *unmade_set; /* the default set of a file that brought nothing new; or NULL */
} ImportSummary;

/* Imports into a store that is open for writing, as one batch: after a failure or an interruption the study
 * is as it was. Warnings go to `progress`. The summary lives in the arena. */
bool import_files(Store *store, Arena *arena, const ImportRequest *request, const Progress *progress,
                  ImportSummary *summary, Error *error);

/* One unsanitised line: "2,103 items added; 2,103 verdicts with 1,195 spans added (gold)". */
const char *import_describe(Arena *arena, const ImportSummary *summary);
/* A few unsanitised lines on what the files, and their columns, were taken for. */
StringList import_describe_files(Arena *arena, const ImportSummary *summary);
