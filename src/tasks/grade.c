/* The type of a word, which its grades are reported under. */
#include "assay/tasks/grade.h"

#include "assay/base/strings.h"

const char *align_word_type(const Verdict *reference, Range word) {
    const Span *span = verdict_span_at(reference, word);
    return !span                                       ? ALIGN_FAITHFUL
           : string_equal(span->label, LABEL_CONFLICT) ? LABEL_CONFLICT
                                                       : LABEL_BASELESS;
}
