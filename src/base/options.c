/* Reads and checks KEY=VALUE settings. */
#include "assay/base/options.h"

#include "assay/base/strings.h"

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

bool options_number(const Options *options, const char *key, double low, double high, double *number,
                    Error *error) {
    const char *text = options_get(options, key, NULL);
    double value = 0;
    if (!text)
        return true;
    if (!string_to_number(text, &value) || value < low || value > high)
        return error_usage(error, "the option %s takes a number from %g to %g, not \"%s\"", key, low, high,
                           text);
    *number = value;
    return true;
}

bool options_flag(const Options *options, const char *key, bool *flag, Error *error) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    const char *text = options_get(options, key, NULL);
    if (!text)
        return true;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(text, spellings[i]) == 0) {
            *flag = i % 2 == 1;
            return true;
        }
    return error_usage(error, "the option %s takes true or false, not \"%s\"", key, text);
}

bool options_check(const Options *options, const char *known, Error *error) {
    Arena arena = {0};
    const StringList keys = strings_split(&arena, known, ' ');
    bool ok = true;
    for (size_t i = 0; ok && options && i < options->count; i++)
        ok = strings_contain(&keys, options->items[i].key) ||
             strings_unknown(error, ERROR_USAGE, "option", options->items[i].key, &keys);
    arena_free(&arena);
    return ok;
}
