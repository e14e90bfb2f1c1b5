/* Accepts a number that one step of arithmetic gives from those near it: in the question, in the output's own
 * sentence and the one before, or in the source's sentences that fit. */
#include "analysis.h"
#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

enum { MOST_OPERANDS = 24, FEW_QUANTITIES = 40, DAY_MINUTES = 1440 };

#define ROUGH_SHARE 0.05
#define ROUNDED_SHARE 0.01
#define SLIP_LIKENESS 0.6
#define PRECISE_STEPS 12 /* with fewer, some pair from a whole source would give the number by chance */

typedef struct {
    const Quantity *quantity;
    const Text *text;
    const LexicalToken *place; /* in the source, or NULL */
} Operand;

typedef struct {
    Operand items[MOST_OPERANDS];
    size_t count;
} Operands;

static bool is_share(const Quantity *quantity) {
    return quantity->unit && string_equal(quantity->unit->measure, "share");
}

/* The value in the result's unit, where a number without one may be anything; else NAN. */
static double like(const Quantity *operand, const Quantity *result) {
    if (operand->kind != VALUE_NUMBER || (is_share(operand) && !result->unit))
        return operand->kind == VALUE_NUMBER ? operand->value : NAN;
    return (operand->sign < 0 ? -1 : 1) * quantity_in(operand, result->unit);
}

static double minutes_of(const Quantity *quantity) {
    return quantity->unit && string_equal(quantity->unit->measure, "time")
               ? quantity->value * quantity->unit->size / 60
               : NAN;
}

static double add(const Quantity *a, const Quantity *b, const Quantity *result) {
    if (a->kind == VALUE_TIME && result->kind == VALUE_TIME)
        return fmod(a->value + minutes_of(b), DAY_MINUTES);
    if (quantity_is_year(result) && quantity_is_year(a))
        return b->unit && string_equal(b->unit->name, "yr") ? a->value + b->value : NAN;
    return quantities_compare(a, b) && quantities_compare(a, result) ? like(a, result) + like(b, result)
                                                                     : NAN;
}

static double subtract(const Quantity *a, const Quantity *b, const Quantity *result) {
    if (a->kind == VALUE_TIME)
        return result->kind == VALUE_TIME ? a->value - minutes_of(b)
               : b->kind == VALUE_TIME    ? (a->value - b->value) * result->value / minutes_of(result)
                                          : NAN;
    if (quantity_is_year(result) && quantity_is_year(a))
        return b->unit && string_equal(b->unit->name, "yr") ? a->value - b->value : NAN;
    return quantities_compare(a, b) && result->kind == VALUE_NUMBER ? like(a, result) - like(b, result) : NAN;
}

static bool scales(const Quantity *a, const Quantity *b, const Quantity *result) {
    return result->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER && !quantity_is_year(a) &&
           !quantity_is_year(b) && !is_share(b) && (a->unit || !b->unit || !result->unit) &&
           (!b->unit || !a->unit || !quantities_compare(a, b));
}

static double multiply(const Quantity *a, const Quantity *b, const Quantity *result) {
    return scales(a, b, result) ? like(a, result) * b->value : NAN;
}

static double divide(const Quantity *a, const Quantity *b, const Quantity *result) {
    if (result->kind == VALUE_NUMBER && a->kind == VALUE_NUMBER && quantities_compare(a, b) &&
        !quantity_is_year(a) && (!result->unit || is_share(result)))
        return a->value / quantity_in(b, a->unit) * (result->unit ? 100 : 1);
    return scales(a, b, result) ? like(a, result) / b->value : NAN;
}

static double change(const Quantity *a, const Quantity *b, const Quantity *result) {
    return is_share(result) && a->kind == VALUE_NUMBER && quantities_compare(a, b) && !quantity_is_year(a)
               ? 100 * fabs(a->value / quantity_in(b, a->unit) - 1)
               : NAN;
}

