/* The rows of a source's tables, each spelt out with its headers so that it can be read alone. */
#pragma once

#include "assay/scorers/assertions.h"

typedef struct {
    Range range;     /* in the source; the first row's reaches back over the header */
    Range own;       /* of its own line */
    CleanText clean; /* its origins are in the source */
} SpeltRow;
typedef LIST(SpeltRow) SpeltRows;

/* Of tables with bars, tabs, semicolons or commas between their cells, in the source's order. */
SpeltRows tables_spell_rows(Arena *arena, const char *source);
