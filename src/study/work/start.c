/* Chooses whose splitting a person judges, hides its labels, and finds evidence to show. */
#include "start.h"

#include "assay/base/strings.h"
#include "assay/scorers/claims/facts.h"
#include "assay/scorers/premises/premises.h"
#include "assay/store/rounds.h"
#include "assay/study/work/passages.h"
#include "assay/tasks/tasks.h"
#include "work_state.h"

#include <string.h>

enum { PLACES = 3 };

static const Verdict *choose(const Plan *plan, const char *ref, const VerdictList *verdicts) {
    const Verdict *named = verdicts_find(verdicts, plan->task, string_or(plan->start, ref)), *machine = NULL;
    if (named || plan->start)
        return named;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict->origin == ORIGIN_MACHINE && verdict_counts(verdict) &&
            string_equal(verdict->task, plan->task) &&
            (!machine || strcmp(verdict->rater, machine->rater) < 0))
            machine = verdict;
    }
    return machine;
}

const Verdict *start_find(Arena *arena, const Plan *plan, const char *ref, const VerdictList *verdicts) {
    const Verdict *chosen = plan->type->shape == SHAPE_CLAIMS && !string_equal(plan->start, START_RULES)
                                ? choose(plan, ref, verdicts)
                                : NULL;
    if (!chosen)
        return NULL;
    ClaimList claims = claims_read(arena, chosen);
    /* A scorer retrieves before it judges. Anyone else's evidence may be there only where a fact is right. */
    const bool keeps_evidence = chosen->origin == ORIGIN_MACHINE;
    for (size_t i = 0; i < claims.count; i++)
        claims.items[i] = (Claim){.text = claims.items[i].text,
                                  .range = claims.items[i].range,
                                  .evidence = keeps_evidence ? claims.items[i].evidence : (GroundList){0}};
    Verdict *bare = ARENA_NEW(arena, Verdict, 1);
    *bare = (Verdict){.task = plan->task, .type = plan->type->name, .rater = "", .origin = ORIGIN_MACHINE};
    claims_write(arena, &claims, bare);
    return bare;
}

bool work_facts(const Work *work, Arena *arena, ClaimList *facts, Error *error) {
    const Item *item = &work->current.item;
    VerdictList verdicts;
    if (!store_get_verdicts(work->store, arena, item->row, (VerdictRequest){.task = work->request.task},
                            &verdicts, error) ||
        !rounds_add_earlier(work->store, arena, &work->raters, &work->plan, item->row,
                            string_or(work->plan.start, work->request.ref), &verdicts, error))
        return false;
    const Verdict *start = start_find(arena, &work->plan, work->request.ref, &verdicts);
    const char *text = item_target(item);
    *facts =
        start ? claims_read(arena, start)
              : facts_split(arena, text, item->lang, facts_subject(arena, item->question, text, item->lang));
    return true;
}

static bool search_corpus(Work *work, Arena *arena, Claim *fact, Error *error) {
    const Item *item = &work->current.item;
    const Searcher *corpus = NULL;
    if (!work_searcher(work, &corpus, error))
        return false;
    if (!corpus)
        return true;
    const char *about =
        string_or(facts_subject(arena, item->question, item_target(item), item->lang), item->question);
    HitList hits = {0};
    if (!corpus->search(corpus->context, arena,
                        arena_printf(arena, "%s %s", string_or(about, ""), fact->text), PLACES, &hits, error))
        return false;
    for (size_t i = 0; i < hits.count; i++)
        LIST_PUSH(
            arena, &fact->evidence,
            (Ground){.text = hits.items[i].text, .title = *hits.items[i].title ? hits.items[i].title : NULL});
    return true;
}

bool work_find_evidence(Work *work, Arena *arena, Claim *fact, Error *error) {
    const Item *item = &work->current.item;
    fact->evidence = (GroundList){0};
    if (string_empty(item->source))
        return search_corpus(work, arena, fact, error);
    const PremiseList premises = premises_read(arena, item->source, item->lang);
    const char *subject = facts_subject(arena, item->question, item_target(item), item->lang);
    const PremiseChoices best = premises_rank(premises_index(arena, &premises, item->lang),
                                              facts_predicate(fact->text, subject), PLACES);
    for (size_t i = 0; i < best.count && best.items[i].share > 0; i++)
        LIST_PUSH(arena, &fact->evidence, (Ground){.range = premises.items[best.items[i].premise].range});
    return true;
}
