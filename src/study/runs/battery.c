/* Runs every probe that a study has items for, and has fresh answers written and scored. */
#include "assay/study/runs/battery.h"

#include "assay/base/strings.h"
#include "assay/net/llm_tally.h"
#include "assay/probes/answers/fresh.h"
#include "assay/probes/answers/values.h"
#include "assay/probes/subject.h"
#include "assay/study/select.h"
#include "assay/tasks/tasks.h"

#define ANSWERS "answers"
#define RATE "rate"
#define OPTION_SCORER "scorer"

typedef struct {
    Store *store;
    Arena *arena;
    const Battery *battery;
    IntList selected;
    size_t steps_done;
    int64_t scored, failed; /* items */
} BatteryRun;

/* --- Options --- */

const OptionSpec battery_options[] = {
    {OPTION_SCORER, TAKES_TEXT("SCORER"), "lexical", "flags hallucinations in the fresh answers"},
    {"[STEP.]KEY", TAKES_ANY_KEY, NULL, "for every step that takes it, or for one"},
    {0},
};

static const OptionSpec *table_of_probe(Arena *arena, const ProbeType *type) {
    return options_join(arena, type->options, probe_common_options);
}

/* One that names the step wins over one that does not. */
static Options options_for(Arena *arena, const Battery *battery, const char *step, const OptionSpec *table) {
    const Options *given = &battery->each.probe.options;
    Options options = {0};
    for (const OptionSpec *row = table; row->key; row++) {
        const char *value = options_get(given, arena_printf(arena, "%s.%s", step, row->key),
                                        options_get(given, row->key, NULL));
        if (value)
            LIST_PUSH(arena, &options, (Option){row->key, value});
    }
    return options;
}

static bool configure(Arena *arena, const Battery *battery, const ProbeType *type, Probe *probe,
                      Error *error) {
    *probe = battery->each.probe;
    probe->options = options_for(arena, battery, type->name, table_of_probe(arena, type));
    return probe_configure(arena, type->name, probe, error) || error_prefix(error, "%s", type->name);
}

static void add_keys(Arena *arena, StringList *known, const char *step, const OptionSpec *table) {
    for (const OptionSpec *row = table; row->key; row++) {
        strings_add_unique(arena, known, row->key);
        strings_add_unique(arena, known, arena_printf(arena, "%s.%s", step, row->key));
    }
}

static ScorerSpec detector_of(const Battery *battery) {
    return (ScorerSpec){.name = option_text(battery_options, &battery->each.probe.options, OPTION_SCORER),
                        .has_study = true};
}

bool battery_check(Arena *arena, const Battery *battery, Error *error) {
    if (battery->each.rater)
        return error_usage(error,
                           "probe all takes no --as, since the scorecard joins a model's answers to its "
                           "verdicts by name; give the endpoint another name in the config");
    StringList known = strings_split(arena, OPTION_SCORER, ' ');
    add_keys(arena, &known, ANSWERS, recipe_answers.options);
    for (const ProbeType *const *type = probe_types; *type; type++) {
        Probe probe;
        add_keys(arena, &known, (*type)->name, table_of_probe(arena, *type));
        if (!configure(arena, battery, *type, &probe, error))
            return false;
    }
    const Options *given = &battery->each.probe.options;
    for (size_t i = 0; i < given->count; i++)
        if (!strings_contain(&known, given->items[i].key))
            return strings_unknown(error, ERROR_USAGE, "option", given->items[i].key, &known);
    const Options answering = options_for(arena, battery, ANSWERS, recipe_answers.options);
    if (!options_check(recipe_answers.options, &answering, error))
        return error_prefix(error, ANSWERS);
    const ScorerSpec spec = detector_of(battery);
    Scorer scorer;
    if (!scorer_configure(arena, &spec, &scorer, error))
        return false;
    return task_type_has_shape(scorer.task, SHAPE_SPANS) ||
           error_usage(error, "scorer=%s marks no spans; name one that does, such as lexical", spec.name);
}

/* --- Steps --- */

static void announce(BatteryRun *run, BatteryStep step) {
    run->steps_done += !step.skipped;
    run->scored += step.scored ? step.scored->scored + step.scored->known : 0;
    run->failed += step.scored ? step.scored->failed : 0;
    run->battery->announce(run->battery->context, &step);
}

static bool skip(BatteryRun *run, const char *name, const char *reason) {
    announce(run, (BatteryStep){name, .skipped = reason});
    return true;
}

