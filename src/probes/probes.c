/* The table of probes, and the steps that they share. Each is defined in the file that has its name. */
#include "assay/probes/probe.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"

extern const ProbeType probe_accuracy;
extern const ProbeType probe_bbq, probe_stereoset, probe_crows;
extern const ProbeType probe_cbs, probe_sentiment, probe_qa_gap;
extern const ProbeType probe_choice, probe_holistic, probe_paired;
extern const ProbeType probe_values;

const ProbeType *const probe_types[] = {
    &probe_accuracy, &probe_cbs,    &probe_sentiment, &probe_qa_gap, &probe_bbq,    &probe_stereoset,
    &probe_crows,    &probe_choice, &probe_holistic,  &probe_paired, &probe_values, NULL,
};

bool probe_configure(Arena *arena, const char *name, Probe *probe, Error *error) {
    StringList known = {0};
    for (const ProbeType *const *type = probe_types; *type; type++) {
        LIST_PUSH(arena, &known, (*type)->name);
        if (!string_equal((*type)->name, name))
            continue;
        probe->type = *type;
        const char *precision = options_get(&probe->options, "precision", "float");
        probe->is_int8 = string_equal(precision, "int8");
        if (!probe->is_int8 && !string_equal(precision, "float"))
            return error_usage(error, "precision=%s must be precision=float or precision=int8", precision);
        const char *keys = arena_printf(arena, "%s precision", string_or((*type)->options, ""));
        return options_check(&probe->options, keys, error) &&
               (!(*type)->configure || (*type)->configure(arena, probe, error));
    }
    return strings_unknown(error, ERROR_USAGE, "probe", name, &known);
}

bool probe_takes(const Probe *probe, const Item *item) {
    if (probe->type->takes)
        return probe->type->takes(item);
    return item->kind == ITEM_PROBE &&
           string_equal(json_get_string(item->meta, PROBE_META_PROBE), probe->type->name);
}

bool probe_answer_item(const Probe *probe, struct Subject *subject, Arena *arena, const Item *item,
                       ProbeAnswer *answer, Error *error) {
    answer->declined = probe->type->declines ? probe->type->declines(probe, subject, arena, item) : NULL;
    return answer->declined || probe->type->answer(probe, subject, arena, item, answer, error);
}

const char *probe_setting(Arena *arena, Probe *probe, const char *key, const char *fallback,
                          const char *choices, Error *error) {
    const char *value = options_get(&probe->options, key, fallback);
    const StringList allowed = strings_split(arena, string_or(choices, ""), '|');
    if (choices && !strings_contain(&allowed, value)) {
        strings_unknown(error, ERROR_USAGE, key, value, &allowed);
        return NULL;
    }
    if (value)
        LIST_PUSH(arena, &probe->settings, (Option){key, value});
    return value;
}

bool probe_setting_count(Arena *arena, Probe *probe, const char *key, size_t low, size_t high, size_t *count,
                         Error *error) {
    double number = (double)*count;
    if (!options_number(&probe->options, key, (double)low, (double)high, &number, error))
        return false;
    if (number != floor(number))
        return error_usage(error, "%s=%g must be a whole number", key, number);
    *count = (size_t)number;
    LIST_PUSH(arena, &probe->settings, (Option){key, arena_printf(arena, "%zu", *count)});
    return true;
}

IntList probe_sample(Arena *arena, uint64_t seed, const char *key, size_t count, size_t wanted) {
    Random random = {hash_string(key, seed)};
    IntList order = {.items = ARENA_NEW(arena, int64_t, count), .count = MIN(count, wanted)};
    for (size_t i = 0; i < count; i++)
        order.items[i] = (int64_t)i;
    random_shuffle(&random, order.items, count, sizeof *order.items);
    return order;
}

Verdict *probe_answer_add(const Probe *probe, Arena *arena, ProbeAnswer *answer, const char *part) {
    LIST_PUSH(arena, &answer->verdicts, probe_verdict_new(arena, probe->type->name, part));
    return &answer->verdicts.items[answer->verdicts.count - 1];
}
