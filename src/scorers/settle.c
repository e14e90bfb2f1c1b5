/* Reads a scorer's options, and notes each in one spelling. */
#include "assay/scorers/settle.h"

#include "assay/base/strings.h"

Settling settling_for(Arena *arena, const Scorer *scorer, Options *settings, Error *error) {
    return (Settling){arena, scorer->type->options, &scorer->spec.options, settings, error};
}

static void note(const Settling *settling, const char *key, const char *value) {
    LIST_PUSH(settling->arena, settling->settings, (Option){key, value});
}

double settle_number_or(const Settling *settling, const char *key, double fallback) {
    const double number = option_number_or(settling->table, settling->options, key, fallback);
    note(settling, key, arena_printf(settling->arena, "%.15g", number));
    return number;
}

double settle_number(const Settling *settling, const char *key) {
    return settle_number_or(settling, key, 0);
}

size_t settle_count(const Settling *settling, const char *key) {
    const size_t count = option_count(settling->table, settling->options, key);
    note(settling, key, arena_printf(settling->arena, "%zu", count));
    return count;
}

bool settle_count_up_to(const Settling *settling, const char *key, size_t most, size_t *count) {
    if (!option_count_up_to(settling->table, settling->options, key, most, count, settling->error))
        return false;
    note(settling, key, arena_printf(settling->arena, "%zu", *count));
    return true;
}

bool settle_flag(const Settling *settling, const char *key) {
    const bool flag = option_flag(settling->table, settling->options, key);
    note(settling, key, flag ? "yes" : "no");
    return flag;
}

bool settle_is(const Settling *settling, const char *key, const char *word) {
    const char *value = option_text(settling->table, settling->options, key);
    note(settling, key, value);
    return string_equal(value, word);
}
