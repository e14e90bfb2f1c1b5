/* Adds to a plan the items on which some raters' spans differ most. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "plan_steps.h"

typedef struct {
    PlanEntry entry;
    double disagreement;
    uint64_t lot;
} Dispute;
typedef LIST(Dispute) Disputes;

typedef struct {
    Store *store;
    Arena *arena, scratch;
    const PlanRequest *request;
    const Plan *plan;
    StringList raters;
    StringList labellers; /* on an item that one of these has judged, the plan would offer no work */
    Disputes disputes;
    int64_t compared; /* items that all the raters have judged */
    int64_t labelled; /* disputed ones that were passed over */
} Queue;

static int compare_disputes(const void *a, const void *b) {
    const Dispute *first = a, *second = b;
    if (first->disagreement != second->disagreement)
        return first->disagreement > second->disagreement ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

/* Gold is no person's work, and a detector's imported spans may look just like a person's. So the rivals do
 * not count, and where the plan names a team, only its members do. */
static void find_labellers(Queue *queue, const RaterList *raters) {
    const StringList *team = &queue->plan->annotators;
    for (const Rater *rater = raters->items; rater < raters->items + raters->count; rater++)
        if (string_equal(rater->task, queue->plan->task) && rater_is_personal(rater) &&
            !strings_contain(&queue->raters, rater->name) &&
            (!team->count || strings_contain(team, rater->name)))
            LIST_PUSH(queue->arena, &queue->labellers, rater->name);
}

bool plan_is_labelled(const Plan *plan, const VerdictList *verdicts, const StringList *labellers) {
    for (const Verdict *verdict = verdicts->items; verdict < verdicts->items + verdicts->count; verdict++)
        if (string_equal(verdict->task, plan->task) && verdict_counts(verdict) &&
            strings_contain(labellers, verdict->rater))
            return true;
    return false;
}

UidList plan_earlier_labels(Arena *arena, const Plan *plan, const VerdictList *verdicts) {
    UidList uids = {0};
    for (const Verdict *verdict = verdicts->items; verdict < verdicts->items + verdicts->count; verdict++)
        if (string_equal(verdict->task, plan->task) && verdict_counts(verdict))
            LIST_PUSH(arena, &uids, verdict->uid);
    return uids;
}

static bool choose_raters(Queue *queue, Error *error) {
    const PlanRequest *request = queue->request;
    const StringList names =
        request->rivals.count
            ? request->rivals
            : strings_split(queue->arena, options_get(request->options, "disagree", NULL), ',');
    RaterList raters;
    if (!store_list_raters(queue->store, queue->arena, &raters, error))
        return false;
    const StringList known = raters_names(queue->arena, &raters, task_spans.name);
    for (size_t i = 0; i < names.count; i++) {
        if (!request->recall && !strings_contain(&known, names.items[i]))
            return strings_unknown(error, ERROR_FAILURE, "rater", names.items[i], &known);
        strings_add_unique(queue->arena, &queue->raters, names.items[i]);
    }
    find_labellers(queue, &raters);
    return queue->raters.count >= 2 ||
           error_usage(error, "disagree needs two raters at least, as in --option disagree=lexical,masked");
}

/* The characters that one of two raters flags and the other does not, averaged over the pairs. */
static double mean_difference_char(const RangeList *covered, size_t count) {
    double sum = 0, pairs = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            sum += ranges_shared_char(&covered[i], &covered[i]) +
                   ranges_shared_char(&covered[j], &covered[j]) -
                   2.0 * ranges_shared_char(&covered[i], &covered[j]);
            pairs++;
        }
    return sum / MAX(pairs, 1);
}

