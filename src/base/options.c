/* Reads and checks KEY=VALUE settings. */
#include "assay/base/options.h"

#include "assay/base/strings.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <strings.h>

bool options_add(Arena *arena, Options *options, const char *setting, Error *error) {
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting)
        return error_usage(error, "\"%s\" must have the form KEY=VALUE", setting);
    const Option option = {arena_copy(arena, setting, (size_t)(equals - setting)),
                           arena_string(arena, equals + 1)};
    LIST_PUSH(arena, options, option);
    return true;
}

const char *options_get(const Options *options, const char *key, const char *fallback) {
    for (size_t i = options ? options->count : 0; i > 0; i--)
        if (string_equal(options->items[i - 1].key, key))
            return options->items[i - 1].value;
    return fallback;
}

/* --- Tables --- */

typedef LIST(OptionSpec) OptionSpecs;

const OptionSpec *options_find(const OptionSpec *table, const char *key) {
    for (const OptionSpec *row = table; row && row->key; row++)
        if (string_equal(row->key, key) || row->takes.kind == OPTION_ANY)
            return row;
    return NULL;
}

static const OptionSpec *declared(const OptionSpec *table, const char *key) {
    const OptionSpec *row = options_find(table, key);
    assert(row);
    return row;
}

const OptionSpec *options_join(Arena *arena, const OptionSpec *first, const OptionSpec *second) {
    OptionSpecs rows = {0};
    for (const OptionSpec *row = first; row && row->key; row++)
        LIST_PUSH(arena, &rows, *row);
    for (const OptionSpec *row = second; row && row->key; row++)
        LIST_PUSH(arena, &rows, *row);
    LIST_PUSH(arena, &rows, (OptionSpec){0});
    return rows.items;
}

const OptionSpec *options_only(Arena *arena, const OptionSpec *table, const char *keys) {
    const StringList wanted = strings_split(arena, keys, ' ');
    OptionSpec *rows = ARENA_NEW(arena, OptionSpec, wanted.count + 1);
    for (size_t i = 0; i < wanted.count; i++)
        rows[i] = *declared(table, wanted.items[i]);
    return rows;
}

/* --- Checking --- */

bool option_parse_flag(const char *text, bool *flag) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; text && i < COUNT_OF(spellings); i++)
        if (strcasecmp(text, spellings[i]) == 0) {
            *flag = i % 2 == 1;
            return true;
        }
    return false;
}

static bool is_in_range(OptionValues takes, const char *text) {
    double number = 0;
    return string_to_number(text, &number) && number >= takes.low && number <= takes.high &&
           (takes.kind == OPTION_NUMBER || number == floor(number));
}

static bool check_value(Arena *arena, const char *key, OptionValues takes, const char *text, Error *error) {
    const bool is_numeric = takes.kind == OPTION_NUMBER || takes.kind == OPTION_COUNT;
    StringList allowed = strings_split(arena, takes.words, '|');
    if (takes.kind == OPTION_TEXT || takes.kind == OPTION_ANY || strings_contain(&allowed, text) ||
        (takes.kind == OPTION_FLAG && option_parse_flag(text, &(bool){false})) ||
        (is_numeric && is_in_range(takes, text)))
        return true;
    const char *nearest = takes.kind == OPTION_CHOICE ? strings_nearest(&allowed, text) : NULL;
    if (is_numeric)
        LIST_PUSH(arena, &allowed,
                  arena_printf(arena, "a %snumber from %.15g to %.15g",
                               takes.kind == OPTION_COUNT ? "whole " : "", takes.low, takes.high));
    const char *last = allowed.items[--allowed.count];
    return error_usage(error, "the option %s takes %s%s%s, not \"%s\"%s", key,
                       strings_join(arena, &allowed, ", "), allowed.count ? " or " : "", last, text,
                       nearest ? arena_printf(arena, "; did you mean \"%s\"?", nearest) : "");
}

static bool refuse_key(Arena *arena, const OptionSpec *table, const char *key, Error *error) {
    StringList known = {0};
    for (const OptionSpec *row = table; row && row->key; row++)
        strings_add_unique(arena, &known, row->key);
    return strings_unknown(error, ERROR_USAGE, "option", key, &known);
}

bool options_check(const OptionSpec *table, const Options *options, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && options && i < options->count; i++) {
        const char *key = options->items[i].key;
        const OptionSpec *row = options_find(table, key);
        ok = row ? check_value(&arena, key, row->takes, options_get(options, key, ""), error)
                 : refuse_key(&arena, table, key, error);
    }
    arena_free(&arena);
    return ok;
}

/* --- Reading --- */

const char *option_text(const OptionSpec *table, const Options *options, const char *key) {
    return options_get(options, key, declared(table, key)->fallback);
}

bool option_is(const OptionSpec *table, const Options *options, const char *key, const char *word) {
    return string_equal(option_text(table, options, key), word);
}

bool option_flag(const OptionSpec *table, const Options *options, const char *key) {
    bool flag = false;
    return option_parse_flag(option_text(table, options, key), &flag) && flag;
}

double option_number_or(const OptionSpec *table, const Options *options, const char *key, double fallback) {
    const char *text = option_text(table, options, key);
    double number = 0;
    return text && string_to_number(text, &number) ? number : fallback;
}

double option_number(const OptionSpec *table, const Options *options, const char *key) {
    return option_number_or(table, options, key, 0);
}

size_t option_count(const OptionSpec *table, const Options *options, const char *key) {
    return (size_t)option_number(table, options, key);
}

bool option_count_up_to(const OptionSpec *table, const Options *options, const char *key, size_t most,
                        size_t *count, Error *error) {
    OptionValues takes = declared(table, key)->takes;
    takes.high = (double)most;
    const char *given = options_get(options, key, NULL);
    Arena arena = {0};
    const bool ok = !given || check_value(&arena, key, takes, given, error);
    arena_free(&arena);
    *count = (size_t)fmin(option_number_or(table, options, key, (double)*count), takes.high);
    return ok;
}
