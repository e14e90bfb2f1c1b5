/* Sorts the labelled outputs into their sets, and holds out whole clusters of each for validation. */
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/scorers/tuned_steps.h"

#include <string.h>

/* Where there are outputs to spare, few of each cluster are validated on, so that there are many sources. */
enum { FEW_OF_A_CLUSTER = 3, PLENTY = 8 /* times what is wanted */ };

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    const TuningJob *job;
    TrainingSets sets;
} Splitting;

static TrainingSet *find_set(const Splitting *work, const char *name) {
    for (size_t i = 0; i < work->sets.count; i++)
        if (string_equal(work->sets.items[i].name, name))
            return &work->sets.items[i];
    return NULL;
}

static bool read_share(Splitting *work, const char *part, Error *error) {
    const char *colon = strrchr(part, ':');
    double share = 0;
    if (!colon || !string_to_number(colon + 1, &share) || share <= 0 || share > NO_LIMIT)
        return error_usage(
            error, "balance takes SET:N with N above 0, as in news:2,chat:1; \"%s\" is not that", part);
    const char *name = arena_copy(work->arena, part, (size_t)(colon - part));
    TrainingSet *set = find_set(work, name);
    if (set) {
        set->share = share;
        return true;
    }
    StringList known = {0};
    for (size_t i = 0; i < work->sets.count; i++)
        LIST_PUSH(work->arena, &known, work->sets.items[i].name);
    return strings_unknown(error, ERROR_USAGE, "set", name, &known);
}

static bool read_balance(Splitting *work, Error *error) {
    const StringList parts =
        strings_split(work->arena, options_get(&work->scorer->spec.options, "balance", ""), ',');
    for (size_t i = 0; i < parts.count; i++)
        if (!read_share(work, parts.items[i], error))
            return false;
    double sum = 0;
    for (size_t i = 0; i < work->sets.count; i++)
        sum += work->sets.items[i].share;
    for (size_t i = 0; i < work->sets.count; i++)
        work->sets.items[i].share /= sum;
    return true;
}

/* Moves up to `wanted` of the set's outputs to validation, a cluster at a time. */
static void hold_out(const Splitting *work, TrainingSet *set, size_t wanted, bool takes_seen, bool *is_held) {
    const TunedItems *all = &set->training;
    const TunedItem *end = work->job->items + work->job->judged_count;
    const size_t most = all->count >= PLENTY * wanted ? FEW_OF_A_CLUSTER : SIZE_MAX;
    for (size_t i = 0; i < all->count && set->validation.count < wanted; i++) {
        const size_t cluster = all->items[i]->cluster;
        if (is_held[cluster] || all->items[i] >= end || (all->items[i]->is_seen && !takes_seen))
            continue;
        is_held[cluster] = true;
        for (size_t k = i, taken = 0; k < all->count && taken < most; k++)
            if (all->items[k]->cluster == cluster && all->items[k] < end) {
                LIST_PUSH(work->arena, &set->validation, all->items[k]);
                taken++;
            }
    }
}

static size_t count_held(const TuningJob *job, const bool *is_held) {
    size_t clusters = 0;
    for (size_t i = 0; i < job->count; i++)
        clusters += is_held[i];
    return clusters;
}

static bool split(Splitting *work, Error *error) {
    const TuningJob *job = work->job;
    for (TunedItem *item = job->items; item < job->items + job->count; item++) {
        if (!find_set(work, item->set))
            LIST_PUSH(work->arena, &work->sets, (TrainingSet){.name = item->set, .share = 1});
        TrainingSet *set = find_set(work, item->set);
        LIST_PUSH(work->arena, &set->training, item);
    }
    if (!read_balance(work, error))
        return false;
    const double wanted =
        (double)option_count(work->scorer->type->options, &work->scorer->spec.options, "validation");
    bool *is_held = ARENA_NEW(work->arena, bool, job->count);
    TrainingSet *end = work->sets.items + work->sets.count;
    for (TrainingSet *set = work->sets.items; set < end; set++) {
        random_shuffle(&(Random){job->seed}, set->training.items, set->training.count, sizeof(TunedItem *));
        const size_t own = MIN((size_t)ceil(wanted * set->share), set->training.count / TUNED_HELD_OUT_PART);
        hold_out(work, set, own, false, is_held);
        if (2 * set->validation.count < own)
            hold_out(work, set, own, true, is_held);
    }
    /* One large cluster may be all that is wanted, and the calibration's folds need two. */
    for (TrainingSet *set = work->sets.items; set < end && count_held(job, is_held) == 1; set++)
        hold_out(work, set, set->validation.count + 1, true, is_held);
    size_t kept = 0;
    for (TrainingSet *set = work->sets.items; set < end; set++) {
        const TunedItems all = set->training;
        set->training.count = 0;
        for (size_t i = 0; i < all.count; i++)
            if (!is_held[all.items[i]->cluster])
                set->training.items[set->training.count++] = all.items[i];
        kept += set->training.count;
    }
    return (kept && count_held(job, is_held) >= 2) ||
           error_set(error, "too few outputs are labelled to hold out two clusters (different sources) and "
                            "learn from the rest; " TUNED_LABEL_MORE);
}

bool tuned_split(Arena *arena, const Scorer *scorer, const TuningJob *job, TrainingSets *sets, Error *error) {
    Splitting work = {.arena = arena, .scorer = scorer, .job = job};
    const bool ok = split(&work, error);
    *sets = work.sets;
    return ok;
}
