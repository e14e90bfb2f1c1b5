/* Reads numbers with their units, times of day, weekdays and months, however they are written. */
#include "analysis.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { HALF_DAY_MINUTES = 720, LONGEST_NUMBER = 18 };

#define ROUGH_SHARE 0.1 /* "about 40" may be this far off */

typedef struct {
    Analysis *analysis;
    const Text *text;
    const LexicalToken *start, *end; /* of the sentence */
} Reader;

static bool has_digits(const LexicalToken *token) {
    return isdigit((unsigned char)token->form->spelling[0]) && !token->is_label;
}

/* A separator before just three digits groups them, unless it is English's decimal point. Returns the rest.
 */
static const char *read_digits(const char *at, bool is_english, Quantity *quantity) {
    double digits = 0, divisor = 1, round = 1;
    bool is_fraction = false;
    for (int count = 0; count < LONGEST_NUMBER; at++) {
        if (isdigit((unsigned char)*at)) {
            digits = digits * 10 + (*at - '0');
            round = *at == '0' && digits > 0 ? round * 10 : 1;
            divisor *= is_fraction ? 10 : 1;
            count++;
        } else if ((*at == ',' || *at == '.') && !is_fraction && isdigit((unsigned char)at[1])) {
            is_fraction = strspn(at + 1, "0123456789") != 3 || (*at == '.' && is_english) || digits == 0;
        } else {
            break;
        }
    }
    quantity->value = digits / divisor;
    quantity->step = is_fraction ? 1 / divisor : round;
    return at;
}

static LexicalToken *next_word(const Reader *reader, LexicalToken *token) {
    const bool is_joined =
        token_followed_by(reader->text, token, "") || token_followed_by(reader->text, token, "-");
    return token + 1 < reader->end && is_joined ? token + 1 : NULL;
}

/* 1 for the morning, 2 for the afternoon, else 0. */
static int read_meridiem(const char *word) {
    if (!word[0] || (strcmp(word + 1, "m") != 0 && strcmp(word + 1, ".m") != 0))
        return 0;
    return word[0] == 'a' ? 1 : word[0] == 'p' ? 2 : 0;
}

static bool read_time(const Reader *reader, Quantity *quantity, const char *rest) {
    LexicalToken *last = quantity->first;
    Quantity minutes = {0};
    const double hours = quantity->value;
    if (hours > 24 || hours != floor(hours))
        return false;
    while (!*rest && last + 1 < reader->end && has_digits(last + 1) && last < quantity->first + 2 &&
           last[1].segment.start_byte == last->segment.end_byte + 1 &&
           token_followed_by(reader->text, last, ":")) {
        Quantity seconds = {0};
        last++;
        rest = read_digits(last->form->spelling, true, last == quantity->first + 1 ? &minutes : &seconds);
    }
    int meridiem = read_meridiem(rest);
    const LexicalToken *next = next_word(reader, last);
    if (!*rest && next && (meridiem = read_meridiem(next->form->spelling)) != 0)
        last++;
    if (last == quantity->first && !meridiem)
        return false;
    const double hour = meridiem ? fmod(hours, 12) + (meridiem == 2 ? 12 : 0) : fmod(hours, 24);
    *quantity = (Quantity){.kind = VALUE_TIME,
                           .value = hour * 60 + minutes.value,
                           .has_meridiem = meridiem || hours > 12 || hours == 0,
                           .first = quantity->first,
                           .last = last};
    return true;
}

/* Takes in the rest of "twenty-five" or "1.2 million". */
static void read_number_words(const Reader *reader, Quantity *quantity) {
    double done = 0;
    for (LexicalToken *next; (next = next_word(reader, quantity->last)) != NULL; quantity->last = next) {
        const Entry *entry = &next->form->entry;
        const bool is_spelt = !has_digits(quantity->first);
        if (is_spelt && token_spells(next, "and") && quantity->last->form->entry.kind == VALUE_SCALE &&
            next_word(reader, next) && next[1].form->entry.kind == VALUE_NUMBER)
            continue;
        if (entry->kind == VALUE_SCALE) {
            quantity->value *= entry->value;
            quantity->step *= entry->value;
        } else if (is_spelt && (entry->kind == VALUE_NUMBER || entry->kind == VALUE_ORDINAL) &&
                   quantity->value >= 20 && entry->value < quantity->step) {
            const bool starts_group = quantity->value >= 1000;
            done += starts_group ? quantity->value : 0;
            quantity->value = (starts_group ? 0 : quantity->value) + entry->value;
            quantity->step = entry->value >= 20 ? 10 : 1;
        } else {
            break;
        }
    }
    quantity->value += done;
}

