/* Hands a team's answers to MACE and to the tests for careless work, and words what they find. */
#include "trust.h"

#include "assay/base/strings.h"
#include "reports/ledger.h"

#include <string.h>

bool trust_open(ReportRun *run, const Plan *plan, Trust *trust, Error *error) {
    *trust = (Trust){.plan = plan};
    for (const Rater *rater = run->known.items; rater < run->known.items + run->known.count; rater++)
        if (string_equal(rater->task, plan->task) && rater_is_annotator(rater, &plan->annotators))
            map_put_string(run->arena, &trust->people, rater->name);
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (!entry->repeat)
            *map_put(run->arena, &trust->entries, &entry->row, sizeof entry->row) = (int64_t)i + 1;
        trust->has_checks |= entry->is_check;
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

static void add_to_sample(const ReportRun *run, Trust *trust, size_t number, const Item *item,
                          const ConductAnswers *answers) {
    const TaskType *type = trust->plan->type;
    while (trust->samples.count <= number)
        LIST_PUSH(run->arena, &trust->samples,
                  (TrustSample){{.arena = run->arena, .type = type, .has_checks = trust->has_checks},
                                {.arena = run->arena, .type = type}});
    TrustSample *sample = &trust->samples.items[number];
    conduct_add(&sample->conduct, run->scratch, item, answers);
    for (size_t i = 0; votes_suit(type) && i < answers->count; i++)
        votes_add(&sample->votes, item, answers->items[i].verdict);
}

void trust_add(const ReportRun *run, Trust *trust, const ReportItem *item, const VerdictList *verdicts) {
    const Plan *plan = trust->plan;
    const int64_t *place = map_find(&trust->entries, &item->row, sizeof item->row);
    const PlanEntry *entry = place ? &plan->entries.items[*place - 1] : NULL;
    const char *key = !trust->has_checks ? run->ref : entry && entry->is_check ? plan->key : NULL;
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
    }
    add_to_sample(run, trust, 0, &item->item, &answers);
    for (size_t i = 0; i < item->groups.count; i++)
        add_to_sample(run, trust, (size_t)item->groups.items[i] + 1, &item->item, &answers);
}

void trust_finish(ReportRun *run, Trust *trust, const Map *reported) {
    const char *poor =
        trust->has_checks ? "is poor on checks" : arena_printf(run->arena, "is poor against %s", run->ref);
    const char *const signs[SIGN_COUNT] = {"keeps pressing the same key", "is too quick", poor,
                                           "is far from the others"};
    for (size_t i = 0; i < trust->samples.count; i++) {
        conduct_judge(&trust->samples.items[i].conduct);
        (void)votes_fit(&trust->samples.items[i].votes);
    }
    for (size_t i = 0; trust->samples.count && i < trust->samples.items[0].conduct.annotators.count; i++) {
        const Annotator *annotator = &trust->samples.items[0].conduct.annotators.items[i];
        for (size_t sign = 0; map_find_string(reported, annotator->name) && sign < SIGN_COUNT; sign++)
            if (annotator->evidence[sign])
                report_note(run, "%s %s in %s: %s.", annotator->name, signs[sign], trust->plan->task,
                            annotator->evidence[sign]);
    }
}

static const TrustSample *find_sample(const ReportRun *run, const Trust *trust, const char *group) {
    for (size_t i = 0; i < trust->samples.count; i++)
        if (string_equal(group, i ? groups_name(run, run->scratch, i - 1) : GROUP_ALL))
            return &trust->samples.items[i];
    return NULL;
}

const Annotator *trust_find(const ReportRun *run, const Trust *trust, const char *group, const char *person,
                            double *competence) {
    const TrustSample *sample = find_sample(run, trust, group);
    *competence = sample ? votes_competence(&sample->votes, person) : NAN;
    const int64_t *number =
        sample ? map_find(&sample->conduct.annotator_numbers, person, strlen(person)) : NULL;
    return number ? &sample->conduct.annotators.items[*number] : NULL;
}