static double take_share(const Quantity *a, const Quantity *b, const Quantity *result) {
    return is_share(b) && !is_share(a) && !is_share(result) && result->kind == VALUE_NUMBER &&
                   !quantity_is_year(a)
               ? like(a, result) * b->value / 100
               : NAN;
}

static double add_share(const Quantity *a, const Quantity *b, const Quantity *result) {
    return like(a, result) + take_share(a, b, result);
}

static double remove_share(const Quantity *a, const Quantity *b, const Quantity *result) {
    return like(a, result) - take_share(a, b, result);
}

static const struct {
    double (*apply)(const Quantity *a, const Quantity *b,
                    const Quantity *result); /* NAN if it makes no sense */
    const char *joint;
    bool may_round;
} operations[] = {{subtract, "−", false},    {add, "+", false},        {multiply, "×", true},
                  {divide, "÷", true},       {take_share, "×", true},  {add_share, "+", true},
                  {remove_share, "−", true}, {change, "against", true}};

static bool gives(double value, const Quantity *result, bool may_round) {
    const double allowed = result->is_rough ? MIN(result->step, result->value * ROUGH_SHARE)
                           : may_round      ? MIN(result->step / 2, result->value * ROUNDED_SHARE)
                                            : 0;
    return fabs((result->sign < 0 ? fabs(value) : value) - result->value) <= allowed + 1e-9 * result->value;
}

static void offer(Operands *operands, const Text *text, const LexicalToken *token,
                  const LexicalToken *place) {
    const Quantity *quantity = token->quantity;
    if (!token_starts_quantity(token) || operands->count == MOST_OPERANDS ||
        (quantity->kind != VALUE_NUMBER && quantity->kind != VALUE_TIME) ||
        (token_is(token, CLASS_COUNTING) && !quantity->unit))
        return;
    for (size_t i = 0; i < operands->count; i++)
        if (operands->items[i].quantity->first->term == token->term &&
            operands->items[i].quantity->unit == quantity->unit)
            return;
    operands->items[operands->count++] = (Operand){quantity, text, place};
}

/* The likeliest first. */
static Operands gather(const Analysis *analysis, size_t word) {
    const Text *output = &analysis->output, *source = &analysis->source;
    const LexicalToken *ours = &output->tokens.items[word];
    Operands operands = {0};
    for (size_t i = 0; i < MIN(analysis->question.quantities.count, MOST_OPERANDS / 2); i++)
        offer(&operands, &analysis->question, analysis->question.quantities.items[i]->first, NULL);
    const size_t end = output->sentences.items[ours->sentence].end;
    for (size_t i = MAX(word, SENTENCE_WORDS / 2) - SENTENCE_WORDS / 2; i < end; i++) {
        const TokenMatch *link = &analysis->links[i];
        if (i != word && link->match != MATCH_NONE && link->fault.strength < CONFLICT_STRENGTH)
            offer(&operands, output, &output->tokens.items[i],
                  link->term->places.count ? &source->tokens.items[link->places.index[0]] : NULL);
    }
    const Shortlist *sentences = &analysis->fits[ours->sentence].sources;
    for (size_t i = 0; i < sentences->count; i++) {
        const TokenSpan span = source->sentences.items[sentences->index[i]];
        for (const LexicalToken *token = source->tokens.items + span.first;
             token < source->tokens.items + span.end; token++)
            offer(&operands, source, token, token);
    }
    if (ours->quantity->value >= PRECISE_STEPS * ours->quantity->step &&
        source->quantities.count <= FEW_QUANTITIES)
        for (size_t i = 0; i < source->quantities.count; i++)
            offer(&operands, source, source->quantities.items[i]->first, source->quantities.items[i]->first);
    return operands;
}

/* Without a unit that the result shares, as one writes a sum. */
static const char *spell(Arena *arena, const Text *text, const Quantity *quantity, bool with_unit) {
    const LexicalToken *last = quantity->last;
    last -= !with_unit && last > quantity->first && last->term != quantity->first->term;
    const char *end = text->string + last->segment.end_byte;
    end += *end == '%';
    return arena_copy(arena, text->string + quantity->extent.start_byte,
                      (size_t)(end - text->string - quantity->extent.start_byte));
}