static const MeasureUnit *read_sign(const Reader *reader, const Quantity *quantity) {
    static const char *const signs[] = {"$", "€", "£", "¥", "%"};
    const char *string = reader->text->string, *after = string + quantity->last->segment.end_byte;
    const size_t start_byte = (size_t)quantity->first->segment.start_byte;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const size_t size = strlen(signs[i]);
        if (string_starts(after, signs[i]) ||
            (start_byte >= size && string_starts(string + start_byte - size, signs[i])))
            return lexicon_unit(reader->analysis->lexicon, signs[i]);
    }
    return NULL;
}

static void read_unit(const Reader *reader, Quantity *quantity, const char *rest) {
    const Lexicon *lexicon = reader->analysis->lexicon;
    quantity->unit = read_sign(reader, quantity);
    const double scale = string_equal(rest, "k")                                                   ? 1e3
                         : string_equal(rest, "bn") || (string_equal(rest, "b") && quantity->unit) ? 1e9
                         : string_equal(rest, "m") && quantity->unit                               ? 1e6
                                                                                                   : 1;
    quantity->value *= scale;
    quantity->step *= scale;
    if (!quantity->unit && *rest)
        quantity->unit = lexicon_unit(lexicon, rest);
    LexicalToken *next = next_word(reader, quantity->last);
    if (quantity->last + 1 < reader->end && token_followed_by(reader->text, quantity->last, "°"))
        next = quantity->last + 1;
    else if (next && string_starts(next->form->spelling, "degree"))
        next = next_word(reader, next);
    if (quantity->unit || !next)
        return;
    const bool is_per_cent =
        token_spells(next, "per") && next_word(reader, next) && token_spells(next + 1, "cent");
    quantity->unit = lexicon_unit(lexicon, is_per_cent ? "%" : next->form->spelling);
    if (quantity->unit)
        quantity->last = next + is_per_cent;
}

/* The month of 2021-03-09. */
static bool is_month_number(const Reader *reader, const LexicalToken *token, double value) {
    return value >= 1 && value <= 12 && token > reader->start && token + 1 < reader->end &&
           has_digits(token - 1) && strlen(token[-1].form->spelling) == 4 &&
           token_followed_by(reader->text, token - 1, "-") && token_followed_by(reader->text, token, "-") &&
           has_digits(token + 1);
}

/* The value of a Chinese or Japanese numeral, or -1. */
static double han_value(uint32_t letter) {
    static const struct {
        uint32_t letter;
        double value;
    } numerals[] = {{U'〇', 0},   {U'零', 0},   {U'一', 1},   {U'二', 2},   {U'两', 2},
                    {U'三', 3},   {U'四', 4},   {U'五', 5},   {U'六', 6},   {U'七', 7},
                    {U'八', 8},   {U'九', 9},   {U'十', 10},  {U'百', 100}, {U'千', 1000},
                    {U'万', 1e4}, {U'萬', 1e4}, {U'亿', 1e8}, {U'億', 1e8}};
    for (size_t i = 0; i < COUNT_OF(numerals) && letter >= U'〇'; i++)
        if (numerals[i].letter == letter)
            return numerals[i].value;
    return -1;
}

static bool is_han_number(const LexicalToken *token) {
    const char *at = token->form->spelling;
    while (*at)
        if (han_value(utf8_next(&at)) < 0)
            return false;
    return at > token->form->spelling;
}

static void read_han_number(const Reader *reader, Quantity *quantity) {
    while (next_word(reader, quantity->last) && is_han_number(quantity->last + 1))
        quantity->last++;
    double total = 0, group = 0, digits = 0;
    for (const LexicalToken *token = quantity->first; token <= quantity->last; token++)
        for (const char *at = token->form->spelling; *at;) {
            const double value = han_value(utf8_next(&at));
            if (value >= 1e4) {
                total += MAX(group + digits, 1) * value;
                group = 0;
            } else if (value >= 10) {
                group += MAX(digits, 1) * value;
            }
            digits = value < 10 ? MIN(digits * 10 + value, 1e15) : 0;
        }
    *quantity = (Quantity){.kind = VALUE_NUMBER,
                           .value = total + group + digits,
                           .step = 1,
                           .first = quantity->first,
                           .last = quantity->last};
}