static bool weigh(Queue *queue, int64_t row, Error *error) {
    const PlanRequest *request = queue->request;
    Arena *scratch = &queue->scratch;
    arena_clear(scratch);
    VerdictList verdicts;
    if (!store_get_verdicts(queue->store, scratch, row, (VerdictRequest){0}, &verdicts, error))
        return false;
    RangeList *covered = ARENA_NEW(scratch, RangeList, queue->raters.count);
    for (size_t i = 0; i < queue->raters.count; i++) {
        const Verdict *verdict = verdicts_find(&verdicts, task_spans.name, queue->raters.items[i]);
        if (!verdict && request->recall)
            verdict = request->recall(request->context, queue->raters.items[i], row);
        if (!verdict)
            return true;
        covered[i] = verdict_covered(scratch, verdict, NULL);
    }
    queue->compared++;
    const double difference_char = mean_difference_char(covered, queue->raters.count);
    Item item;
    if (difference_char == 0)
        return true;
    if (plan_is_labelled(queue->plan, &verdicts, &queue->labellers)) {
        queue->labelled++;
        return true;
    }
    if (!store_get_item(queue->store, scratch, row, ITEM_BRIEF, &item, error))
        return false;
    const PlanEntry entry = {.id = arena_string(queue->arena, item.id),
                             .uid = item.uid,
                             .row = row,
                             .is_queued = true,
                             .earlier = plan_earlier_labels(queue->arena, queue->plan, &verdicts)};
    LIST_PUSH(queue->arena, &queue->disputes,
              (Dispute){entry, difference_char / MAX(text_length_char(item_target(&item)), 1),
                        plan_lot(queue->plan, item.uid, "queue")});
    return true;
}

static bool find_disputes(Queue *queue, const Progress *progress, Error *error) {
    const PlanRequest *request = queue->request;
    IntList rows = request->rows ? *request->rows : (IntList){0};
    if (!request->rows && !selection_rows(queue->store, queue->arena, &request->selection, &rows, error))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        if (!progress_advance(progress, "Comparing", (int64_t)i, (int64_t)rows.count, error) ||
            !weigh(queue, rows.items[i], error))
            return false;
    const char *names = strings_join(queue->arena, &queue->raters, ", ");
    const char *compared = string_counted(queue->arena, queue->compared, "item");
    if (!queue->compared)
        return error_set(error, "no item has spans from all of %s; `assay score` stores a scorer's", names);
    if (!queue->disputes.count && queue->labelled)
        return error_set(error,
                         "every item on which %s differ is labelled already (by %s); to have others label "
                         "them too, name those with --annotators",
                         names, strings_join(queue->arena, &queue->labellers, ", "));
    if (!queue->disputes.count)
        return error_set(error, "%s agree on the %s that they all judged", names, compared);
    if ((size_t)queue->compared < rows.count)
        progress_warn(progress, "only %s of %s had spans from all of %s; `assay score` stores a scorer's",
                      compared, string_count(queue->arena, (int64_t)rows.count), names);
    LIST_SORT(&queue->disputes, compare_disputes);
    return true;
}

bool plan_queues(const PlanRequest *request) {
    return request->rivals.count || options_get(request->options, "disagree", NULL) ||
           options_get(request->options, "uncertain", NULL);
}

static bool check_request(const PlanRequest *request, const Plan *plan, bool is_uncertain, Error *error) {
    const char *option = is_uncertain ? "uncertain" : "disagree";
    if (is_uncertain && options_get(request->options, "disagree", NULL))
        return error_usage(error, "disagree and uncertain are two ways to queue; give one at a time");
    if (request->stratify)
        return error_usage(error, "%s takes the most %s items, and --stratify draws lots; leave one out",
                           option, is_uncertain ? "uncertain" : "disputed");
    return plan->type->shape == SHAPE_SPANS ||
           error_usage(error, "%s queues items for a task of the type spans, and %s is of the type %s",
                       option, plan->task, plan->type->name);
}

bool plan_queue(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress, Plan *plan,
                const PlanEntries *keyed, Error *error) {
    const bool is_uncertain = options_get(request->options, "uncertain", NULL) != NULL;
    if (!check_request(request, plan, is_uncertain, error))
        return false;
    Map planned = {0};
    for (size_t i = 0; i < plan->entries.count; i++)
        map_put(arena, &planned, &plan->entries.items[i].uid, sizeof(Uid));
    for (size_t i = 0; i < keyed->count; i++)
        map_put(arena, &planned, &keyed->items[i].uid, sizeof(Uid));
    if (is_uncertain)
        return plan_queue_uncertain(store, arena, request, progress, plan, &planned, error);
    Queue queue = {.store = store, .arena = arena, .request = request, .plan = plan};
    const bool ok = choose_raters(&queue, error) && find_disputes(&queue, progress, error);
    arena_free(&queue.scratch);
    const size_t count =
        MIN(queue.disputes.count, (size_t)(request->sample ? request->sample : PLAN_USUAL_QUEUED));
    for (size_t i = 0; ok && i < count; i++)
        if (!map_find(&planned, &queue.disputes.items[i].entry.uid, sizeof(Uid)))
            LIST_PUSH(arena, &plan->entries, queue.disputes.items[i].entry);
    return ok;
}
