/* Lets a person at a blind task read what a scorer searched for and found, and nothing of what it concluded.
 */
#include "assay/base/strings.h"
#include "assay/core/trail.h"
#include "assay/tasks/tasks.h"
#include "work_state.h"

#define USUAL_SEARCHER "graded"

/* Its thoughts and its reason to stop tell as much as its score. */
static const Verdict *keep_only_evidence(Arena *arena, const Verdict *verdict) {
    const TrailList trails = trails_read(arena, verdict);
    for (Trail *trail = trails.items; trail < trails.items + trails.count; trail++) {
        *trail = (Trail){.steps = trail->steps, .passages = trail->passages, .evidence = trail->evidence};
        for (size_t i = 0; i < trail->steps.count; i++)
            trail->steps.items[i].thought = NULL;
    }
    Verdict *bare = ARENA_NEW(arena, Verdict, 1);
    bare->rater = verdict->rater;
    trails_write(arena, bare, &trails);
    return bare;
}

bool work_trails(const Work *work, Arena *arena, const char *rater, const Verdict **trails, Error *error) {
    VerdictList verdicts;
    const Verdict *found = NULL;
    if (!store_get_verdicts(work->store, arena, work->whole_item.row, (VerdictRequest){.rater = rater},
                            &verdicts, error))
        return false;
    for (size_t i = 0; i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        if (verdict_counts(verdict) && string_equal(verdict->type, task_rank.name) &&
            (!found || string_equal(verdict->rater, USUAL_SEARCHER)) && trails_read(arena, verdict).count)
            found = verdict;
    }
    *trails = found ? keep_only_evidence(arena, found) : NULL;
    return true;
}
