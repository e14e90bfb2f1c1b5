/* Adds to a plan the items whose labels would teach a scorer most: those that it is least sure of, from as
 * many sources as there are. */
#include "assay/base/sort.h"
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "plan_steps.h"

/* A sum over all words would choose the longest outputs, and a mean the shortest. */
enum { DOUBTED_WORDS = 10 };

typedef struct {
    PlanEntry entry;
    double doubt;
    size_t cluster;
    size_t turn; /* how many of its cluster are labelled, planned or ahead of it */
    bool is_taken;
    uint64_t lot;
} Prospect;

typedef struct {
    Store *store;
    Arena *arena, scratch;
    const char *scorer;
    StringList labellers;
    const Plan *plan;
    const Map *planned;
    LIST(Prospect) prospects;
    LIST(ClusterKeys) keys;
    size_t unscored;
} Prospecting;

static double doubt_in(double probability) {
    const double bounded = CLAMP(probability, 0, 1);
    return bounded * (1 - bounded);
}

/* NAN for a verdict without probabilities. */
static double doubt_of(Arena *arena, const Verdict *verdict) {
    LIST(double) doubts = {0};
    for (size_t i = 0; i < verdict->words.count; i++)
        if (verdict->words.items[i].support.is_set)
            LIST_PUSH(arena, &doubts, doubt_in(verdict->words.items[i].support.value));
    if (!doubts.count)
        return verdict->score.is_set ? doubt_in(verdict->score.value) : NAN;
    LIST_SORT(&doubts, number_compare);
    double sum = 0;
    for (size_t i = doubts.count - MIN(doubts.count, (size_t)DOUBTED_WORDS); i < doubts.count; i++)
        sum += doubts.items[i];
    return sum / DOUBTED_WORDS;
}

/* Everyone whose answers a scorer could learn from: people, imported labellers, gold and --ref. */
static bool find_labellers(Prospecting *work, const char *ref, Error *error) {
    RaterList raters;
    if (!store_list_raters(work->store, work->arena, &raters, error))
        return false;
    for (const Rater *rater = raters.items; rater < raters.items + raters.count; rater++)
        if (string_equal(rater->task, work->plan->task) && !string_equal(rater->name, work->scorer) &&
            (rater_is_personal(rater) || string_equal(rater->name, RATER_GOLD) ||
             string_equal(rater->name, RATER_ADJUDICATED) || string_equal(rater->name, ref)))
            LIST_PUSH(work->arena, &work->labellers, rater->name);
    return true;
}

static bool weigh(Prospecting *work, int64_t row, Error *error) {
    Arena *scratch = &work->scratch;
    arena_clear(scratch);
    VerdictList verdicts;
    Item item;
    ClusterKeys keys;
    if (!store_get_verdicts(work->store, scratch, row, (VerdictRequest){.with_words = true}, &verdicts,
                            error) ||
        !store_get_item(work->store, scratch, row, ITEM_BRIEF, &item, error) ||
        !store_get_cluster_keys(work->store, row, &keys, error))
        return false;
    const Verdict *verdict = verdicts_find(&verdicts, task_spans.name, work->scorer);
    const bool is_taken = map_find(work->planned, &item.uid, sizeof(Uid)) ||
                          plan_is_labelled(work->plan, &verdicts, &work->labellers);
    const double doubt = is_taken ? INFINITY : verdict ? doubt_of(scratch, verdict) : NAN;
    if (isnan(doubt)) {
        work->unscored++;
        return true;
    }
    const PlanEntry entry = {.id = arena_string(work->arena, item.id),
                             .uid = item.uid,
                             .row = row,
                             .is_queued = true,
                             .is_uncertain = true,
                             .earlier = plan_earlier_labels(work->arena, work->plan, &verdicts)};
    LIST_PUSH(work->arena, &work->keys, keys);
    LIST_PUSH(work->arena, &work->prospects,
              (Prospect){entry, doubt, .is_taken = is_taken, .lot = plan_lot(work->plan, item.uid, "queue")});
    return true;
}

static int compare_prospects(const void *a, const void *b) {
    const Prospect *first = a, *second = b;
    if (first->turn != second->turn)
        return first->turn < second->turn ? -1 : 1;
    if (first->doubt != second->doubt)
        return first->doubt > second->doubt ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

/* Only the more doubtful half takes turns, or a sure item would be chosen just for its source. */
static void put_in_turn(Prospecting *work, size_t wanted) {
    const size_t count = work->prospects.count;
    size_t *clusters = ARENA_NEW(work->arena, size_t, count), *turns = ARENA_NEW(work->arena, size_t, count),
           taken = 0;
    clusters_assign(work->keys.items, count, clusters);
    for (size_t i = 0; i < count; i++) {
        work->prospects.items[i].cluster = clusters[i];
        taken += work->prospects.items[i].is_taken;
    }
    LIST_SORT(&work->prospects, compare_prospects);
    const size_t end = taken + MAX((count - taken + 1) / 2, 2 * wanted);
    for (size_t i = 0; i < count; i++)
        work->prospects.items[i].turn = i < end ? turns[work->prospects.items[i].cluster]++ : SIZE_MAX;
    LIST_SORT(&work->prospects, compare_prospects);
}

bool plan_queue_uncertain(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress,
                          Plan *plan, const Map *planned, Error *error) {
    Prospecting work = {.store = store,
                        .arena = arena,
                        .scorer = options_get(request->options, "uncertain", NULL),
                        .plan = plan,
                        .planned = planned};
    IntList rows;
    if (!store_check_rater(store, work.scorer, error))
        return error_prefix(error, "uncertain needs the stored verdicts that `assay score` gives");
    bool ok = find_labellers(&work, request->selection.ref, error) &&
              selection_rows(store, arena, &request->selection, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++)
        ok = progress_advance(progress, "Weighing", (int64_t)i, (int64_t)rows.count, error) &&
             weigh(&work, rows.items[i], error);
    arena_free(&work.scratch);
    if (!ok)
        return false;
    const size_t wanted = (size_t)(request->sample ? request->sample : PLAN_USUAL_QUEUED);
    size_t added = 0;
    put_in_turn(&work, wanted);
    for (size_t i = 0; i < work.prospects.count && added < wanted; i++)
        if (!work.prospects.items[i].is_taken) {
            LIST_PUSH(arena, &plan->entries, work.prospects.items[i].entry);
            added++;
        }
    if (!added && !work.unscored)
        return error_set(
            error, "every selected item is labelled or planned already%s",
            work.labellers.count
                ? arena_printf(
                      arena,
                      " (the labels are by %s; import a detector's spans with --option origin=machine)",
                      strings_join(arena, &work.labellers, ", "))
                : "");
    if (!added)
        return error_set(error,
                         "no item that is left has probabilities from %s; `assay score` stores a scorer's",
                         work.scorer);
    if (work.unscored)
        progress_warn(progress, "%s had no probabilities from %s; `assay score` stores a scorer's",
                      string_counted(arena, (int64_t)work.unscored, "item"), work.scorer);
    return true;
}
