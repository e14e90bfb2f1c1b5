/* Adds to each of the lexical scorer's rows what every input says of the word and of what surrounds it. */
#include "assay/base/strings.h"
#include "fused.h"

#include <string.h>

/* What an input says of one word. NAN where it does not say. Those from ENTAILMENT on speak for the word. */
typedef enum {
    FLAG,          /* 0, or its span's score; 1 for a span without one */
    CONFLICT_FLAG, /* the same, of its conflicts alone */
    DOUBT,         /* 1 - support */
    CONTRADICTION, /* the word's key of that name */
    ENTAILMENT,    /* likewise */
    EVIDENCE,      /* the score of its best evidence */
    SIGNAL_COUNT
} Signal;

/* How each signal is seen from a row. */
typedef enum {
    VIEW_WORD,
    VIEW_NEAR,
    VIEW_CLAUSE,
    VIEW_SENTENCE,
    VIEW_SENTENCE_PEAK,
    VIEW_OUTPUT,
    VIEW_BEYOND_OUTPUT, /* the clause's mean less the output's */
    VIEW_COUNT
} View;

enum { INPUT_WIDTH = SIGNAL_COUNT * VIEW_COUNT, NEAR_ROWS = 2 };

size_t fused_width(size_t input_count) {
    return features_width() + input_count * INPUT_WIDTH;
}

const int8_t *fused_directions(Arena *arena, size_t input_count) {
    int8_t *all = ARENA_NEW(arena, int8_t, fused_width(input_count));
    memcpy(all, features_directions(arena), features_width());
    for (size_t i = 0; i < input_count * INPUT_WIDTH; i++)
        all[features_width() + i] = (int8_t)(i % INPUT_WIDTH / VIEW_COUNT >= ENTAILMENT ? -1 : 1);
    return all;
}

