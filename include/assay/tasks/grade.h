/* The terms that the `align` task shares with its report. */
#pragma once

#include "assay/core/verdict.h"

#define ALIGN_FAITHFUL "faithful"
enum { ALIGN_TOP_GRADE = 3 };

/* What the reference's spans make a word: faithful, conflict, or (under any other label) baseless. */
const char *align_word_type(const Verdict *reference, Range word);