static void accept(Analysis *analysis, size_t word, const Operand *a, const char *joint, const Operand *b,
                   double value) {
    Arena *arena = analysis->arena;
    const Quantity *ours = analysis->output.tokens.items[word].quantity;
    const bool with_unit = a->quantity->unit != ours->unit || b->quantity->unit != ours->unit;
    TokenMatch *link = &analysis->links[word];
    link->sum = arena_printf(arena, "%s %s %s %s %s", spell(arena, a->text, a->quantity, with_unit), joint,
                             spell(arena, b->text, b->quantity, with_unit),
                             fabs(fabs(value) - ours->value) <= 1e-9 * ours->value ? "=" : "≈",
                             spell(arena, &analysis->output, ours, with_unit));
    link->match = MAX(link->match, MATCH_ROOT);
    link->fault = (Contradiction){0};
    link->is_misplaced = false;
    Shortlist places = {0};
    const LexicalToken *const found[] = {a->place, b->place};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (found[i]) {
            places.index[places.count] = (size_t)(found[i] - analysis->source.tokens.items);
            places.value[places.count++] = MAX(link->places.value[0], 0.3);
        }
    link->places = places.count ? places : link->places;
}

static void check_number(Analysis *analysis, size_t word, bool is_announced) {
    const Quantity *ours = analysis->output.tokens.items[word].quantity;
    const Operands operands = gather(analysis, word);
    /* In a sentence that is otherwise the source's, a new number is more likely a slip than a sum. */
    const Contradiction *fault = &analysis->links[word].fault;
    const bool may_be_slip =
        !is_announced && fault->strength >= CONFLICT_STRENGTH &&
        (analysis->links[word].is_misplaced || align_likeness(analysis, word, fault->first) >= SLIP_LIKENESS);
    for (size_t far = 1; far < operands.count; far++)
        for (size_t pair = 0; pair < 2 * far; pair++) {
            const Operand *a = &operands.items[pair % 2 ? far : pair / 2],
                          *b = &operands.items[pair % 2 ? pair / 2 : far];
            if ((may_be_slip && operands.items[pair / 2].text != &analysis->question) ||
                quantity_follows(ours, a->quantity) || quantity_follows(ours, b->quantity))
                continue;
            for (size_t i = 0; i < COUNT_OF(operations); i++) {
                const double value = operations[i].apply(a->quantity, b->quantity, ours);
                if (gives(value, ours, operations[i].may_round)) {
                    accept(analysis, word, a, operations[i].joint, b, value);
                    return;
                }
            }
        }
}

static bool follows_equals(const Text *text, size_t word) {
    const int32_t start_byte = word ? text->tokens.items[word - 1].segment.end_byte : 0;
    return memchr(text->string + start_byte, '=',
                  (size_t)(text->tokens.items[word].segment.start_byte - start_byte));
}

void sums_check(Analysis *analysis, TokenSpan sentence) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    bool is_announced = false;
    for (size_t word = sentence.first; word < sentence.end; word++)
        is_announced |= (token_is(&tokens[word], CLASS_SUM) && analysis->links[word].rank > 0) ||
                        tokens[word].cell || follows_equals(&analysis->output, word);
    for (size_t word = sentence.first; word < sentence.end; word++) {
        const TokenMatch *link = &analysis->links[word];
        const Quantity *ours = tokens[word].quantity;
        const bool is_open = link->match == MATCH_NONE || (link->fault.kind == FAULT_QUANTITY &&
                                                           link->fault.strength >= CONFLICT_STRENGTH);
        if (token_starts_quantity(&tokens[word]) && tokens[word].form->entry.kind != VALUE_ORDINAL &&
            is_open && link->fault.kind < FAULT_FIELD && !link->fits_hours &&
            (ours->kind == VALUE_NUMBER || ours->kind == VALUE_TIME))
            check_number(analysis, word, is_announced);
    }
}
