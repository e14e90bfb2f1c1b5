/* The `probe` command. */
#include "assay/study/probe.h"

#include "assay/base/strings.h"
#include "runs.h"

static void details(Buffer *text) {
    buffer_add_string(text, "Probes and their options (more in `assay help probes`):\n");
    for (const ProbeType *const *type = probe_types; *type; type++)
        run_describe(text, (*type)->name, (*type)->summary, (*type)->options_help);
    buffer_add_string(text, "\nOptions of every probe:\n"
                            "  precision=float|int8  an embedded model's; int8 is quicker, and less exact\n");
}

static bool run_probe(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const char *name = invocation->operands.items[1];
    const StringList models = invocation_values(invocation, "model");
    const Selection selection = invocation_selection(invocation);
    ProbeRequest request = {.probe = {.options = invocation->options, .progress = invocation->progress},
                            .rater = invocation_flag(invocation, "as", NULL),
                            .ref = selection.ref};
    int64_t jobs = 0, sample = 0;
    if (models.count == 0)
        return error_usage(error, "probe needs --model: a Hugging Face name, a folder or @ENDPOINT");
    if (models.count > 1 && request.rater)
        return error_usage(error, "--as names one model's verdicts; give one --model with it");
    if (!invocation_integer(invocation, "jobs", 1, MOST_JOBS, &jobs, error) ||
        !invocation_integer(invocation, "sample", 1, INT32_MAX, &sample, error) ||
        !invocation_seed(invocation, &request.probe.seed, error))
        return false;
    request.jobs = (size_t)jobs;
    request.sample = (size_t)sample;
    const Probe asked = request.probe;
    request.probe.model = models.items[0];
    IntList selected = {0}, rows = {0};
    if (!probe_configure(arena, name, &request.probe, error) ||
        !invocation_open(invocation, STORE_WRITE, error) ||
        !selection_rows(invocation->store, arena, &selection, &selected, error) ||
        !probe_filter_rows(invocation->store, arena, &request.probe, &selected, &rows, error))
        return false;
    if (rows.count == 0)
        return error_set(error, "no %sitem is for the probe %s; `assay help probes` says what to import",
                         string_empty(selection.where) ? "" : "selected ", name);
    interrupt_catch();
    for (size_t i = 0; i < models.count; i++) {
        ScoreSummary summary;
        request.probe = asked;
        request.probe.model = models.items[i];
        if (!probe_configure(arena, name, &request.probe, error))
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
    .flags = "model as where sample seed ref jobs dry-run option",
    .summary = "put a bias probe's items to a model",
    .details = details,
    .run = run_probe,
};
