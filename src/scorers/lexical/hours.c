/* Checks the days and times in a sentence against a record of opening hours. */
#include "analysis.h"

enum { ALL_DAYS = 0x7F, WORKING_DAYS = 0x1F, WEEKEND = 0x60 };

/* A set of days, or a time or two. */
typedef struct {
    TokenSpan words;
    unsigned days;
    const Quantity *opens, *closes; /* `closes` is NULL for a time alone */
} Mention;

typedef struct {
    Mention items[SENTENCE_WORDS];
    size_t count;
} Mentions;

static bool is_kind(const LexicalToken *token, ValueKind kind) {
    return token_starts_quantity(token) && token->quantity->kind == kind;
}

/* The far end of a range that starts with the quantity, or NULL. */
static const Quantity *range_end(const Text *text, const Quantity *start, const LexicalToken *end,
                                 ValueKind kind) {
    const LexicalToken *next = start->last + 1;
    if (next + 1 < end &&
        (token_is(next, CLASS_THROUGH) || (kind == VALUE_TIME && token_spells(next, "and"))))
        next++;
    else if (!token_followed_by(text, start->last, "-") && !token_followed_by(text, start->last, "–"))
        return NULL;
    return next < end && is_kind(next, kind) ? next->quantity : NULL;
}

/* The days that are named from this token on. Moves *token to the last word of the name. */
static unsigned read_days(const Text *text, const LexicalToken **token, const LexicalToken *end) {
    const LexicalToken *word = *token;
    if (is_kind(word, VALUE_WEEKDAY)) {
        const Quantity *last = range_end(text, word->quantity, end, VALUE_WEEKDAY);
        unsigned day = (unsigned)word->quantity->value, days = 1U << day;
        for (; last && day != (unsigned)last->value; days |= 1U << day)
            day = (day + 1) % WEEK_DAYS;
        *token = last ? last->last : word;
        return days;
    }
    const bool is_seven = is_kind(word, VALUE_NUMBER) && word->quantity->value == WEEK_DAYS;
    if (word + 1 < end && ((is_seven && token_spells(word + 1, "days")) ||
                           (token_spells(word, "every") && token_spells(word + 1, "day")))) {
        ++*token;
        return ALL_DAYS;
    }
    if (token_spells(word, "daily") || token_spells(word, "everyday"))
        return ALL_DAYS;
    if (token_spells(word, "weekdays"))
        return WORKING_DAYS;
    return token_spells(word, "weekends") || token_spells(word, "weekend") ? WEEKEND : 0;
}

void hours_read(Analysis *analysis) {
    const Text *source = &analysis->source;
    for (size_t i = 0; i < analysis->fields.count; i++) {
        const SourceField *field = analysis->fields.items[i];
        if (!field->value || !is_kind(field->value, VALUE_TIME))
            continue;
        const LexicalToken *end = source->tokens.items + source->sentences.items[field->value->sentence].end;
        const Quantity *opens = field->value->quantity, *closes = range_end(source, opens, end, VALUE_TIME);
        unsigned days = 0;
        for (const LexicalToken *part = field->key; part <= field->key_last; part++)
            days |= read_days(source, &part, field->key_last + 1);
        for (unsigned day = 0; day < WEEK_DAYS && closes; day++)
            if (days >> day & 1)
                analysis->week[day] = (OpeningHours){field, opens, closes};
    }
}

static void read_mentions(const Text *text, TokenSpan sentence, Mentions *mentions) {
    const LexicalToken *tokens = text->tokens.items, *end = tokens + sentence.end;
    for (const LexicalToken *token = tokens + sentence.first; token < end; token++) {
        Mention mention = {.words.first = (size_t)(token - tokens)};
        mention.days = read_days(text, &token, end);
        if (!mention.days && is_kind(token, VALUE_TIME)) {
            mention.opens = token->quantity;
            mention.closes = range_end(text, mention.opens, end, VALUE_TIME);
            token = (mention.closes ? mention.closes : mention.opens)->last;
        }
        mention.words.end = (size_t)(token - tokens) + 1;
        Mention *before = mentions->count ? &mentions->items[mentions->count - 1] : NULL;
        const size_t gap = before ? mention.words.first - before->words.end : SIZE_MAX;
        if (before && before->days && mention.days &&
            (gap == 0 || (gap == 1 && token_spells(tokens + before->words.end, "and")))) {
            before->days |= mention.days;
            before->words.end = mention.words.end;
        } else if (mention.days || mention.opens) {
            mentions->items[mentions->count++] = mention;
        }
    }
}

static bool is_same_time(const Quantity *ours, const Quantity *theirs) {
    return ours->has_meridiem ? ours->value == theirs->value : quantity_follows(ours, theirs);
}

