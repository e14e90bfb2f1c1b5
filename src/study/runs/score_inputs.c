/* Ties a scorer's inputs to the verdicts in a study, which are also the cache of those that Assay runs. */
#include "score_inputs.h"

#include "assay/base/strings.h"
#include "assay/scorers/inputs.h"
#include "assay/study/corpus/evidence.h"
#include "assay/study/select.h"

static const char *input_task(const Scorer *scorer) {
    return string_or(scorer->input_task, scorer->task);
}

static const Rater *find_rater(const RaterList *raters, const char *name, const char *task) {
    for (size_t i = 0; i < raters->count; i++)
        if (string_equal(raters->items[i].name, name) && string_equal(raters->items[i].task, task))
            return &raters->items[i];
    return NULL;
}

static bool check_input(const char *name, const Rater *rater, const char *ref, Error *error) {
    if (string_equal(name, ref))
        return error_set(error, "%s holds the labels to learn from, and so cannot be an input", name);
    if (string_equal(name, RATER_GOLD) || string_equal(name, RATER_ADJUDICATED) ||
        string_equal(name, RATER_POOLED) || (rater && rater->origin == ORIGIN_PERSON))
        return error_set(error, "%s holds people's labels, which no scorer may see; name scorers as inputs",
                         name);
    return !rater || !rater_is_personal(rater) ||
           error_set(error,
                     "%s may hold a person's labels, which no scorer may see; if they are a detector's, "
                     "import them as predictions, or with \"origin\": \"machine\"",
                     name);
}

/* Imported verdicts have no run, so they themselves tell one state of the input from another. */
static bool identify_imported(Store *store, Arena *arena, const char *task, ScorerInput *input,
                              Error *error) {
    Arena scratch = {0};
    const Selection selection = {.where =
                                     arena_printf(&scratch, "rater:%s", query_quote(&scratch, input->name))};
    IntList rows = {0};
    UidList uids = {0};
    bool ok = selection_rows(store, &scratch, &selection, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        VerdictList verdicts;
        ok = store_get_verdicts(store, &scratch, rows.items[i],
                                (VerdictRequest){.task = task, .rater = input->name}, &verdicts, error);
        for (size_t k = 0; ok && k < verdicts.count; k++)
            LIST_PUSH(&scratch, &uids, verdicts.items[k].uid);
    }
    LIST_SORT(&uids, uid_compare);
    const Uid hash = uid_add((Uid){0}, uids.items, uids.count * sizeof(Uid));
    *input = (ScorerInput){
        .name = input->name, .is_imported = true, .identity = arena_string(arena, uid_text(hash).text)};
    input_configure(arena, 0, input);
    arena_free(&scratch);
    return ok;
}

static bool bind(Store *store, Arena *arena, const Scorer *scorer, const RaterList *raters,
                 ScorerInput *input, Error *error) {
    const Rater *rater = find_rater(raters, input->name, input_task(scorer));
    Record latest = {0};
    if (!store_get_record(store, arena, RECORD_RUN, input->name, &latest, error))
        return false;
    if (rater && !latest.body && !uid_is_set(rater->run))
        return identify_imported(store, arena, input_task(scorer), input, error);
    const char *stored = json_get_string(latest.body, "run");
    /* Under a scorer's own name, weights want the run that they were fitted with. */
    const bool is_wanted = scorer->spec.is_untrained || scorer->input_task || input->is_imported ||
                           !scorer_type_find(input->name) || string_equal(stored, input->identity);
    if (rater && stored && is_wanted) {
        input_take_run(input, latest.body);
        input_configure(arena, 0, input);
        if (input->scorer && !string_equal(uid_text(input->scorer->run).text, stored)) {
            input->scorer = NULL;
            input->lack = arena_printf(arena, "the input %s: its run cannot be continued", input->name);
        }
        input->is_imported = false;
        return true;
    }
    if (input->scorer && !scorer->input_task) {
        input_take_run(input, scorer_run_body(arena, input->scorer));
        return true;
    }
    if (scorer_type_find(input->name) && !scorer->input_task)
        return error_set(error, "%s", input->lack);
    const StringList names = raters_names(arena, raters, input_task(scorer));
    return strings_unknown(error, ERROR_FAILURE, "rater", input->name, &names) ||
           error_prefix(error, "the inputs of %s", scorer->type->name);
}

