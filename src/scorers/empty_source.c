/* The verdict on an output whose source is empty, which is the same for every scorer that reads one. */
#include "assay/scorers/scorer.h"

#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>

enum { LONGEST_COURTESY = 5 /* words */ };

typedef struct {
    const char *spaced; /* folded, between spaces */
    uint32_t classes;
} Form;

bool source_is_empty(Arena *arena, const Item *item) {
    return item->source && text_words(arena, item->source, item->lang).count == 0;
}

/* To say that nothing is known is the right answer here, and a courtesy is no answer at all. */
static bool claims_something(const Form *forms, size_t count) {
    uint32_t classes = 0;
    bool is_own = false, is_polite = false;
    for (size_t i = 0; i < count; i++) {
        classes |= forms[i].classes;
        is_own |= strstr(" i i'm know knowledge idea found find retrieved results ", forms[i].spaced) != NULL;
        is_polite |= strstr(" sorry apologize apologise unfortunately hope sure ", forms[i].spaced) != NULL;
    }
    const bool abstains = classes & 1U << CLASS_NEGATOR && (is_own || classes & 1U << CLASS_META);
    return !abstains && !(classes & 1U << CLASS_UNKNOWN) && !strstr(" please let ", forms[0].spaced) &&
           !(is_polite && count <= LONGEST_COURTESY);
}

static void flag(Arena *arena, size_t first, size_t end, Verdict *verdict) {
    Word *words = verdict->words.items;
    for (size_t i = first; i < end; i++)
        words[i].support = score_of(0);
    verdict->score = score_of(1);
    const Span span = {.range = {words[first].range.start_char, words[end - 1].range.end_char},
                       .label = LABEL_BASELESS,
                       .reason = "the source is empty",
                       .score = score_of(1)};
    LIST_PUSH(arena, &verdict->spans, span);
}

bool scoring_without_source(Arena *arena, const Item *item, Scoring *scoring) {
    if (!item->source)
        return scoring_decline(scoring, "no source");
    const char *output = item->output;
    const Lexicon *lexicon = lexicon_covers(item->lang) ? lexicon_get() : NULL;
    const SegmentList words = text_words(arena, output, item->lang);
    Form *forms = ARENA_NEW(arena, Form, words.count);
    Verdict verdict = {.has_spans = true, .score = score_of(0)};
    for (size_t i = 0; i < words.count; i++) {
        const Segment word = words.items[i];
        const char *form =
            text_fold(arena, output + word.start_byte, (size_t)(word.end_byte - word.start_byte));
        forms[i] = (Form){arena_printf(arena, " %s ", form), lexicon_look_up(lexicon, arena, form).classes};
        LIST_PUSH(arena, &verdict.words, (Word){.range = word.range, .support = score_of(1)});
    }
    const SegmentList sentences = text_sentences(arena, output, item->lang);
    for (size_t i = 0, first = 0, end = 0; i < sentences.count; i++) {
        const int32_t end_byte = sentences.items[i].end_byte;
        while (end < words.count && words.items[end].start_byte < end_byte) {
            /* What follows "I don't know, but" is a claim again. */
            first = end++;
            while (end < words.count && words.items[end].start_byte < end_byte &&
                   !(lexicon && strstr(" but however although though ", forms[end].spaced)))
                end++;
            if (output[end_byte - 1] != '?' && (!lexicon || claims_something(forms + first, end - first)))
                flag(arena, first, end, &verdict);
        }
    }
    *scoring = (Scoring){.state = SCORING_READY, .verdict = verdict};
    return true;
}
