/* Hands a team's answers to MACE and to the tests for careless work, and words what they find. */
#include "trust.h"

#include "assay/base/strings.h"

bool trust_open(ReportRun *run, const Plan *plan, Trust *trust, Error *error) {
    *trust = (Trust){.plan = plan,
                     .conduct = {.arena = run->arena, .type = plan->type},
                     .votes = {.arena = run->arena, .type = plan->type}};
    for (const Rater *rater = run->known.items; rater < run->known.items + run->known.count; rater++)
        if (string_equal(rater->task, plan->task) && rater_is_annotator(rater, &plan->annotators))
            map_put_string(run->arena, &trust->people, rater->name);
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (!entry->repeat)
            *map_put(run->arena, &trust->entries, &entry->row, sizeof entry->row) = (int64_t)i + 1;
        trust->conduct.has_checks |= entry->is_check;
    }
    return former_list(run->store, run->arena, plan->task, &trust->former, error);
}

/* Someone who verifies an answer has it before them, and rightly accepts most. */
static bool is_blind_answer(const Trust *trust, const Verdict *verdict) {
    return verdict_counts(verdict) && string_equal(verdict->task, trust->plan->task) &&
           uid_is_set(verdict->of) == trust->plan->type->judges_verdicts &&
           map_find_string(&trust->people, verdict->rater);
}

bool trust_wants(const Trust *trust, const ReportItem *item) {
    for (size_t i = 0; i < item->verdicts.count; i++)
        if (is_blind_answer(trust, &item->verdicts.items[i]))
            return true;
    return false;
}

void trust_add(const ReportRun *run, Trust *trust, const ReportItem *item, const VerdictList *verdicts) {
    const Plan *plan = trust->plan;
    const int64_t *place = map_find(&trust->entries, &item->row, sizeof item->row);
    const PlanEntry *entry = place ? &plan->entries.items[*place - 1] : NULL;
    const char *key = !trust->conduct.has_checks ? run->ref : entry && entry->is_check ? plan->key : NULL;
    ConductAnswers answers = {0};
    for (const Verdict *own = item->verdicts.items; own < item->verdicts.items + item->verdicts.count;
         own++) {
        if (!is_blind_answer(trust, own) || former_is_redone(&trust->former, own, &item->verdicts))
            continue;
        const Unit unit = {.part.name = own->part, .of = own->of};
        const Verdict *right =
            key && !string_equal(key, own->rater) ? unit_find_verdict(&unit, 0, key, verdicts) : NULL;
        LIST_PUSH(run->scratch, &answers,
                  (ConductAnswer){own, right && verdict_counts(right) ? right : NULL,
                                  place ? *place : item->row, entry && !entry->is_queued});
        if (votes_suit(plan->type))
            votes_add(&trust->votes, &item->item, own);
    }
    conduct_add(&trust->conduct, run->scratch, &item->item, &answers);
}

void trust_finish(ReportRun *run, Trust *trust, const Map *reported) {
    static const char *const signs[SIGN_COUNT] = {"keeps pressing the same key", "is too quick",
                                                  "is poor on checks", "is far from the others"};
    conduct_judge(&trust->conduct);
    if (votes_suit(trust->plan->type))
        (void)votes_fit(&trust->votes);
    for (size_t i = 0; i < trust->conduct.workers.count; i++) {
        const Worker *worker = &trust->conduct.workers.items[i];
        for (size_t sign = 0; map_find_string(reported, worker->name) && sign < SIGN_COUNT; sign++)
            if (worker->evidence[sign])
                report_note(run, "%s %s in %s: %s.", worker->name, signs[sign], trust->plan->task,
                            worker->evidence[sign]);
    }
}

const Worker *trust_find(const Trust *trust, const char *person) {
    for (size_t i = 0; i < trust->conduct.workers.count; i++)
        if (string_equal(trust->conduct.workers.items[i].name, person))
            return &trust->conduct.workers.items[i];
    return NULL;
}