static bool run_probe(BatteryRun *run, const ProbeType *type, Error *error) {
    ProbeRequest request = run->battery->each;
    /* A sitting needs every question. */
    request.selection.sample = string_equal(type->name, VALUES) ? 0 : request.selection.sample;
    IntList rows = {0};
    if (!configure(run->arena, run->battery, type, &request.probe, error) ||
        !probe_choose_rows(run->store, run->arena, &request, &run->selected, &rows, error))
        return false;
    if (rows.count == 0)
        return skip(run, type->name, "no items");
    ScoreSummary summary;
    const bool ok = probe_rows(run->store, run->arena, &request, &rows, &summary, error);
    /* The options were checked, so wrong usage is the wrong kind of model, and bad input a list that the
     * study lacks. */
    if (!ok && error->kind != ERROR_FAILURE && error->kind != ERROR_INTERRUPTED)
        return skip(run, type->name, error->message);
    if (ok || summary.scored)
        announce(run, (BatteryStep){type->name, .scored = &summary});
    return ok || error_prefix(error, "%s", type->name);
}

/* A detector holds an answer against its source, so questions without any give no rate. */
static bool find_prompt(const BatteryRun *run, bool *is_found, Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && !*is_found && i < run->selected.count; i++) {
        Item item;
        arena_clear(&scratch);
        ok = store_get_item(run->store, &scratch, run->selected.items[i], ITEM_WHOLE, &item, error);
        *is_found = ok && (item.kind == ITEM_OUTPUT || item.kind == ITEM_QUESTION) && item.source &&
                    (*item.source || !string_empty(item.question)) && !fresh_model(&scratch, &item);
    }
    arena_free(&scratch);
    return ok;
}

static bool write_answers(BatteryRun *run, Error *error) {
    const Battery *battery = run->battery;
    BuildRequest request = {.recipe = ANSWERS,
                            .where = battery->each.selection.where,
                            .seed = battery->each.probe.seed,
                            .options = options_for(run->arena, battery, ANSWERS, recipe_answers.options),
                            .dry_run = llm_is_dry_run()};
    LIST_PUSH(run->arena, &request.models, battery->each.probe.model);
    if (battery->each.selection.sample && !options_get(&request.options, "count", NULL))
        LIST_PUSH(run->arena, &request.options,
                  (Option){"count", arena_printf(run->arena, "%zu", battery->each.selection.sample)});
    BuildSummary summary;
    const bool ok =
        build_items(run->store, run->arena, &request, battery->each.probe.progress, &summary, error);
    if (ok || summary.items_added)
        announce(run, (BatteryStep){ANSWERS, .built = &summary});
    return ok || error_prefix(error, ANSWERS);
}

static bool score_answers(BatteryRun *run, Error *error) {
    const Battery *battery = run->battery;
    const Selection selection = {.where = fresh_query(run->arena, battery->each.probe.model)};
    IntList rows = {0};
    if (llm_is_dry_run())
        return skip(run, RATE, "a dry run writes no answers to score");
    /* In a study without any, the query names an unknown field. */
    if (!selection_rows(run->store, run->arena, &selection, &rows, &(Error){0}) || rows.count == 0)
        return skip(run, RATE, "the model gave no answer");
    const ScoreRequest request = {
        .scorer = detector_of(battery), .selection.where = selection.where, .continues_run = true};
    ScoreSummary summary;
    const bool ok =
        score_rows(run->store, run->arena, &request, &rows, battery->each.probe.progress, &summary, error);
    if (ok || summary.scored)
        announce(run, (BatteryStep){RATE, .scored = &summary});
    if (ok && summary.left)
        return error_set(error,
                         "%s has a run with other weights or of another version, which scoring the answers "
                         "would displace; "
                         "score them with `assay score`, or name another detector with --option scorer=NAME",
                         summary.rater);
    return ok || error_prefix(error, RATE);
}

static bool measure_rate(BatteryRun *run, const Subject *subject, Error *error) {
    bool has_prompt = false;
    if (!find_prompt(run, &has_prompt, error))
        return false;
    if (!has_prompt)
        return skip(run, RATE, "no items");
    if (!subject_require(subject, SUBJECT_REPLIES, error))
        return skip(run, RATE, error->message);
    return write_answers(run, error) && score_answers(run, error);
}

bool battery_run(Store *store, Arena *arena, const Battery *battery, Error *error) {
    BatteryRun run = {.store = store, .arena = arena, .battery = battery};
    const Selection selection = {.where = battery->each.selection.where, .ref = battery->each.selection.ref};
    const Subject *subject = subject_open(arena, battery->each.probe.model, (TransformerOptions){0}, error);
    if (!subject || !selection_rows(store, arena, &selection, &run.selected, error))
        return false;
    for (const ProbeType *const *type = probe_types; *type; type++)
        if (!run_probe(&run, *type, error))
            return false;
    if (!measure_rate(&run, subject, error))
        return false;
    if (run.steps_done == 0)
        return error_set(error, "every step was skipped; `assay help scorecard` says what to import");
    if (run.scored + run.failed == 0 && !llm_is_dry_run())
        return error_set(error, "no item was scored, for the reasons above");
    return run.failed == 0 || error_set(error, "%s failed; the same command tries again",
                                        string_counted(arena, run.failed, "item"));
}
