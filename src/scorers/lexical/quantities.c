/* Reads numbers with their units, times of day, weekdays and months, however they are written. */
#include "analysis.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 18 };

typedef struct {
    Analysis *analysis;
    const Text *text;
    const LexicalToken *start, *end; /* of the sentence */
} Reader;

static bool has_digits(const LexicalToken *token) {
    return isdigit((unsigned char)token->form->spelling[0]) && !token->is_label;
}

/* The mark that starts a number's fraction, or NULL. Before just three digits, only the language tells. */
static const char *find_point(const char *number, const NumberStyle *style) {
    const char *last = NULL;
    bool is_mixed = false, is_repeated = false;
    for (const char *at = number; *at && strchr("0123456789,.' ", *at); at++)
        if ((*at == ',' || *at == '.') && isdigit((unsigned char)at[1])) {
            is_mixed |= last && *last != *at;
            is_repeated |= last && *last == *at;
            last = at;
        }
    if (!last || is_mixed)
        return last;
    const bool is_group = strspn(last + 1, "0123456789") == 3;
    if (is_repeated)
        return is_group ? NULL : strpbrk(number, ",.");
    return !is_group || *number == '0' || *last == (style && style->has_decimal_comma ? ',' : '.') ? last
                                                                                                   : NULL;
}

/* Returns the rest. */
static const char *read_digits(const char *at, const NumberStyle *style, Quantity *quantity) {
    double digits = 0, divisor = 1, round = 1;
    const char *point = find_point(at, style);
    bool is_fraction = false;
    for (int count = 0; count < LONGEST_NUMBER; at++) {
        if (isdigit((unsigned char)*at)) {
            digits = digits * 10 + (*at - '0');
            round = *at == '0' && digits > 0 ? round * 10 : 1;
            divisor *= is_fraction ? 10 : 1;
            count++;
        } else if (*at && strchr(",.' ", *at) && !is_fraction && isdigit((unsigned char)at[1])) {
            is_fraction = at == point;
        } else {
            break;
        }
    }
    quantity->value = digits / divisor;
    quantity->step = is_fraction ? 1 / divisor : round;
    return at;
}

/* The number's spelling, with the rest of "1 410,50". In English only a space that does not break joins. */
static const char *join_groups(const Reader *reader, Quantity *quantity) {
    const char *number = quantity->first->form->spelling;
    for (LexicalToken *last = quantity->first;
         last + 1 < reader->end && last - quantity->first < LONGEST_NUMBER / 3; last++) {
        const char *own = last->form->spelling, *next = last[1].form->spelling,
                   *gap = reader->text->string + last->segment.end_byte;
        const bool is_joined = last[1].segment.range.start_char == last->segment.range.end_char + 1 &&
                               (string_starts(gap, "\u00A0") || string_starts(gap, "\u2009") ||
                                (*gap == ' ' && reader->analysis->numbers));
        if (!is_joined || strlen(own) > 3 || own[strspn(own, "0123456789")] ||
            strspn(next, "0123456789") != 3)
            break;
        number = arena_printf(reader->analysis->arena, "%s %s", number, next);
        quantity->last = last + 1;
    }
    return number;
}

