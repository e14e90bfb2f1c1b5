/* What the quotes in delimited text mean. libcsv reads on past one that is out of place, and joins rows. */
#pragma once

#include "assay/formats/io/source.h"

/* Set the first two members and leave the rest zero. */
typedef struct {
    char separator;
    bool is_padded;
    enum { AT_CELL_START, IN_PLAIN_CELL, IN_QUOTES, AFTER_QUOTE } place;
    bool has_stray;   /* text followed the quote that closed a cell */
    bool has_doubled; /* a quote was written twice inside quotes, as only a writer of CSV does */
} QuoteScan;

/* Goes on through the next bytes of the text. */
void quotes_scan(QuoteScan *scan, const char *data, size_t size);
/* Many programs part cells with tabs and quote nothing. Tells that from the whole file, and fails, naming
 * --option quotes, where both readings fit. */
bool quotes_are_text(const Source *source, const char *encoding, bool is_padded, bool *are_text,
                     Error *error);
