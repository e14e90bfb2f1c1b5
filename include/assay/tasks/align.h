/* The terms of the `align` task. Its verdicts have the fields "grade" (0 to 3) and "type". */
#pragma once

#include "assay/tasks/grade.h"

enum { ALIGN_EVIDENCE_SHOWN = 3 };

/* Whether the scorer's call, faithful or hallucinated, differs from the word's type. */
bool align_call_is_wrong(const Verdict *scored, Range word, const char *type);
