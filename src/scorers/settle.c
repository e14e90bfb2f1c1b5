/* Reads a scorer's options, and notes each in one spelling. */
#include "assay/scorers/settle.h"

#include "assay/base/strings.h"

bool settle_number(const Settling *settling, const char *key, double low, double high, double *number) {
    if (!options_number(settling->options, key, low, high, number, settling->error))
        return false;
    LIST_PUSH(settling->arena, settling->settings,
              (Option){key, arena_printf(settling->arena, "%.15g", *number)});
    return true;
}

bool settle_count(const Settling *settling, const char *key, size_t low, size_t high, size_t *count) {
    double number = (double)*count;
    if (!options_number(settling->options, key, (double)low, (double)high, &number, settling->error))
        return false;
    *count = (size_t)number;
    LIST_PUSH(settling->arena, settling->settings,
              (Option){key, arena_printf(settling->arena, "%zu", *count)});
    return true;
}

bool settle_either(const Settling *settling, const char *key, const char *first, const char *second,
                   bool *is_second) {
    const char *value = options_get(settling->options, key, *is_second ? second : first);
    *is_second = string_equal(value, second);
    if (!*is_second && !string_equal(value, first))
        return error_usage(settling->error, "the option %s is %s or %s, not \"%s\"", key, first, second,
                           value);
    LIST_PUSH(settling->arena, settling->settings, (Option){key, value});
    return true;
}
