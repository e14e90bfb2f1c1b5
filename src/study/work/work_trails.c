/* Lets a person at a blind task read what a scorer searched for and found, and nothing of what it concluded.
 */
#include "work_trails.h"

#include "assay/base/strings.h"
#include "assay/scorers/trail.h"
#include "assay/tasks/tasks.h"
#include "work_state.h"

#define USUAL_SEARCHER "graded"

/* Its thoughts and its reason to stop tell as much as its score. */
void trails_lend(Arena *arena, const Verdict *verdict, Verdict *to) {
    const TrailList trails = trails_read(arena, verdict);
    for (Trail *trail = trails.items; trail < trails.items + trails.count; trail++) {
        *trail = (Trail){.steps = trail->steps, .passages = trail->passages, .evidence = trail->evidence};
        for (size_t i = 0; i < trail->steps.count; i++)
            trail->steps.items[i].thought = NULL;
    }
    trails_write(arena, to, &trails);
}

const Verdict *trails_find(Arena *arena, const VerdictList *verdicts) {
    const Verdict *found = NULL;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict_counts(verdict) && task_type_has_shape(verdict->type, SHAPE_RANKING) &&
            (!found || string_equal(verdict->rater, USUAL_SEARCHER)) && trails_read(arena, verdict).count)
            found = verdict;
    }
    return found;
}

bool work_trails(const Work *work, Arena *arena, const char *rater, const Verdict **trails, Error *error) {
    VerdictList verdicts;
    if (!store_get_verdicts(work->store, arena, work->whole_item.row, (VerdictRequest){.rater = rater},
                            &verdicts, error))
        return false;
    const Verdict *found = trails_find(arena, &verdicts);
    *trails = NULL;
    if (found) {
        Verdict *bare = ARENA_NEW(arena, Verdict, 1);
        bare->rater = found->rater;
        trails_lend(arena, found, bare);
        *trails = bare;
    }
    return true;
}