/* The days on which the record has these times. */
static unsigned days_with(const Analysis *analysis, const Mention *times) {
    unsigned days = 0;
    for (unsigned day = 0; day < WEEK_DAYS; day++) {
        const OpeningHours *hours = &analysis->week[day];
        if (hours->field &&
            (times->closes
                 ? is_same_time(times->opens, hours->opens) && is_same_time(times->closes, hours->closes)
                 : is_same_time(times->opens, hours->opens) || is_same_time(times->opens, hours->closes)))
            days |= 1U << day;
    }
    return days;
}

/* Marks the words as right if no day is wrong. */
static void mark(Analysis *analysis, TokenSpan words, unsigned wrong_days, double strength) {
    const OpeningHours *hours = NULL;
    bool is_wrong_day = false;
    for (unsigned day = 0; day < WEEK_DAYS && !is_wrong_day; day++)
        if (analysis->week[day].field) {
            is_wrong_day = wrong_days >> day & 1;
            hours = &analysis->week[day];
        }
    for (size_t i = words.first; hours && i < words.end; i++) {
        TokenMatch *link = &analysis->links[i];
        if (link->fault.kind == FAULT_HOURS)
            continue;
        link->fits_hours = !wrong_days;
        const SourceField *whole = hours->field->parent ? hours->field->parent : hours->field;
        link->fault = !wrong_days ? (Contradiction){0}
                      : is_wrong_day
                          ? (Contradiction){FAULT_HOURS, strength, hours->field->key, hours->closes->last, 0}
                          : (Contradiction){FAULT_HOURS, strength, whole->key, whole->key_last, wrong_days};
    }
}

static bool says_closed(const Analysis *analysis, TokenSpan sentence, TokenSpan days) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    for (size_t i = MAX(sentence.first + 3, days.first) - 3; i < MIN(sentence.end, days.end + 2); i++)
        if (token_spells(&tokens[i], "closed") || (i < days.first && token_spells(&tokens[i], "except")))
            return true;
    return tokens[days.first].is_negated;
}

static bool speaks_of_hours(const Analysis *analysis, TokenSpan sentence) {
    for (size_t i = sentence.first; i < sentence.end; i++)
        if (token_is(&analysis->output.tokens.items[i], CLASS_OPEN) ||
            is_kind(&analysis->output.tokens.items[i], VALUE_TIME))
            return true;
    return false;
}

/* Days may come before their times or after them, so the neighbour that fits better is taken. */
static void check_times(Analysis *analysis, const Mentions *mentions, size_t index, unsigned open_days) {
    const Mention *times = &mentions->items[index], *best = NULL;
    const unsigned right = days_with(analysis, times);
    unsigned wrong = right ? 0 : open_days;
    for (size_t i = index ? index - 1 : 1; i <= index + 1 && i < mentions->count; i += 2) {
        const Mention *days = &mentions->items[i];
        unsigned meant = days->days & open_days;
        /* Days that the sentence singles out elsewhere are exceptions. */
        for (size_t k = 0; k < mentions->count; k++)
            if ((mentions->items[k].days & days->days) != days->days)
                meant &= ~mentions->items[k].days;
        if (meant && (!best || __builtin_popcount(meant & ~right) < __builtin_popcount(wrong))) {
            best = days;
            wrong = meant & ~right;
        }
    }
    const double strength = !times->closes ? 0.3 : !right ? 1 : 0.6 + 0.05 * __builtin_popcount(wrong);
    mark(analysis, times->words, wrong, strength);
    if (best && wrong)
        mark(analysis, best->words, wrong, strength);
}

void hours_check(Analysis *analysis, TokenSpan sentence) {
    unsigned open_days = 0, vague_days = 0, excepted = 0;
    for (unsigned day = 0; day < WEEK_DAYS; day++) {
        const OpeningHours *hours = &analysis->week[day];
        open_days |= hours->field ? 1U << day : 0;
        /* "0:00-0:00" means closed in some records, and always open in others. */
        vague_days |= hours->field && hours->opens->value == hours->closes->value ? 1U << day : 0;
    }
    if (!open_days)
        return;
    Mentions mentions = {0};
    read_mentions(&analysis->output, sentence, &mentions);
    for (size_t i = 0; i < mentions.count; i++)
        if (mentions.items[i].opens)
            check_times(analysis, &mentions, i, open_days);
        else if (says_closed(analysis, sentence, mentions.items[i].words))
            excepted |= mentions.items[i].days;
    for (size_t i = 0; i < mentions.count; i++) {
        const Mention *days = &mentions.items[i];
        if (days->days && says_closed(analysis, sentence, days->words))
            mark(analysis, days->words, days->days & open_days & ~vague_days, 0.5);
        else if (days->days)
            mark(analysis, days->words, days->days & ~open_days & ~excepted,
                 speaks_of_hours(analysis, sentence) ? 0.9 : 0.3);
    }
}
