/* Finds the outputs that one rater calls faulty, whether by spans, claims, a label or a score. */
#include "assay/reports/faulty.h"

#include "assay/reports/systems.h"

typedef struct {
    OutcomeReader reader;
    Arena *arena, scratch;
    IntList judged, *faulty;
} FaultySearch;

static void take_answer(void *context, size_t place, const Verdict *verdict) {
    FaultySearch *search = context;
    if (outcome_read(&search->reader, &search->scratch, verdict).call == OUTCOME_FAULTY)
        LIST_PUSH(search->arena, search->faulty, search->judged.items[place]);
    arena_clear(&search->scratch);
}

bool faulty_find_rows(Store *store, Arena *arena, const char *rater, IntList *rows, Error *error) {
    Arena own = {0};
    FaultySearch search = {outcome_reader(store, &own, NULL), arena, .faulty = rows};
    RaterList known = {0};
    Filter *filter = filter_open(store, &own, &(Query){QUERY_RATER, .name = rater}, &(FilterScope){0}, error);
    bool ok = filter && store_list_raters(store, &own, &known, error);
    const char *task = outcome_task_of(&known, rater, NULL);
    ok = ok && (task || error_input(error, "%s calls no outputs faulty or clean", rater));
    while (ok && !filter_is_done(filter))
        ok = filter_step(filter, &own, &search.judged, error);
    ok = ok && store_scan_answers(
                   store, &search.judged,
                   &(AnswerScan){task, rater, systems_detail_of(&known, rater, task), take_answer, &search},
                   NULL, error);
    arena_free(&search.scratch);
    arena_free(&own);
    return ok;
}
