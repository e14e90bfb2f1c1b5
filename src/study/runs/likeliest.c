/* Stores each unit's likeliest label as a machine's run, whose id is a digest of the answers behind it. */
#include "assay/study/runs/likeliest.h"

#include "assay/base/strings.h"
#include "assay/store/former.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"
#include "assay/tasks/votes.h"

#include <string.h>

#define METHOD "mace"

typedef struct {
    const char *task;
    StringList people;
    FormerNames former;
    Votes votes;
} Ballot;
typedef LIST(Ballot) Ballots;

bool likeliest_is_in_query(const char *query) {
    for (const char *at = query; at && (at = strstr(at, RATER_LIKELIEST)); at++) {
        const char after = at[strlen(RATER_LIKELIEST)];
        if ((at > query && strchr(":,", at[-1])) || (after && strchr(":,=", after)))
            return true;
    }
    return false;
}

static bool list_ballots(Store *store, Arena *arena, Ballots *ballots, Error *error) {
    RaterList raters;
    StringList tasks = {0};
    if (!store_list_raters(store, arena, &raters, error))
        return false;
    for (const Rater *rater = raters.items; rater < raters.items + raters.count; rater++)
        if (rater_is_personal(rater) && votes_suit(task_type_find(rater->type)))
            strings_add_unique(arena, &tasks, rater->task);
    LIST_SORT(&tasks, string_compare);
    for (size_t i = 0; i < tasks.count; i++) {
        Ballot ballot = {.task = tasks.items[i], .votes.arena = arena};
        for (const Rater *rater = raters.items; rater < raters.items + raters.count; rater++)
            if (string_equal(rater->task, ballot.task) && rater_is_personal(rater) &&
                votes_suit(task_type_find(rater->type))) {
                LIST_PUSH(arena, &ballot.people, rater->name);
                ballot.votes.type = task_type_find(rater->type);
            }
        if (!former_list(store, arena, ballot.task, &ballot.former, error))
            return false;
        if (ballot.people.count > 1)
            LIST_PUSH(arena, ballots, ballot);
    }
    return true;
}

static bool gather_item(Store *store, Arena *scratch, int64_t row, Ballot *ballot, Error *error) {
    VerdictList verdicts;
    Item item;
    if (!store_get_verdicts(store, scratch, row, (VerdictRequest){.task = ballot->task}, &verdicts, error))
        return false;
    if (verdicts.count == 0)
        return true;
    if (!store_get_item(store, scratch, row, ITEM_BRIEF, &item, error))
        return false;
    for (const Verdict *verdict = verdicts.items; verdict < verdicts.items + verdicts.count; verdict++)
        if (verdict_counts(verdict) && strings_contain(&ballot->people, verdict->rater) &&
            !former_is_redone(&ballot->former, verdict, &verdicts))
            votes_add(&ballot->votes, &item, verdict);
    return true;
}

static bool gather(Store *store, Arena *arena, Ballots *ballots, Uid *run, Error *error) {
    Arena scratch = {0};
    IntList rows = {0};
    store_begin_snapshot(store);
    bool ok = list_ballots(store, arena, ballots, error) &&
              selection_rows(store, arena, &(Selection){0}, &rows, error);
    *run = uid_add_string((Uid){0}, METHOD);
    for (Ballot *ballot = ballots->items; ok && ballot < ballots->items + ballots->count; ballot++) {
        for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch))
            ok = gather_item(store, &scratch, rows.items[i], ballot, error);
        *run = uid_add(uid_add_string(*run, ballot->task), &ballot->votes.digest, sizeof(uint64_t));
    }
    store_end_snapshot(store);
    arena_free(&scratch);
    return ok;
}

bool likeliest_check(Store *store, LikeliestState *state, Error *error) {
    Arena arena = {0};
    Record record = {0};
    RaterList raters = {0};
    bool ok = store_get_record(store, &arena, RECORD_RUN, RATER_LIKELIEST, &record, error) &&
              store_list_raters(store, &arena, &raters, error);
    const StringList names = raters_names(&arena, &raters, NULL);
    *state = record.body || strings_contain(&names, RATER_LIKELIEST) ? LIKELIEST_CURRENT : LIKELIEST_ABSENT;
    if (ok && string_equal(json_get_string(record.body, "method"), METHOD)) {
        Uid run = {0};
        ok = gather(store, &arena, &(Ballots){0}, &run, error);
        if (!string_equal(json_get_string(record.body, "run"), uid_text(run).text))
            *state = LIKELIEST_STALE;
    }
    arena_free(&arena);
    return ok;
}

static bool add_verdicts(Store *store, const Ballot *ballot, Uid run, Error *error) {
    static const double places = 1e6;
    bool ok = true;
    for (size_t i = 0; ok && i < ballot->votes.units.count; i++) {
        const VotedUnit *unit = &ballot->votes.units.items[i];
        if (!unit->fields)
            continue;
        Verdict verdict = {.task = ballot->task,
                           .type = ballot->votes.type->name,
                           .rater = RATER_LIKELIEST,
                           .of = unit->of,
                           .of_rater = unit->of_rater,
                           .part = unit->part,
                           .origin = ORIGIN_MACHINE,
                           .run = run,
                           .score = score_of(round(unit->probability * places) / places),
                           .fields = unit->fields};
        verdict_identify(&verdict, unit->item);
        ok = store_add_verdict(store, unit->row, &verdict, NULL, error) && store_yield(store, error);
    }
    return ok;
}

static bool publish(Store *store, Arena *arena, const Ballots *ballots, Uid run, const Progress *progress,
                    Error *error) {
    cJSON *body = json_new_object(arena);
    json_set_string(body, "run", uid_text(run).text);
    json_set_string(body, "method", METHOD);
    if (!store_begin_batch(store, progress, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < ballots->count; i++)
        ok = add_verdicts(store, &ballots->items[i], run, error);
    return store_end_batch(store, ok && store_revise_record(store, RECORD_RUN, RATER_LIKELIEST, body, error),
                           error);
}

bool likeliest_estimate(Store *store, const Progress *progress, Error *error) {
    Arena arena = {0};
    Ballots ballots = {0};
    Record earlier = {0};
    Uid run = {0};
    bool is_fitted = false,
         ok = store_get_record(store, &arena, RECORD_RUN, RATER_LIKELIEST, &earlier, error) &&
              gather(store, &arena, &ballots, &run, error);
    for (size_t i = 0; ok && i < ballots.count; i++)
        is_fitted |= votes_fit(&ballots.items[i].votes);
    ok = ok &&
         (is_fitted || earlier.body ||
          error_input(error, RATER_LIKELIEST " is estimated from a label, culture or align task in which two "
                                             "people have answered the same item, and there is none")) &&
         publish(store, &arena, &ballots, run, progress, error);
    arena_free(&arena);
    return ok;
}
