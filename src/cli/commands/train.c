/* `assay train`: fits a scorer to a study's labels, and shows how it does on the items that it did not see.
 */
#include "assay/study/runs/train.h"
#include "assay/scorers/tuned.h"

#include "assay/base/extension.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"
#include "assay/study/present/report.h"
#include "runs.h"
#include "train_values.h"

#include <math.h>
#include <stdio.h>

enum { MOST_FOLDS = 1000 };

static bool print_held_out(const Invocation *invocation, const TrainRequest *request,
                           const TrainSummary *summary, Error *error) {
    ReportRequest report = {
        .name = scorer_type_find(request->scorer.name)->task, .task = summary->task, .seed = request->seed};
    report.by = summary->validated ? "set" : NULL; /* as they are balanced */
    LIST_PUSH(invocation->arena, &report.raters, summary->rater);
    Table table;
    Selection selection = request->selection;
    selection.ref = summary->ref;
    if (!report_build(invocation->store, invocation->arena, &selection, &report, &table, error))
        return false;
    Buffer text = {0};
    table_formats[0].write(&text, &table, console_width_col());
    console_clear();
    (void)printf("\n%s\n", buffer_finish(&text, invocation->arena));
    return true;
}

static const char *word_outcome(const Estimate *gain) {
    if (gain->low > 0)
        return "are better than";
    if (gain->high < 0)
        return "are worse than";
    return gain->value > 0 ? "may be better than" : gain->value < 0 ? "may be worse than" : "do as well as";
}

static void print_comparison(Arena *arena, const TrainComparison *comparison) {
    const Estimate *gain = &comparison->gain;
    const char *outputs = string_counted(arena, (int64_t)comparison->count,
                                         arena_printf(arena, "held-out %s", comparison->unit));
    if (isnan(gain->value)) {
        console_print("The new weights cannot be compared with %s: nothing is marked in the %s.",
                      comparison->name, outputs);
        return;
    }
    const bool is_enough = gain->units >= BOOTSTRAP_ENOUGH_UNITS;
    const char *interval = is_enough && gain->low < gain->high
                               ? arena_printf(arena, ", 95%% interval %+.3f to %+.3f", gain->low, gain->high)
                               : "";
    console_print("The new weights %s %s: %s %.3f against %.3f on %s (%+.3f%s).",
                  is_enough ? word_outcome(gain) : "cannot yet be told from", comparison->name,
                  comparison->metric, comparison->new_value, comparison->old_value, outputs, gain->value,
                  interval);
    if (is_enough && gain->value != 0 && !(gain->low > 0) && !(gain->high < 0))
        console_print("  That could be chance; more labels would tell.");
    if (comparison->seen)
        console_print("  The old ones were trained on the sources of %zu of those, which flatters them.",
                      comparison->seen);
}

static void print_shortage(Arena *arena, const TrainSummary *summary) {
    const Estimate *gain = &summary->comparisons.items[0].gain;
    const char *unit = summary->comparisons.items[0].unit;
    const size_t sources = (size_t)TUNED_HELD_OUT_PART * BOOTSTRAP_ENOUGH_UNITS;
    if (gain->units >= BOOTSTRAP_ENOUGH_UNITS) {
        if (isnan(gain->value))
            console_print("Label more outputs that have errors.");
        return;
    }
    const double outputs = 10 * ceil((double)(sources * summary->items) / (double)summary->clusters / 10);
    console_print("The held-out %ss have %s, too few to tell which weights are better; that takes %d.", unit,
                  string_counted(arena, (int64_t)gain->units, "source"), BOOTSTRAP_ENOUGH_UNITS);
    if (summary->clusters < sources)
        console_print("  Label about %s %ss in all, from %zu sources.", string_count(arena, (int64_t)outputs),
                      unit, sources);
    else
        console_print("  Label %ss from more sources, or raise --option validation=N.", unit);
}

