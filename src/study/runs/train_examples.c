/* Finds the labelled items, and has the scorer make an example of each. */
#include "train_examples.h"

#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/core/item_json.h"
#include "assay/core/synthetic.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/tuned.h"
#include "assay/study/corpus/evidence.h"
#include "assay/study/runs/score.h"
#include "assay/tasks/tasks.h"
#include "score_inputs.h"

static bool prepare(const Training *training, void *state, Arena *scratch, const Item *blind,
                    const Verdict *reference, const void **example, Error *error) {
    const Verdict labels = verdict_without_citations(scratch, reference);
    return training->scorer.type->trainer->prepare(state, training->arena, scratch, blind, &labels, example,
                                                   error);
}

/* The verdicts are the reference's alone. As in reports, one that verifies another's is as good as any. */
static const Verdict *find_label(const VerdictList *verdicts, VerdictRequest wanted) {
    const Verdict *label = verdicts_find(verdicts, wanted.task, wanted.rater);
    for (size_t i = 0; !label && i < verdicts->count; i++)
        if (verdict_counts(&verdicts->items[i]) && !verdicts->items[i].part)
            label = &verdicts->items[i];
    return label;
}

/* A scorer that fine-tunes gets the item itself, and the reference, which must be in the training's arena. */
static const TunedItem *keep_item(const Training *training, Arena *scratch, const Item *item,
                                  const Verdict *reference) {
    if (!training->scorer.type->searches && (!item->source || source_is_empty(scratch, item)))
        return NULL;
    TunedItem *kept = ARENA_NEW(training->arena, TunedItem, 1);
    *kept = (TunedItem){.item = scorer_blind(training->arena, item),
                        .uid = item->uid,
                        .reference = *reference,
                        .set = arena_string(training->arena, item->set),
                        .keys = item_cluster_keys(item)};
    return kept;
}

static bool add_example(Training *training, void *state, Arena *scratch, int64_t row, const char *rater,
                        Error *error) {
    const ScorerType *type = training->scorer.type;
    const VerdictRequest wanted = {.task = training->summary->task, .rater = rater};
    VerdictList verdicts;
    Item item;
    if (!store_get_verdicts(training->store, type->trainer->tune ? training->arena : scratch, row, wanted,
                            &verdicts, error))
        return false;
    const Verdict *reference = find_label(&verdicts, wanted);
    if (!reference)
        return true;
    if (!store_get_item(training->store, scratch, row, ITEM_WHOLE, &item, error))
        return false;
    if (!string_equal(reference->type, training->scorer.task))
        return error_set(error, "%s learns from a task of the type %s, which %s is not", type->name,
                         training->scorer.task, wanted.task);
    if (!item_validate(&item, error) || !task_validate(reference, &item, error))
        return error_prefix(error, "the item %s", item.id);
    Item blind = scorer_blind(scratch, &item);
    const char *lack = NULL;
    if (!score_read_inputs(training->store, scratch, &training->scorer, row, &blind, &lack, error))
        return false;
    const void *example = NULL;
    const bool is_fit = !lack && type->kinds >> item.kind & 1U && !verdict_unplaced_count(reference);
    if (is_fit && type->trainer->tune)
        example = keep_item(training, scratch, &item, reference);
    else if (is_fit && !prepare(training, state, scratch, &blind, reference, &example, error))
        return error_prefix(error, "the item %s", item.id);
    training->summary->lacking += lack != NULL;
    training->summary->declined += !example && !lack;
    if (!example)
        return true;
    LIST_PUSH(training->arena, &training->rows, row);
    LIST_PUSH(training->arena, &training->examples, example);
    LIST_PUSH(training->arena, &training->keys, item_cluster_keys(&item));
    training->run = uid_add(uid_add(training->run, &item.uid, sizeof(Uid)), &reference->uid, sizeof(Uid));
    return true;
}

/* Without --ref and without gold, the labels are those of the one person who has given any. */
static bool choose_reference(Training *training, Error *error) {
    RaterList raters;
    StringList people = {0};
    const char *task = training->summary->task;
    if (!store_list_raters(training->store, training->arena, &raters, error))
        return false;
    const StringList all = raters_names(training->arena, &raters, task);
    if (training->request->selection.ref || strings_contain(&all, RATER_GOLD))
        return true;
    for (size_t i = 0; i < raters.count; i++)
        if (string_equal(raters.items[i].task, task) &&
            (rater_is_personal(&raters.items[i]) || string_equal(raters.items[i].name, RATER_ADJUDICATED)))
            LIST_PUSH(training->arena, &people, raters.items[i].name);
    if (people.count == 0)
        return error_set(
            error,
            "there are no labels to learn from; mark some with `assay open %s --task %s`, or name "
            "a rater with --ref",
            store_path(training->store), task);
    training->ref = people.items[0];
    return people.count == 1 ||
           error_set(error, "there is no gold; name the labels to learn from with --ref (%s)",
                     strings_join(training->arena, &people, ", "));
}