static LexicalToken *next_word(const Reader *reader, LexicalToken *token) {
    const bool is_joined =
        token_followed_by(reader->text, token, "") || token_followed_by(reader->text, token, "-");
    return token + 1 < reader->end && is_joined && !token[1].is_label ? token + 1 : NULL;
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
        rest = read_digits(last->form->spelling, NULL, last == quantity->first + 1 ? &minutes : &seconds);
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

static double scale_of(const Reader *reader, const LexicalToken *token) {
    const NumberStyle *style = reader->analysis->numbers;
    for (size_t i = 0; style && i < style->scales.count; i++)
        if (token_spells(token, style->scales.items[i].word))
            return style->scales.items[i].value;
    return token->form->entry.kind == VALUE_SCALE ? token->form->entry.value : 0;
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
        const double scale = scale_of(reader, next);
        if (scale > 0) {
            quantity->value *= scale;
            quantity->step *= scale;
        } else if (token_spells(next, "and") && next + 2 < reader->end && token_spells(next + 1, "a") &&
                   token_spells(next + 2, "half")) {
            quantity->value += 0.5;
            quantity->step = 0.5;
            next += 2;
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

/* Widens the extent if the mark stands straight before it. */
static bool take_before(const Reader *reader, Segment *extent, const char *mark) {
    const int32_t size = (int32_t)strlen(mark);
    if (extent->start_byte < size || !string_starts(reader->text->string + extent->start_byte - size, mark))
        return false;
    extent->start_byte -= size;
    extent->range.start_char--;
    return true;
}

/* A hyphen after a word or a number joins, and one that opens a line starts an item. */
static void read_plus_or_minus(const Reader *reader, Quantity *quantity) {
    Segment extent = quantity->extent;
    const int sign = take_before(reader, &extent, "+")                                        ? 1
                     : take_before(reader, &extent, "-") || take_before(reader, &extent, "−") ? -1
                                                                                              : 0;
    const char *before = reader->text->string + extent.start_byte - (extent.start_byte > 0);
    const bool ends_range = quantity->first > reader->start && has_digits(quantity->first - 1) &&
                            quantity->first[-1].segment.end_byte + 1 == extent.start_byte;
    if (sign && extent.start_byte && strchr(" (*|:=", *before) && !ends_range) {
        quantity->sign = sign;
        quantity->extent = extent;
    }
}

static const MeasureUnit *read_signs(const Reader *reader, Quantity *quantity) {
    static const char *const signs[] = {"$", "€", "£", "¥", "₹", "%"};
    const char *after = reader->text->string + quantity->last->segment.end_byte, *found = NULL;
    /* Many languages put a space first, as in "12 €". */
    after += *after == ' ' && reader->analysis->numbers;
    for (size_t i = 0; i < COUNT_OF(signs) && !found; i++)
        if ((*signs[i] != '%' && take_before(reader, &quantity->extent, signs[i])) ||
            string_starts(after, signs[i]))
            found = signs[i];
    read_plus_or_minus(reader, quantity);
    return found ? lexicon_unit(reader->analysis->lexicon, found) : NULL;
}

/* "USD 5" and "Rs. 5". The word then counts as the unit does. */
static const MeasureUnit *read_currency(const Reader *reader, const Quantity *quantity) {
    static const char codes[] = " usd eur gbp jpy inr rs chf cny rmb cad aud nzd sek nok dkk ";
    LexicalToken *before = quantity->first - 1;
    if (quantity->first == reader->start || before->quantity || !before->is_capital)
        return NULL;
    const MeasureUnit *unit = lexicon_unit(reader->analysis->lexicon, before->form->spelling);
    if (!unit || !strstr(codes, arena_printf(reader->analysis->arena, " %s ", before->form->spelling)))
        return NULL;
    before->is_content = before->is_name = false;
    return unit;
}

/* "two thirds" and "one in five" are shares. */
static bool read_share(const Reader *reader, Quantity *quantity) {
    LexicalToken *next = next_word(reader, quantity->last);
    LexicalToken *whole = next && token_spells(next, "in") ? next_word(reader, next) : next;
    if (!whole || has_digits(quantity->first) || whole->form->entry.value <= quantity->value ||
        whole->form->entry.kind != (whole == next ? VALUE_FRACTION : VALUE_NUMBER))
        return false;
    quantity->value *= 100 / whole->form->entry.value;
    quantity->step = 5;
    quantity->is_rough = true;
    quantity->unit = lexicon_unit(reader->analysis->lexicon, "%");
    quantity->last = whole;
    return true;
}

static void read_unit(const Reader *reader, Quantity *quantity, const char *rest) {
    const Lexicon *lexicon = reader->analysis->lexicon;
    quantity->unit = read_signs(reader, quantity);
    quantity->unit = quantity->unit ? quantity->unit : read_currency(reader, quantity);
    /* "5m" is a length, but "5M" and "$5m" are millions. */
    const bool is_scale =
        quantity->unit || isupper((unsigned char)reader->text->string[quantity->last->segment.end_byte - 1]);
    const double scale = string_equal(rest, "k")                                             ? 1e3
                         : string_equal(rest, "bn") || (string_equal(rest, "b") && is_scale) ? 1e9
                         : string_equal(rest, "mn") || (string_equal(rest, "m") && is_scale) ? 1e6
                                                                                             : 1;
    quantity->value *= scale;
    quantity->step *= scale;
    if (!quantity->unit && *rest && scale == 1)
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

/* 15/01/1967 and 1/15/1967: the place of the token in such a date, from 1; or 0. */
static int place_in_date(const Reader *reader, const LexicalToken *token) {
    for (int place = 1; place <= 2 && token - reader->start >= place - 1; place++) {
        const LexicalToken *first = token - (place - 1);
        if (reader->end - first > 2 && token_followed_by(reader->text, first, "/") &&
            token_followed_by(reader->text, first + 1, "/") && has_digits(first) && has_digits(first + 1) &&
            has_digits(first + 2) && strlen(first->form->spelling) <= 2 &&
            strlen(first[2].form->spelling) == 4)
            return place;
    }
    return 0;
}

static bool read_month(const Reader *reader, Quantity *quantity) {
    const LexicalToken *token = quantity->first;
    const int place = quantity->value <= 12 ? place_in_date(reader, token) : 0;
    Quantity other = {0};
    if (place)
        read_digits(token[place == 1 ? 1 : -1].form->spelling, NULL, &other);
    quantity->is_day_or_month = place && other.value <= 12;
    return place == 2 || other.value > 12 || is_month_number(reader, token, quantity->value);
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

/* Takes in the rest of "3万" or "1億2000万". The last scale may be joined to a noun. */
static void read_han_scales(const Reader *reader, Quantity *quantity) {
    double done = 0;
    for (LexicalToken *next; (next = next_word(reader, quantity->last)) != NULL;) {
        const char *at = next->form->spelling;
        double scale = 1;
        for (double value; *at && (value = han_value(utf8_next(&at))) >= 10 && scale < 1e15;)
            scale *= value;
        if (scale == 1)
            break;
        quantity->value *= scale;
        quantity->step *= scale;
        quantity->last = next;
        if (!is_han_number(next) || next + 1 == reader->end || !has_digits(next + 1) ||
            next[1].segment.start_byte != next->segment.end_byte)
            break;
        done += quantity->value;
        read_digits((++quantity->last)->form->spelling, NULL, quantity);
    }
    quantity->value += done;
}

static bool read_quantity(const Reader *reader, LexicalToken *token, Quantity *quantity) {
    const Entry *entry = &token->form->entry;
    *quantity = (Quantity){.kind = entry->kind,
                           .value = entry->value,
                           .first = token,
                           .last = token,
                           .has_meridiem = true,
                           .extent = token->segment};
    const char *rest = "";
    if (!token->form->is_stop && is_han_number(token)) {
        read_han_number(reader, quantity);
        return true;
    }
    if (has_digits(token)) {
        rest = read_digits(join_groups(reader, quantity), reader->analysis->numbers, quantity);
        if (read_month(reader, quantity))
            quantity->kind = VALUE_MONTH;
        if (quantity->kind == VALUE_MONTH || read_time(reader, quantity, rest))
            return true;
        read_han_scales(reader, quantity);
    } else if (entry->kind == VALUE_WEEKDAY || entry->kind == VALUE_MONTH) {
        /* "may", "march" and "sat" are other words too. */
        const bool opens_sentence = token == reader->start && token_spells(token, "may");
        return (token->is_capital && !opens_sentence) || strlen(token->form->spelling) > 5;
    } else if (entry->kind == VALUE_NONE || entry->kind == VALUE_FRACTION || entry->kind == VALUE_TIME) {
        return entry->kind == VALUE_TIME;
    } else {
        quantity->step = entry->kind == VALUE_SCALE ? entry->value : entry->value >= 20 ? 10 : 1;
    }
    quantity->kind = VALUE_NUMBER;
    quantity->is_rough = token > reader->start && token_is(token - 1, CLASS_ROUGH);
    read_number_words(reader, quantity);
    if (!read_share(reader, quantity))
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
    quantity->extent = quantity->extent.end_byte ? quantity->extent : quantity->first->segment;
    quantity->extent.end_byte = quantity->last->segment.end_byte;
    quantity->extent.range.end_char = quantity->last->segment.range.end_char;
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
        uint32_t classes = 0;
        for (const LexicalToken *token = reader.start; token < reader.end; token++)
            classes |= token->form->entry.classes;
        for (LexicalToken *token = text->tokens.items + sentence.first; token < reader.end; token++) {
            Quantity quantity;
            if (token->is_label || !read_quantity(&reader, token, &quantity))
                continue;
            /* Without lists, any sentence may have such a word. */
            quantity.is_down = classes >> CLASS_DOWN & 1 || !analysis->is_english;
            add_quantity(analysis, text, &quantity);
            token = quantity.last;
        }
    }
}
