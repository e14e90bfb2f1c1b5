/* Turns the rows' probabilities into a verdict: each word's support and evidence, and the spans. */
#include "model.h"

#define BRIDGE_SHARE 0.6 /* of the threshold's probability, which a word between two flagged ones needs */

typedef struct {
    const Analysis *analysis;
    Features features;
    double *risks; /* [row]: the probability of a fault */
    double limit;  /* a row with a greater risk is flagged */
} Judging;

/* A word without a row shares the fate of the lesser of the rows around it in its sentence. */
static double risk_of_word(const Judging *judging, size_t word, size_t next) {
    const FeatureRow *rows = judging->features.rows;
    const LexicalToken *token = &judging->analysis->output.tokens.items[word];
    if (token->is_label)
        return 0;
    const bool has_next = next < judging->features.count && rows[next].sentence == token->sentence;
    const bool has_previous = next > 0 && rows[next - 1].sentence == token->sentence;
    if (has_next && rows[next].token == word)
        return judging->risks[next];
    if (has_previous && token->quantity)
        return judging->risks[next - 1];
    if (has_next && has_previous)
        return MIN(judging->risks[next - 1], judging->risks[next]);
    /* At a sentence's edge the two nearest count, so that one wrong number does not take its neighbours
     * along. */
    if (has_next && next + 1 < judging->features.count && rows[next + 1].sentence == token->sentence)
        return MIN(judging->risks[next], judging->risks[next + 1]);
    if (has_previous && next > 1 && rows[next - 2].sentence == token->sentence)
        return MIN(judging->risks[next - 1], judging->risks[next - 2]);
    return 0;
}

static EvidenceList evidence_of_word(const Analysis *analysis, size_t word) {
    const TokenMatch *link = &analysis->links[word];
    EvidenceList list = {.items = ARENA_NEW(analysis->arena, Evidence, SHORTLIST), .capacity = SHORTLIST};
    const LexicalToken *rival =
        link->fault.strength >= CONFLICT_STRENGTH && link->fault.kind != FAULT_NEGATION ? link->fault.first
                                                                                        : NULL;
    if (rival)
        list.items[list.count++] = (Evidence){
            rival->segment.range, score_rounded(MAX(link->places.value[0], 0.7 * link->fault.strength))};
    for (size_t i = 0; i < link->places.count && list.count < SHORTLIST; i++) {
        const LexicalToken *place = &analysis->source.tokens.items[link->places.index[i]];
        if (place != rival)
            list.items[list.count++] = (Evidence){place->segment.range, score_rounded(link->places.value[i])};
    }
    return list;
}

static const cJSON *explain_sum(Arena *arena, const char *sum) {
    cJSON *extra = sum ? json_new_object(arena) : NULL;
    if (extra)
        cJSON_AddStringToObject(extra, "reason", sum);
    return extra;
}

static WordList judge_words(const Judging *judging) {
    const Analysis *analysis = judging->analysis;
    const size_t count = analysis->output.tokens.count;
    const WordList words = {ARENA_NEW(analysis->arena, Word, count), count, count};
    for (size_t word = 0, next = 0; word < count; word++) {
        next += next < judging->features.count && judging->features.rows[next].token < word;
        words.items[word] = (Word){.range = analysis->output.tokens.items[word].segment.range,
                                   .support = score_rounded(1 - risk_of_word(judging, word, next)),
                                   .evidence = evidence_of_word(analysis, word),
                                   .extra = explain_sum(analysis->arena, analysis->links[word].sum)};
    }
    return words;
}

/* A row is flagged if this is above the limit. */
static double stake_of(const Judging *judging, size_t row) {
    return judging->risks[row] * (1 + (double)judging->features.rows[row].urgency);
}

