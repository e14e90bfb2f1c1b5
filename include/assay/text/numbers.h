/* How a language writes numbers. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *word; /* as text_fold gives it */
    double value;
} ScaleWord;

typedef struct {
    bool has_decimal_comma;
    LIST(ScaleWord) scales; /* such as "milliarden" and "mio" */
} NumberStyle;

/* Borrowed until this thread's next call. */
const NumberStyle *text_number_style(const char *lang);