size_t fused_first_row(const Features *features, Range range) {
    size_t low = 0;
    for (size_t high = features->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (features->rows[middle].range.end_char > range.start_char)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Raises the signal of the rows that the range touches to at least the value. */
static void spread(const Features *features, Range range, double value, float *signal) {
    for (size_t row = fused_first_row(features, range);
         row < features->count && range_overlaps(features->rows[row].range, range); row++)
        signal[row] = fmaxf(signal[row], (float)CLAMP(value, -1e9, 1e9));
}

static void read_signals(const Features *features, const Verdict *input, float *const signals[SIGNAL_COUNT]) {
    for (size_t signal = 0; signal < SIGNAL_COUNT; signal++)
        for (size_t row = 0; row < features->count; row++)
            signals[signal][row] = signal <= CONFLICT_FLAG ? 0 : NAN;
    for (size_t i = 0; i < input->spans.count; i++) {
        const Span *span = &input->spans.items[i];
        const double score = span->score.is_set ? MAX(span->score.value, 0.01) : 1;
        spread(features, span->range, score, signals[FLAG]);
        if (string_equal(span->label, LABEL_CONFLICT))
            spread(features, span->range, score, signals[CONFLICT_FLAG]);
    }
    for (size_t i = 0; i < input->words.count; i++) {
        const Word *word = &input->words.items[i];
        const double contradiction = json_get_number(word->extra, "contradiction", NAN),
                     entailment = json_get_number(word->extra, "entailment", NAN);
        if (word->support.is_set)
            spread(features, word->range, 1 - word->support.value, signals[DOUBT]);
        if (!isnan(contradiction))
            spread(features, word->range, contradiction, signals[CONTRADICTION]);
        if (!isnan(entailment))
            spread(features, word->range, entailment, signals[ENTAILMENT]);
        for (size_t k = 0; k < word->evidence.count; k++)
            if (word->evidence.items[k].score.is_set)
                spread(features, word->range, word->evidence.items[k].score.value, signals[EVIDENCE]);
    }
    /* Better than a label: a contradiction counts as far as its evidence fits the word. */
    for (size_t row = 0; row < features->count; row++)
        if (!isnan(signals[CONTRADICTION][row]))
            signals[CONFLICT_FLAG][row] = signals[CONTRADICTION][row] * MAX(signals[EVIDENCE][row], 0);
}

typedef struct {
    float mean, peak; /* of the rows that have the signal; NAN if none has */
} Pooled;

static Pooled pool(const float *signal, size_t first, size_t end) {
    float sum = 0, count = 0, peak = NAN;
    for (size_t row = first; row < end; row++)
        if (!isnan(signal[row])) {
            sum += signal[row];
            count++;
            peak = fmaxf(peak, signal[row]);
        }
    return (Pooled){count > 0 ? sum / count : NAN, peak};
}

/* The rows from `first` on that share its clause, or its sentence. */
static TokenSpan stretch_from(const Features *features, size_t first, bool is_clause) {
    const FeatureRow *rows = features->rows;
    size_t end = first;
    while (end < features->count && rows[end].sentence == rows[first].sentence &&
           (!is_clause || rows[end].clause == rows[first].clause))
        end++;
    return (TokenSpan){first, end};
}

static void add_views(const Features *features, const float *signal, size_t column) {
    const float output = pool(signal, 0, features->count).mean;
    TokenSpan clause = {0}, sentence = {0};
    Pooled of_clause = {0}, of_sentence = {0};
    for (size_t row = 0; row < features->count; row++) {
        if (row == clause.end) {
            clause = stretch_from(features, row, true);
            of_clause = pool(signal, clause.first, clause.end);
        }
        if (row == sentence.end) {
            sentence = stretch_from(features, row, false);
            of_sentence = pool(signal, sentence.first, sentence.end);
        }
        float *views = features->values + row * features->width + column;
        views[VIEW_WORD] = signal[row];
        views[VIEW_NEAR] = pool(signal, MAX(sentence.first + NEAR_ROWS, row) - NEAR_ROWS,
                                MIN(sentence.end, row + NEAR_ROWS + 1))
                               .mean;
        views[VIEW_CLAUSE] = of_clause.mean;
        views[VIEW_SENTENCE] = of_sentence.mean;
        views[VIEW_SENTENCE_PEAK] = of_sentence.peak;
        views[VIEW_OUTPUT] = output;
        views[VIEW_BEYOND_OUTPUT] = of_clause.mean - output;
    }
}

/* That the source has a word no longer clears it once an input objects, unless a plain fault in its sentence
 * accounts for that. */
static void doubt_copies(const Features *features, const float *flags) {
    for (TokenSpan sentence = {0}; sentence.end < features->count;) {
        sentence = stretch_from(features, sentence.end, false);
        bool has_fault = false;
        for (size_t row = sentence.first; row < sentence.end; row++)
            has_fault |= features->rows[row].rule >= RULE_SHORT_NEW;
        for (size_t row = sentence.first; !has_fault && row < sentence.end; row++)
            if (features->rows[row].rule == RULE_COPIED && flags[row] > 0)
                features->rows[row].rule = RULE_NONE;
    }
}

Features fused_features(Arena *arena, const Analysis *analysis, const Features *own, const Item *item) {
    const size_t width = fused_width(item->inputs.count);
    const Features features = {.count = own->count,
                               .width = width,
                               .rows = ARENA_NEW(arena, FeatureRow, own->count),
                               .values = ARENA_NEW(arena, float, own->count *width)};
    for (size_t row = 0; row < own->count; row++) {
        features.rows[row] = own->rows[row];
        memcpy(features.values + row * width, own->values + row * own->width, own->width * sizeof(float));
    }
    float *signals[SIGNAL_COUNT];
    for (size_t signal = 0; signal < SIGNAL_COUNT; signal++)
        signals[signal] = ARENA_NEW(analysis->arena, float, own->count);
    for (size_t i = 0; i < item->inputs.count; i++) {
        read_signals(&features, &item->inputs.items[i], signals);
        for (size_t signal = 0; signal < SIGNAL_COUNT; signal++)
            add_views(&features, signals[signal], own->width + i * INPUT_WIDTH + signal * VIEW_COUNT);
        doubt_copies(&features, signals[FLAG]);
    }
    return features;
}
