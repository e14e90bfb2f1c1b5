/* The terms of the `align` task. Its verdicts have the fields "grade" (0 to 3) and "type". */
#pragma once

#include "assay/core/verdict.h"

#define ALIGN_FAITHFUL "faithful"
enum { ALIGN_TOP_GRADE = 3, ALIGN_EVIDENCE_SHOWN = 3 };

/* What the reference's spans make a word: faithful, conflict, or (under any other label) baseless. */
const char *align_word_type(const Verdict *reference, Range word);
/* Whether the scorer's call, faithful or hallucinated, differs from the word's type. */
bool align_call_is_wrong(const Verdict *scored, Range word, const char *type);