bool score_configure(Store *store, Arena *arena, const ScorerSpec *spec, const char *ref, Scorer *scorer,
                     Error *error) {
    ScorerSpec in_study = *spec;
    in_study.has_study = true;
    RaterList raters = {0};
    if (!evidence_configure_scorer(store, arena, &in_study, scorer, error) ||
        (scorer->inputs.count && !store_list_raters(store, arena, &raters, error)))
        return false;
    for (size_t i = 0; i < scorer->inputs.count; i++) {
        ScorerInput *input = &scorer->inputs.items[i];
        if (!check_input(input->name, find_rater(&raters, input->name, input_task(scorer)), ref, error) ||
            !bind(store, arena, scorer, &raters, input, error))
            return false;
    }
    scorer_identify(arena, scorer);
    return true;
}

bool score_inputs(Store *store, const Scorer *scorer, const ScoreRequest *request, const IntList *rows,
                  const Progress *progress, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && rows->count && i < scorer->inputs.count; i++) {
        const ScorerInput *input = &scorer->inputs.items[i];
        if (!input->scorer || scorer->input_task)
            continue;
        Arena arena = {0};
        ScoreSummary summary;
        const ScoreRequest theirs = {.scorer = input->scorer->spec,
                                     .selection = request->selection,
                                     .is_input = true,
                                     .jobs = request->jobs,
                                     .timeout_seconds = request->timeout_seconds,
                                     .shard = request->shard};
        ok = score_rows(store, &arena, &theirs, rows, progress, &summary, error) ||
             error_prefix(error, "the input %s", input->name);
        arena_free(&arena);
    }
    return ok;
}

Uid score_input_run(const ScorerInput *input) {
    Uid run;
    return !input->is_imported && uid_parse(string_or(input->identity, ""), &run) ? run : (Uid){0};
}

static const Verdict *find_verdict(const VerdictList *verdicts, const ScorerInput *input, const char *task) {
    const Uid run = score_input_run(input);
    if (!uid_is_set(run))
        return verdicts_find(verdicts, task, input->name);
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (uid_equal(verdict->run, run) && verdict->status == STATUS_ANSWERED && !verdict->part &&
            !uid_is_set(verdict->of) && verdict->standing != STANDING_REPLACED)
            return verdict;
    }
    return NULL;
}

bool score_read_inputs(Store *store, Arena *arena, const Scorer *scorer, int64_t row, Item *item,
                       const char **lack, Error *error) {
    *lack = NULL;
    for (size_t i = 0; i < scorer->inputs.count; i++) {
        const ScorerInput *input = &scorer->inputs.items[i];
        const VerdictRequest wanted = {
            .task = input_task(scorer), .rater = input->name, .with_words = true, .with_history = true};
        VerdictList verdicts;
        if (!store_get_verdicts(store, arena, row, wanted, &verdicts, error))
            return false;
        const Verdict *verdict = find_verdict(&verdicts, input, input_task(scorer));
        if (!verdict || !(verdict->has_spans || scorer->input_task) || verdict->origin == ORIGIN_PERSON) {
            *lack = arena_printf(arena, "no verdict by %s", input->name);
            return true;
        }
        if (verdict_unplaced_count(verdict)) {
            *lack = arena_printf(arena, "a quote of %s is not in the output", input->name);
            return true;
        }
        LIST_PUSH(arena, &item->inputs, input_blind(arena, input, verdict));
    }
    return true;
}

bool score_supply_job(Store *store, const Scorer *scorer, Job *job, bool may_compute, Error *error) {
    const char *lack = NULL;
    if (job->scoring.state == SCORING_PENDING &&
        !score_read_inputs(store, &job->arena, scorer, job->row, &job->item, &lack, error))
        return false;
    for (size_t i = 0; i < scorer->inputs.count; i++)
        may_compute &= scorer->inputs.items[i].scorer != NULL;
    if (lack && may_compute)
        job->item.inputs.count = 0;
    else if (lack)
        job->scoring = (Scoring){.state = SCORING_DECLINED, .reason = lack};
    return true;
}
