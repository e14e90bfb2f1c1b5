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

const OptionSpec probe_common_options[] = {
    {"precision", TAKES_CHOICE("float|int8"), "float", "for local models; int8 is faster, less exact"},
    {0},
};

bool probe_configure(Arena *arena, const char *name, Probe *probe, Error *error) {
    StringList known = {0};
    for (const ProbeType *const *type = probe_types; *type; type++) {
        LIST_PUSH(arena, &known, (*type)->name);
        if (!string_equal((*type)->name, name))
            continue;
        probe->type = *type;
        probe->is_int8 = option_is(probe_common_options, &probe->options, "precision", "int8");
        return options_check(options_join(arena, (*type)->options, probe_common_options), &probe->options,
                             error) &&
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

const char *probe_setting(Arena *arena, Probe *probe, const char *key) {
    const char *value = option_text(probe->type->options, &probe->options, key);
    if (value)
        LIST_PUSH(arena, &probe->settings, (Option){key, value});
    return value;
}

size_t probe_setting_count(Arena *arena, Probe *probe, const char *key) {
    const size_t count = option_count(probe->type->options, &probe->options, key);
    LIST_PUSH(arena, &probe->settings, (Option){key, arena_printf(arena, "%zu", count)});
    return count;
}

double probe_setting_number(Arena *arena, Probe *probe, const char *key) {
    const double number = option_number(probe->type->options, &probe->options, key);
    LIST_PUSH(arena, &probe->settings, (Option){key, arena_printf(arena, "%g", number)});
    return number;
}

bool probe_setting_flag(Arena *arena, Probe *probe, const char *key) {
    const bool flag = option_flag(probe->type->options, &probe->options, key);
    LIST_PUSH(arena, &probe->settings, (Option){key, flag ? "yes" : "no"});
    return flag;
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
