/* Says of a flagged span whether it conflicts with the input or has no base there, and why. */
#include "assay/base/strings.h"
#include "model.h"

#include <string.h>

enum { LISTED_WORDS = 4, QUOTED_WORDS = 16 };

static const char *quote(Arena *arena, const Text *text, const LexicalToken *first,
                         const LexicalToken *last) {
    /* A sign such as $ or % is no word, but belongs to its number. */
    const int32_t start_byte =
        token_starts_quantity(first) ? first->quantity->extent.start_byte : first->segment.start_byte;
    int32_t end_byte = last->segment.end_byte;
    const MeasureUnit *unit = first->quantity ? first->quantity->unit : NULL;
    if (unit && string_starts(text->string + end_byte, unit->name))
        end_byte += (int32_t)strlen(unit->name);
    return arena_copy(arena, text->string + start_byte, (size_t)(end_byte - start_byte));
}

static const char *quote_word(const Analysis *analysis, const LexicalToken *token) {
    return quote(analysis->arena, &analysis->output, token, token->quantity ? token->quantity->last : token);
}

/* Without JSON's quotation marks, of which the range holds only some. */
static const char *quote_field(Arena *arena, const char *field) {
    char *plain = arena_string(arena, field), *end = plain;
    for (; *field; field++)
        if (*field != '"')
            *end++ = *field;
    *end = '\0';
    return plain;
}

static const char *name_days(Arena *arena, unsigned days) {
    static const char *const names[WEEK_DAYS] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                 "Friday", "Saturday", "Sunday"};
    StringList list = {0};
    for (size_t day = 0; day < WEEK_DAYS; day++)
        if (days >> day & 1)
            LIST_PUSH(arena, &list, names[day]);
    return strings_join(arena, &list, ", ");
}

static const char *describe_fault(const Analysis *analysis, size_t word) {
    Arena *arena = analysis->arena;
    const Contradiction *fault = &analysis->links[word].fault;
    const LexicalToken *token = &analysis->output.tokens.items[word];
    const char *theirs = quote(arena, &analysis->source, fault->first,
                               fault->first + MIN(fault->last - fault->first, QUOTED_WORDS));
    if (fault->missing_days)
        return arena_printf(arena, "the input has no hours for %s", name_days(arena, fault->missing_days));
    const SourceField *field = analysis->links[word].field;
    if (fault->kind >= FAULT_FIELD && fault->kind != FAULT_HOURS && !field->value)
        return arena_printf(arena, "the input has %s true under %s",
                            field->state == FIELD_TRUE ? "something" : "nothing", theirs);
    if (fault->kind >= FAULT_FIELD)
        return arena_printf(arena, "the input has %s", quote_field(arena, theirs));
    if (fault->kind == FAULT_NEGATION)
        return arena_printf(
            arena, "%s, but the input says \"%s\"",
            token->is_negated || token_is(token, CLASS_NEGATOR) || token_spells(token, "false") ? "denied"
                                                                                                : "affirmed",
            theirs);
    return arena_printf(arena, "%s, but the input says %s", quote_word(analysis, token), theirs);
}

static const char *describe_lack(const Analysis *analysis, TokenSpan words) {
    StringList missing = {0};
    bool has_more = false;
    for (size_t i = words.first; i < words.end; i++) {
        const LexicalToken *token = &analysis->output.tokens.items[i];
        if (!token->is_content || analysis->links[i].match != MATCH_NONE || analysis->links[i].fits_hours)
            continue;
        has_more = missing.count == LISTED_WORDS;
        if (!has_more)
            strings_add_unique(analysis->arena, &missing, quote_word(analysis, token));
    }
    return missing.count
               ? arena_printf(analysis->arena, "the input lacks \"%s\"%s",
                              strings_join(analysis->arena, &missing, "\", \""), has_more ? " and more" : "")
               : "the input has these words, but in other surroundings";
}

void reasons_explain(const Analysis *analysis, TokenSpan words, Span *span) {
    const TokenMatch *links = analysis->links;
    size_t worst = words.first, nearest = words.first, missing = 0;
    for (size_t i = words.first; i < words.end; i++) {
        worst = links[i].fault.strength > links[worst].fault.strength ? i : worst;
        nearest = links[i].places.value[0] > links[nearest].places.value[0] ? i : nearest;
        missing += analysis->output.tokens.items[i].is_content && links[i].match == MATCH_NONE &&
                   !links[i].fault.first;
    }
    const Contradiction *fault = &links[worst].fault;
    /* Among many new words, a faint conflict is not what is wrong. */
    const bool has_fault = fault->strength >= MIN(CONFLICT_STRENGTH + 0.05 * (double)missing, 0.9);
    const LexicalToken *place = &analysis->source.tokens.items[links[nearest].places.index[0]];
    span->label = has_fault && fault->kind != FAULT_NULL_FIELD ? LABEL_CONFLICT : LABEL_BASELESS;
    span->reason = has_fault ? describe_fault(analysis, worst) : describe_lack(analysis, words);
    const Range range =
        has_fault ? (Range){fault->first->segment.range.start_char, fault->last->segment.range.end_char}
                  : place->segment.range;
    LIST_PUSH(analysis->arena, &span->evidence, (Evidence){.range = range});
}