/* The last row of the span that starts at this one. */
static size_t find_last(const Judging *judging, size_t first) {
    const FeatureRow *rows = judging->features.rows;
    size_t last = first;
    for (size_t row = first + 1; row < judging->features.count && rows[row].sentence == rows[first].sentence;
         row++) {
        /* Two plain faults are two spans, each with its reason. */
        const Contradiction *a = &judging->analysis->links[rows[last].token].fault,
                            *b = &judging->analysis->links[rows[row].token].fault;
        if (rows[last].rule >= RULE_SHORT_FAULT && rows[row].rule >= RULE_SHORT_FAULT &&
            a->first != b->first && (a->kind != b->kind || a->kind == FAULT_FIELD))
            break;
        if (stake_of(judging, row) > judging->limit)
            last = row;
        else if (row > last + 2 || stake_of(judging, row) <= judging->limit * BRIDGE_SHARE)
            break;
    }
    return last;
}

/* The tokens from one row to another, and those at the edge of a clause if the span is a statement. */
static TokenSpan words_of_rows(const Judging *judging, size_t first, size_t last) {
    const Text *output = &judging->analysis->output;
    const FeatureRow *rows = judging->features.rows;
    const LexicalToken *tokens = output->tokens.items, *end = &tokens[rows[last].token];
    TokenSpan words = {rows[first].token, (size_t)((end->quantity ? end->quantity->last : end) - tokens) + 1};
    if (last > first && (first == 0 || rows[first - 1].clause != rows[first].clause))
        words.first = output->clauses.items[rows[first].clause].first;
    if (last > first && (last + 1 == judging->features.count || rows[last + 1].clause != rows[last].clause))
        words.end = MAX(words.end, output->clauses.items[rows[last].clause].end);
    while (tokens[words.first].is_label)
        words.first++;
    while (tokens[words.end - 1].is_label)
        words.end--;
    /* A negation belongs to what it negates. */
    for (size_t word = words.first; tokens[words.first].is_denied && word > 0 &&
                                    !tokens[word - 1].is_content && tokens[word - 1].is_negated;
         word--)
        if (token_is(&tokens[word - 1], CLASS_NEGATOR))
            words.first = word - 1;
    return words;
}

static SpanList find_spans(const Judging *judging) {
    const Analysis *analysis = judging->analysis;
    const LexicalToken *tokens = analysis->output.tokens.items;
    SpanList spans = {0};
    for (size_t row = 0, taken = 0; row < judging->features.count; row++) {
        if (stake_of(judging, row) <= judging->limit)
            continue;
        const size_t last = find_last(judging, row);
        TokenSpan words = words_of_rows(judging, row, last);
        words.first = MAX(words.first, taken);
        taken = words.end;
        double risk = judging->risks[row];
        while (row < last) {
            row++;
            risk = MAX(risk, judging->risks[row]);
        }
        if (words.first >= words.end)
            continue;
        Span span = {.range = {tokens[words.first].segment.range.start_char,
                               tokens[words.end - 1].segment.range.end_char},
                     .score = score_rounded(risk)};
        if (token_starts_quantity(&tokens[words.first]))
            span.range.start_char = tokens[words.first].quantity->extent.range.start_char;
        reasons_explain(analysis, words, &span);
        LIST_PUSH(analysis->arena, &spans, span);
    }
    return spans;
}

Verdict lexical_verdict(const Analysis *analysis, const Features *features, const LexicalModel *model) {
    Judging judging = {.analysis = analysis, .features = *features, .limit = 1 - model->threshold};
    float *margins = ARENA_NEW(analysis->arena, float, judging.features.count);
    judging.risks = ARENA_NEW(analysis->arena, double, judging.features.count);
    model_margins(model, &judging.features, margins);
    double faulty = 0;
    for (size_t i = 0; i < judging.features.count; i++) {
        const FeatureRow *row = &judging.features.rows[i];
        judging.risks[i] = model_probability(model, row, margins[i]);
        const double whole =
            row->rule == RULE_COPIED ? 0 : sigmoid(model->output.slope * margins[i] + model->output.offset);
        faulty = MAX(faulty, MAX(whole, judging.risks[i]));
    }
    return (Verdict){.has_spans = true,
                     .spans = find_spans(&judging),
                     .words = judge_words(&judging),
                     .score = score_rounded(faulty)};
}