static bool read_quantity(const Reader *reader, LexicalToken *token, Quantity *quantity) {
    const Entry *entry = &token->form->entry;
    *quantity = (Quantity){
        .kind = entry->kind, .value = entry->value, .first = token, .last = token, .has_meridiem = true};
    const char *rest = "";
    if (!token->form->is_stop && is_han_number(token)) {
        read_han_number(reader, quantity);
        return true;
    }
    if (has_digits(token)) {
        rest = read_digits(token->form->spelling, reader->analysis->is_english, quantity);
        if (is_month_number(reader, token, quantity->value))
            quantity->kind = VALUE_MONTH;
        if (quantity->kind == VALUE_MONTH || read_time(reader, quantity, rest))
            return true;
    } else if (entry->kind == VALUE_WEEKDAY || entry->kind == VALUE_MONTH) {
        /* "may", "march" and "sat" are other words too. */
        const bool opens_sentence = token == reader->start && token_spells(token, "may");
        return (token->is_capital && !opens_sentence) || strlen(token->form->spelling) > 5;
    } else if (entry->kind == VALUE_NONE || entry->kind == VALUE_TIME) {
        return entry->kind == VALUE_TIME;
    } else {
        quantity->step = entry->kind == VALUE_SCALE ? entry->value : entry->value >= 20 ? 10 : 1;
    }
    quantity->kind = VALUE_NUMBER;
    quantity->is_rough = token > reader->start && token_is(token - 1, CLASS_ROUGH);
    read_number_words(reader, quantity);
    read_unit(reader, quantity, rest);
    return true;
}

/* The 5 of "4 out of 5 stars" is taken for granted. */
static bool is_scale_top(const Text *text, const Quantity *quantity) {
    const LexicalToken *first = quantity->first;
    return quantity->value == 5 && first - text->tokens.items >= 2 && token_spells(first - 1, "of") &&
           token_spells(first - 2, "out");
}

static void add_quantity(Analysis *analysis, Text *text, const Quantity *read) {
    Quantity *quantity = arena_copy(analysis->arena, read, sizeof *read);
    const double value =
        quantity->kind == VALUE_TIME ? fmod(quantity->value, HALF_DAY_MINUTES) : quantity->value;
    LexicalTerm *term =
        analysis_term(analysis, arena_printf(analysis->arena, "#%d %.0f", quantity->kind, value * 1e4));
    for (LexicalToken *token = quantity->first; token <= quantity->last; token++) {
        const bool is_unit = token > quantity->first && token == quantity->last && quantity->unit &&
                             lexicon_unit(analysis->lexicon, token->form->spelling);
        token->quantity = quantity;
        token->term = is_unit ? analysis_term(analysis, quantity->unit->name) : term;
        token->is_content = token == quantity->first && !is_scale_top(text, quantity);
        token->is_name = false;
    }
    LIST_PUSH(analysis->arena, &text->quantities, quantity);
}

void quantities_read(Analysis *analysis, Text *text) {
    for (size_t i = 0; i < text->sentences.count; i++) {
        const TokenSpan sentence = text->sentences.items[i];
        const Reader reader = {analysis, text, text->tokens.items + sentence.first,
                               text->tokens.items + sentence.end};
        for (LexicalToken *token = text->tokens.items + sentence.first; token < reader.end; token++) {
            Quantity quantity;
            if (!read_quantity(&reader, token, &quantity))
                continue;
            add_quantity(analysis, text, &quantity);
            token = quantity.last;
        }
    }
}

static bool is_year(const Quantity *quantity) {
    return !quantity->unit && quantity->value >= 1000 && quantity->value <= 2100 &&
           strspn(quantity->first->form->spelling, "0123456789") == 4;
}

/* Their value in our unit, or NAN. */
static double convert(const Quantity *theirs, const MeasureUnit *unit) {
    if (!unit || !theirs->unit || unit == theirs->unit)
        return theirs->value;
    if (string_equal(unit->measure, theirs->unit->measure))
        return theirs->value * theirs->unit->size / unit->size;
    if (string_equal(unit->name, "c") && string_equal(theirs->unit->name, "f"))
        return (theirs->value - 32) / 1.8;
    if (string_equal(unit->name, "f") && string_equal(theirs->unit->name, "c"))
        return theirs->value * 1.8 + 32;
    const bool are_pounds = string_equal(unit->name, "lb")
                                ? string_equal(theirs->unit->name, "£")
                                : string_equal(unit->name, "£") && string_equal(theirs->unit->name, "lb");
    return are_pounds ? theirs->value : NAN;
}

bool quantity_follows(const Quantity *ours, const Quantity *theirs) {
    if (ours->kind != theirs->kind)
        return false;
    if (ours->kind == VALUE_TIME && !(ours->has_meridiem && theirs->has_meridiem))
        return fmod(ours->value, HALF_DAY_MINUTES) == fmod(theirs->value, HALF_DAY_MINUTES);
    const double distance = fabs(convert(theirs, ours->unit) - ours->value);
    if (distance <= 1e-12 * ours->value)
        return true;
    if (ours->kind != VALUE_NUMBER || !ours->unit != !theirs->unit || (is_year(ours) && !ours->is_rough) ||
        is_year(theirs))
        return false;
    const bool is_coarser = ours->step > theirs->step || ours->unit != theirs->unit;
    const double allowed = ours->is_rough ? MIN(ours->step, ours->value * ROUGH_SHARE)
                                          : MIN(ours->step / 2, ours->value * ROUGH_SHARE / 3);
    return is_coarser && distance <= allowed;
}
