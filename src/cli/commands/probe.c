/* The `probe` command. */
#include "assay/study/runs/probe.h"

#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/study/runs/battery.h"
#include "runs.h"

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    for (const ProbeType *const *type = probe_types; *type; type++)
        LIST_PUSH(
            arena, &groups,
            (OptionGroup){.name = (*type)->name, .summary = (*type)->summary, .table = (*type)->options});
    LIST_PUSH(arena, &groups,
              (OptionGroup){.name = BATTERY,
                            .summary = "every probe that has items, and fresh answers",
                            .table = battery_options});
    LIST_PUSH(arena, &groups, (OptionGroup){.summary = "every probe", .table = probe_common_options});
    return groups;
}

static void announce_step(void *context, const BatteryStep *step) {
    const Invocation *invocation = context;
    Arena *arena = invocation->arena;
    const char *opening = arena_printf(arena, "  %-10s ", step->name);
    const ScoreSummary *scored = step->scored;
    if (step->skipped)
        console_print("%sskipped: %s", opening, step->skipped);
    else if (scored && invocation_has(invocation, "dry-run"))
        console_print(
            "%s%s to do", opening,
            string_counted(arena, scored->scored + scored->declined + scored->failed + scored->left, "item"));
    else if (scored)
        run_print_summary(arena, opening, scored);
    else if (step->built->remarks.count == 0)
        console_print("%swritten before", opening);
    for (size_t i = 0; step->built && i < step->built->remarks.count; i++)
        console_print("%s%s", opening, step->built->remarks.items[i]);
}

static bool run_battery(Invocation *invocation, const ProbeRequest *request, const StringList *models,
                        Error *error) {
    Battery battery = {*request, announce_step, invocation};
    if (invocation_has(invocation, "shard") || invocation_has(invocation, "output"))
        return error_usage(error, "\"" BATTERY
                                  "\" adds items to the study, which a shard cannot do; name one probe");
    if (!battery_check(invocation->arena, &battery, error) ||
        !invocation_open(invocation, STORE_WRITE, error))
        return false;
    interrupt_catch();
    for (size_t i = 0; i < models->count; i++) {
        battery.each.probe.model = models->items[i];
        console_print("%s", models->items[i]);
        if (battery_run(invocation->store, invocation->arena, &battery, error))
            continue;
        if (error->kind == ERROR_INTERRUPTED)
            error_format(error, ERROR_INTERRUPTED, "interrupted; run the same command again to resume");
        return false;
    }
    if (invocation_has(invocation, "dry-run"))
        console_print("Nothing was sent or written.");
    else
        console_print("See the results with `assay report %s scorecard`.", invocation->operands.items[0]);
    return true;
}

static bool run_probe(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const char *name = invocation->operands.items[1];
    const StringList models = invocation_values(invocation, "model");
    const Selection selection = invocation_selection(invocation);
    ProbeRequest request = {.probe = {.options = invocation->options, .progress = invocation->progress},
                            .rater = invocation_flag(invocation, "as", NULL)};
    int64_t jobs = 0;
    if (models.count == 0)
        return error_usage(error, "probe needs --model: a Hugging Face name, a directory or @ENDPOINT");
    if (models.count > 1 && request.rater)
        return error_usage(error, "--as names one model's verdicts; give one --model with it");
    if (!invocation_integer(invocation, "jobs", 1, MOST_JOBS, &jobs, error) ||
        !run_read_selection(invocation, &request.selection, error))
        return false;
    request.jobs = (size_t)jobs;
    request.probe.seed = request.selection.seed;
    const Probe asked = request.probe;
    request.probe.model = models.items[0];
    if (string_equal(name, BATTERY))
        return run_battery(invocation, &request, &models, error);
    IntList selected = {0}, rows = {0};
    Shard *shard = NULL;
    if (!probe_configure(arena, name, &request.probe, error) || !run_open_study(invocation, &shard, error) ||
        !selection_rows(invocation->store, arena, &selection, &selected, error) ||
        !probe_choose_rows(invocation->store, arena, &request, &selected, &rows, error))
        return false;
    if (rows.count == 0)
        return error_set(error, "no %sitem is for the probe %s; `assay help probes` says what to import",
                         string_empty(selection.where) ? "" : "selected ", name);
    if (!run_open_shard(invocation, shard, &rows, error))
        return false;
    request.shard = shard;
    interrupt_catch();
    for (size_t i = 0; i < models.count; i++) {
        ScoreSummary summary;
        request.probe = asked;
        request.probe.model = models.items[i];
        /* Another kind of model may be asked other items. A shard's are in its pack. */
        const bool draws_again = i > 0 && request.selection.sample && !shard;
        rows = draws_again ? (IntList){0} : rows;
        if (!probe_configure(arena, name, &request.probe, error) ||
            (draws_again && !probe_choose_rows(invocation->store, arena, &request, &selected, &rows, error)))
            return false;
        const bool ok = probe_rows(invocation->store, arena, &request, &rows, &summary, error);
        if (!run_announce(invocation, &summary, ok, error))
            return false;
    }
    return true;
}

const Command command_probe = {
    .name = "probe",
    .operands = "STUDY PROBE",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "model as where view sample seed ref jobs shard output dry-run option",
    .summary = "put a probe, or all of them, to a model",
    .options = list_options,
    .group_title = "Probes",
    .run = run_probe,
};
