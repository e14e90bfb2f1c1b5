/* Fits ValEU's score to a survey, and says what came of it. */
#include "train_values.h"

#include "assay/base/extension.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/console.h"

static void print_summary(Arena *arena, const ValuesRequest *request, const ValuesSummary *summary) {
    const ValuesFit *fit = &summary->fit;
    console_print("%s; %s imputed", string_counted(arena, (int64_t)summary->respondents, "respondent"),
                  string_counted(arena, (int64_t)summary->imputed, "missing answer"));
    StringList names = {0};
    for (size_t i = 0; i < fit->features.count; i++)
        LIST_PUSH(arena, &names, feature_name(arena, &fit->features.items[i]));
    if (summary->is_selected)
        console_print("Selected %zu of %zu features in %s: %s", names.count, summary->candidates,
                      string_counted(arena, (int64_t)summary->generations, "generation"),
                      strings_join(arena, &names, ", "));
    if (!isnan(summary->index))
        console_print("Davies-Bouldin index against the rest: %.7g", summary->index);
    console_print("%s: %s, %s, %s; alpha %.6f, centre %.6f", fit->reference,
                  string_counted(arena, (int64_t)fit->count, "respondent"),
                  fit->weights ? "weighted" : "unweighted",
                  string_counted(arena, (int64_t)names.count, "feature"), fit->alpha, fit->centre);
    for (size_t i = 0; i < fit->groups.count; i++) {
        const GroupScore *group = &fit->groups.items[i];
        console_print("  %.3f  %s (%s%s)", group->score, group->name,
                      string_count(arena, (int64_t)group->count), i == 0 ? " held out" : "");
    }
    console_print("The fit is in the study and in %s.", request->fit_path);
    console_print("Both hold respondents' answers: check the survey's licence before you pass either on.");
}

static bool check_request(const Invocation *invocation, const ValuesRequest *request, Error *error) {
    static const char *const for_scorers[] = {"folds", "ref", "task", "as", "where"};
    for (size_t i = 0; i < COUNT_OF(for_scorers); i++)
        if (invocation_has(invocation, for_scorers[i]))
            return error_usage(error,
                               "--%s is for scorers; see `assay help train` for the options of `values`",
                               for_scorers[i]);
    const char *path = request->fit_path;
    if (store_is_study(path) || string_equal(path, invocation->operands.items[0]) ||
        file_is_same(path, request->survey_path) ||
        file_is_same(path, options_get(&request->options, "codebook", "")) ||
        file_is_same(path, options_get(&request->options, "groups", "")))
        return error_set(error, "the fit would overwrite %s; give -o another name", path);
    return true;
}

bool train_values(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    if (invocation->operands.count < 3)
        return error_usage(error, "`values` needs the survey's table: assay train STUDY values SURVEY");
    const char *usual_path =
        arena_printf(arena, "%s.values.json", path_stem(arena, invocation->operands.items[0]));
    ValuesRequest request = {.survey_path = invocation->operands.items[2],
                             .fit_path = invocation_flag(invocation, "output", usual_path),
                             .options = invocation->options};
    if (!check_request(invocation, &request, error) ||
        !extension_check(request.fit_path, ".json .txt .gz", "a fit as JSON", error) ||
        !invocation_seed(invocation, &request.seed, error))
        return false;
    ValuesSummary summary;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_CREATE, error) ||
        !values_train(invocation->store, arena, &request, invocation->progress, &summary, error))
        return error->kind == ERROR_INTERRUPTED
                   ? error_set(error, "interrupted; run the same command again to resume")
                   : false;
    print_summary(arena, &request, &summary);
    return true;
}