/* What an input learnt from these items would reach every fold's held-out verdicts. */
static bool check_unseen(const Training *training, const ScorerInput *input, const IntList *rows,
                         Error *error) {
    if (json_get(input->run, "held_out"))
        return error_set(error,
                         "the input %s holds held-out verdicts, whose fits saw the labels of the other "
                         "folds; name a scorer that was trained on other items",
                         input->name);
    const Map fitted = fitted_read(training->arena, json_get_string(input->run, FITTED_ON));
    int64_t seen = 0;
    for (size_t i = 0; fitted.count && i < rows->count; i++) {
        ClusterKeys keys;
        if (!store_get_cluster_keys(training->store, rows->items[i], &keys, error))
            return false;
        seen += fitted_holds(&fitted, keys);
    }
    return seen == 0 ||
           error_set(error,
                     "the input %s was fitted on the sources of %s among these, so no result would be held "
                     "out; train it on other items, or leave these out with --where",
                     input->name, string_counted(training->arena, seen, "item"));
}

/* An input that the user named is refused instead. The default one knows most of RAGTruth. */
static bool leave_out_seen(const Training *training, IntList *rows, Error *error) {
    const Scorer *scorer = &training->scorer;
    if (!scorer->inputs.count || options_get(&scorer->spec.options, OPTION_INPUTS, NULL))
        return true;
    const Map fitted = fitted_read(training->arena, inputs_fitted_on(training->arena, scorer, NULL));
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        ClusterKeys keys;
        if (!store_get_cluster_keys(training->store, rows->items[i], &keys, error))
            return false;
        if (!fitted_holds(&fitted, keys))
            rows->items[kept++] = rows->items[i];
    }
    if (kept < rows->count)
        progress_warn(training->progress,
                      "leaving out %s whose sources %s was fitted on; --option inputs=nli keeps them",
                      string_counted(training->arena, (int64_t)(rows->count - kept), "item"),
                      scorer->type->default_inputs);
    rows->count = kept;
    return true;
}

/* Moves the rows that the rater has labelled from `rows` to `labelled`. */
static bool take_labelled(const Training *training, const char *rater, IntList *rows, IntList *labelled,
                          Error *error) {
    const VerdictRequest wanted = {.task = training->summary->task, .rater = rater};
    Arena scratch = {0};
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        VerdictList verdicts;
        ok = store_get_verdicts(training->store, &scratch, rows->items[i], wanted, &verdicts, error);
        if (ok && find_label(&verdicts, wanted))
            LIST_PUSH(training->arena, labelled, rows->items[i]);
        else
            rows->items[kept++] = rows->items[i];
        arena_clear(&scratch);
    }
    rows->count = kept;
    arena_free(&scratch);
    return ok;
}

/* Runs the inputs on the labelled rows alone, since they may be slow. */
static bool ready_inputs(const Training *training, const IntList *labelled, Error *error) {
    const Scorer *scorer = &training->scorer;
    for (size_t i = 0; i < scorer->inputs.count; i++)
        if (!check_unseen(training, &scorer->inputs.items[i], labelled, error))
            return false;
    return score_inputs(training->store, scorer, &(ScoreRequest){0}, labelled, training->progress, error);
}

/* The reference's rows, of which there are *real_count, and then any synthetic ones. */
static bool choose_rows(const Training *training, IntList *labelled, size_t *real_count, Error *error) {
    IntList rows;
    if (!selection_rows(training->store, training->arena, &training->request->selection, &rows, error) ||
        !leave_out_seen(training, &rows, error) ||
        !take_labelled(training, training->ref, &rows, labelled, error))
        return false;
    *real_count = labelled->count;
    if (training->request->adds_synthetic) {
        if (!take_labelled(training, RATER_SYNTHETIC, &rows, labelled, error))
            return false;
        if (labelled->count == *real_count)
            return error_set(error,
                             "no synthetic item is selected besides; make some with `assay build %s corrupt`",
                             store_path(training->store));
    }
    training->summary->unlabelled = rows.count;
    return true;
}

bool training_gather(Training *training, const ScorerSpec *spec, Error *error) {
    IntList rows = {0};
    size_t real_count = 0;
    if (!choose_reference(training, error))
        return false;
    training->summary->ref = training->ref;
    if (!store_check_rater(training->store, training->ref, error))
        return error_prefix(error, "the labels to learn from (--ref)");
    if (!training->scorer.type->trainer->choose_model &&
        (!score_configure(training->store, training->arena, spec, training->ref, &training->scorer, error) ||
         !evidence_attach(training->store, training->arena, &training->scorer, error)))
        return false;
    if (!choose_rows(training, &rows, &real_count, error) || !ready_inputs(training, &rows, error))
        return false;
    training->run = training->scorer.run;
    const ScorerType *type = training->scorer.type;
    void *state = type->trainer->tune ? NULL : type->load(training->arena, &training->scorer, error);
    Arena scratch = {0};
    bool ok = state || type->trainer->tune;
    for (size_t i = 0; ok && i < rows.count; i++) {
        ok = progress_advance(training->progress, "Reading the examples", (int64_t)i, (int64_t)rows.count,
                              error) &&
             add_example(training, state, &scratch, rows.items[i],
                         i < real_count ? training->ref : RATER_SYNTHETIC, error);
        if (i < real_count)
            training->summary->items = training->rows.count;
        arena_clear(&scratch);
    }
    training->summary->synthetic = training->rows.count - training->summary->items;
    arena_free(&scratch);
    return ok;
}