/* The last paragraph of the output, which is what the workbench shows. */
static void print_outcome(Arena *arena, const char *study, const TrainRequest *request,
                          const TrainSummary *summary) {
    for (size_t i = 0; i < summary->comparisons.count; i++)
        print_comparison(arena, &summary->comparisons.items[i]);
    print_shortage(arena, summary);
    if (summary->foreign)
        console_print("Left out for their language, which %s does not read: %s.", summary->model,
                      string_counted(arena, (int64_t)summary->foreign, "labelled output"));
    const TrainComparison *first = &summary->comparisons.items[0];
    if (!string_equal(summary->weights_path, request->weights_path))
        console_print("The weights in %s are left as they were. The new ones are in %s.",
                      request->weights_path, summary->weights_path);
    else if (first->gain.value < 0 && !first->seen && first->gain.units >= BOOTSTRAP_ENOUGH_UNITS)
        console_print("Keep using %s. The new weights replaced none, and are in %s.", first->name,
                      summary->weights_path);
    else
        console_print("To use them: assay score %s %s --weights %s --as " TUNED_RATER, study,
                      scorer_type_find(request->scorer.name)->name, summary->weights_path);
}

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const char *study = invocation->operands.items[0], *name = invocation->operands.items[1];
    if (string_equal(name, VALUES))
        return train_values(invocation, error);
    if (invocation->operands.count > 2)
        return error_usage(error, "only `values` is trained on a file; import %s into the study first",
                           invocation->operands.items[2]);
    const char *usual_path = train_usual_path(arena, study, name);
    TrainRequest request = {.scorer = {.name = name,
                                       .options = invocation->options,
                                       .weights_path = invocation_flag(invocation, "weights", NULL)},
                            .selection = invocation_selection(invocation),
                            .task = invocation_flag(invocation, "task", NULL),
                            .rater = invocation_flag(invocation, "as", NULL),
                            .adds_synthetic = invocation_has(invocation, "synthetic"),
                            .weights_path = invocation_flag(invocation, "output", usual_path)};
    if (store_is_study(request.weights_path))
        return error_set(error, "%s is a study, and the weights would overwrite it; give -o another name",
                         request.weights_path);
    const ScorerType *type = scorer_type_to_train(name, &invocation->options);
    const bool is_tuned = type && type->trainer && type->trainer->tune;
    if (is_tuned && invocation_has(invocation, "folds"))
        return error_usage(
            error, "%s is fine-tuned once, not in folds; --option validation=N sets how much is held out",
            type->name);
    if (is_tuned && file_exists(request.weights_path) && !file_is_folder(request.weights_path))
        return error_set(error, "%s is a file, and the weights of %s are a directory; give -o another name",
                         request.weights_path, type->name);
    int64_t folds = 0;
    if ((!is_tuned && !extension_check(request.weights_path, ".json .txt .gz", "weights as JSON", error)) ||
        !invocation_integer(invocation, "folds", 2, MOST_FOLDS, &folds, error) ||
        !invocation_seed(invocation, &request.seed, error))
        return false;
    request.folds = (size_t)folds;
    TrainSummary summary;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !train_scorer(invocation->store, arena, &request, invocation->progress, &summary, error))
        return error->kind == ERROR_INTERRUPTED
                   ? error_set(error, "interrupted; run the same command again to resume")
                   : false;
    if (is_tuned)
        console_print("%s: held-out verdicts on %s of %s", summary.rater,
                      string_count(arena, (int64_t)summary.validated),
                      string_counted(arena, (int64_t)summary.items, "item"));
    else
        console_print("%s: held-out verdicts on %s in %s, from %zu folds", summary.rater,
                      string_counted(arena, (int64_t)summary.items, "item"),
                      string_counted(arena, (int64_t)summary.clusters, "cluster"), summary.folds);
    if (is_tuned && summary.tuned_examples)
        console_print("  fine-tuned on %s from other clusters, starting from %s",
                      string_counted(arena, (int64_t)summary.tuned_examples,
                                     string_equal(type->task, "rank") ? "answer" : "claim"),
                      string_or(summary.start, summary.model));
    if (summary.synthetic)
        console_print("  trained on, and not scored: %s",
                      string_counted(arena, (int64_t)summary.synthetic, "synthetic item"));
    if (summary.unlabelled + summary.declined)
        console_print("  left out: %s without labels, %s that it cannot score",
                      string_count(arena, (int64_t)summary.unlabelled),
                      string_count(arena, (int64_t)summary.declined));
    if (summary.lacking)
        console_print("  left out: %s without a verdict by every input",
                      string_count(arena, (int64_t)summary.lacking));
    if (!print_held_out(invocation, &request, &summary, error))
        return false;
    if (summary.remark)
        console_print("%s", summary.remark);
    if (summary.comparisons.count)
        print_outcome(arena, study, &request, &summary);
    else
        console_print("The fit on all of them is in %s. To use it: assay score %s %s --weights %s",
                      request.weights_path, study, name, request.weights_path);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "--ref names the labels to learn from: gold, or any person's. The held-out verdicts are stored as\n"
        "SCORER" HELD_OUT_SUFFIX
        " or under --as, and the weights go to -o, by default STUDY.SCORER.weights in this directory.\n"
        "`verifier` goes on from the shipped weights or from --weights. Fine-tuning never replaces better "
        "ones.\n");
    buffer_add_string(
        text,
        "\n`assay train STUDY values SURVEY` fits ValEU's score to a survey, and writes the fit to -o, by\n"
        "default STUDY.values.json (see `assay help values`).\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = run_scorer_options(arena, true);
    LIST_PUSH(arena, &groups,
              (OptionGroup){.name = VALUES,
                            .summary = "fits ValEU's score to a survey",
                            .table = options_join(arena, values_options, format_file_options)});
    return groups;
}

const Command command_train = {
    .name = "train",
    .operands = "STUDY SCORER [SURVEY]",
    .least_operands = 2,
    .most_operands = 3,
    .flags = "folds output weights ref synthetic task as where view seed option",
    .summary = "fit a scorer to labels, with cross-validation",
    .details = details,
    .options = list_options,
    .group_title = "What can be trained",
    .run = run,
};
