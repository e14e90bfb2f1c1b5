/* Reads documents for a corpus, from text, Markdown or JSON Lines, and cuts them into passages. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/base/options.h"
#include "assay/core/search.h"
#include "assay/formats/io/source.h"

enum { PASSAGE_LIMIT_CHAR = 1000 };

typedef enum { DOCUMENTS_TEXT, DOCUMENTS_MARKDOWN, DOCUMENTS_JSON, DOCUMENTS_UNKNOWN } DocumentFormat;

/* By the extension, before any ".gz". */
DocumentFormat documents_format_of_path(const char *path);
/* "text", "markdown" or "jsonl"; anything else is a usage error. */
bool documents_format_find(Arena *arena, const char *name, DocumentFormat *format, Error *error);

typedef struct {
    DocumentFormat format; /* DOCUMENTS_UNKNOWN has it told from the start of the text */
    const char *encoding;  /* or NULL */
    Options fields;        /* the keys of a JSON row's text, title and url, where they are not the usual */
    bool skips_bad;        /* a bad row is a warning */
    const Progress *progress;
    /* Gets each passage, without id or score, for the length of the call. */
    bool (*take)(void *context, const Hit *passage, Error *error);
    void *context;
} DocumentReading;

/* Adds the rows that were skipped to *bad_count. A failure names the file, and the line if there is one. */
bool documents_read(const Source *source, const DocumentReading *reading, int64_t *bad_count, Error *error);

/* The text in pieces of at most PASSAGE_LIMIT_CHAR, trimmed and of like size. It is cut between sentences,
 * failing that between words, and failing that anywhere. Only white space is lost, and a piece is never cut
 * again. */
StringList passages_cut(Arena *arena, const char *text);
/* Appends a line that `documents_read` reads back as the same passage. */
void passage_write(Buffer *line, const Hit *passage);
