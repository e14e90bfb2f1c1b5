/* The verdict on an output whose source is empty, which is the same for every scorer that reads one. */
#include "assay/scorers/scorer.h"

#include "assay/scorers/assertions.h"
#include "assay/text/segment.h"

bool source_is_empty(Arena *arena, const Item *item) {
    return item->source && text_words(arena, item->source, item->lang).count == 0;
}

bool scoring_without_source(Arena *arena, const Item *item, Scoring *scoring) {
    if (!item->source)
        return scoring_decline(scoring, "no source");
    const SegmentList words = text_words(arena, item->output, item->lang);
    const AssertionList assertions = assertions_read(arena, item->output, item->question, item->lang);
    Verdict verdict = {.has_spans = true, .score = score_of(assertions.count > 0)};
    for (size_t i = 0; i < words.count; i++)
        LIST_PUSH(arena, &verdict.words, (Word){.range = words.items[i].range, .support = score_of(1)});
    for (size_t i = 0; i < assertions.count; i++) {
        const Range range = assertions.items[i].range;
        for (size_t word = segments_find(&words, range.start_char);
             word < words.count && range_overlaps(words.items[word].range, range); word++)
            verdict.words.items[word].support = score_of(0);
        LIST_PUSH(arena, &verdict.spans,
                  (Span){.range = range,
                         .label = LABEL_BASELESS,
                         .reason = "the source is empty",
                         .score = score_of(1)});
    }
    *scoring = (Scoring){.state = SCORING_READY, .verdict = verdict};
    return true;
}
