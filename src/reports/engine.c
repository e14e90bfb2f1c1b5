/* Streams the items past a report, pairing each rater's verdict with the reference's. */
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/probes/answers/probing.h"
#include "assay/reports/faulty.h"
#include "assay/tasks/tasks.h"
#include "ledger.h"

#include <string.h>

typedef enum { ANSWER_GIVEN, ANSWER_ABSENT, ANSWER_SKIPPED, ANSWER_IN_CONFLICT } AnswerState;

typedef struct {
    AnswerState state;
    const Verdict *verdict; /* NULL unless given */
} Answer;

static const struct {
    const char *of_rater, *of_reference;
} reasons[] = {
    [ANSWER_ABSENT] = {"that it has not judged", "that the reference has not judged"},
    [ANSWER_SKIPPED] = {"that it skipped", "that the reference skipped"},
    [ANSWER_IN_CONFLICT] = {"where its verdicts are in conflict",
                            "where the reference's verdicts are in conflict"},
};

static Answer find_answer(const VerdictList *verdicts, const char *rater, bool verifies) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict->repeat != 0 || verdict->part || uid_is_set(verdict->of) != verifies ||
            !string_equal(verdict->rater, rater))
            continue;
        if (verdict_counts(verdict))
            return (Answer){ANSWER_GIVEN, verdict};
        if (verdict->standing == STANDING_CONFLICT)
            return (Answer){ANSWER_IN_CONFLICT, NULL};
        if (verdict->status == STATUS_SKIPPED)
            return (Answer){ANSWER_SKIPPED, NULL};
    }
    return (Answer){ANSWER_ABSENT, NULL};
}

/* A verified answer is not blind, so it is never rated; but as a reference it is its rater's last word. */
static Answer find_reference(const VerdictList *verdicts, const char *ref) {
    const Answer own = find_answer(verdicts, ref, false), verified = find_answer(verdicts, ref, true);
    return verified.verdict || verified.state == ANSWER_IN_CONFLICT || own.state == ANSWER_ABSENT ? verified
                                                                                                  : own;
}

static void compare_raters(ReportRun *run, const ReportItem *item) {
    const Report *report = run->report;
    const Answer reference = find_reference(&item->verdicts, run->ref);
    run->ledger->single_count +=
        reference.verdict && json_get_number(reference.verdict->fields, "agreed", 0) == 1;
    for (size_t i = 0; i < run->raters.count; i++) {
        const char *rater = run->raters.items[i], *reason = NULL;
        const Answer answer = find_answer(&item->verdicts, rater, false);
        double *stats = ARENA_NEW(run->scratch, double, report->stat_count);
        if (!answer.verdict)
            reason = reasons[answer.state].of_rater;
        else if (!reference.verdict && report->needs_reference)
            reason = reasons[reference.state].of_reference;
        else
            reason = report->compare(run, item, answer.verdict, reference.verdict, stats);
        if (reason)
            report_leave_out(run, rater, report->tallies_parts ? "item" : report->unit, reason);
        else if (!report->tallies_parts)
            report_tally(run, (Tally){.subject = rater}, stats);
    }
}

static bool check_validity(const ReportRun *run, int64_t row, bool *is_omitted, Error *error) {
    VerdictList marks;
    if (!store_get_verdicts(run->store, run->scratch, row, (VerdictRequest){.task = PROBE_VALIDITY}, &marks,
                            error))
        return false;
    const bool is_invalid = probe_is_marked_invalid(&marks);
    run->ledger->invalid_count += is_invalid;
    *is_omitted = is_invalid && run->ledger->omits_invalid;
    return true;
}

void report_drop_citations(const ReportRun *run, VerdictList *verdicts) {
    for (size_t i = 0; i < verdicts->count; i++)
        verdicts->items[i] = verdict_without_citations(run->scratch, &verdicts->items[i]);
}

static void count_citations(ReportRun *run, const VerdictList *verdicts) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const size_t count = verdict_citation_count(verdict);
        const bool is_read = count && (string_equal(verdict->rater, run->ref) ||
                                       strings_contain(&run->raters, verdict->rater));
        for (size_t j = 0; is_read && verdict_counts(verdict) && j < count; j++)
            report_leave_out(run, verdict->rater, "span", "labelled citation, which is no hallucination");
    }
}

/* Sets *is_omitted for an item that the report passes over without a word. */
static bool read_item(ReportRun *run, ReportItem *item, bool *is_omitted, Error *error) {
    const Report *report = run->report;
    if (!report_get_verdicts(run, item->row, run->with_words, &item->verdicts, error))
        return false;
    /* A study may hold the items of many probes, and those of the others were not left out. */
    *is_omitted = report_is_of_probe(report);
    if (*is_omitted && item->verdicts.count > 0 && !check_validity(run, item->row, is_omitted, error))
        return false;
    const bool is_read = !*is_omitted && report->reads != READS_NO_TEXT &&
                         (item->verdicts.count > 0 || report->scope == TASKS_ALL);
    if (!is_read && !run->request->by)
        return true;
    const ItemDetail detail = is_read && report->reads == READS_WHOLE_ITEM ? ITEM_WHOLE : ITEM_BRIEF;
    if (!filter_get_item(run->store, run->request->filter, run->scratch, item->row, detail, &item->item,
                         error))
        return false;
    if (!item->is_unselected)
        item->groups = report_groups_of(run, &item->item);
    return true;
}

bool report_find_rows(const ReportRun *run, const Query *query, const char *ref, IntList *rows,
                      Error *error) {
    Filter *filter = filter_open(run->store, run->arena, query,
                                 &(FilterScope){.ref = ref, .find_faulty = faulty_find_rows}, error);
    bool ok = filter != NULL;
    while (ok && !filter_is_done(filter))
        ok = filter_step(filter, run->arena, rows, error);
    return ok;
}

static bool survey_study(ReportRun *run, Error *error) {
    IntList rows = {0};
    bool ok = report_find_rows(run, &(Query){.kind = QUERY_AND}, NULL, &rows, error);
    Map selected = {0};
    for (size_t i = 0; i < run->rows->count; i++)
        map_put(run->arena, &selected, &run->rows->items[i], sizeof(int64_t));
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(run->scratch)) {
        ReportItem item = {.row = rows.items[i],
                           .is_unselected = !map_find(&selected, &rows.items[i], sizeof(int64_t))};
        bool is_omitted = false;
        ok = progress_advance(run->request->progress, "Reading verdicts", (int64_t)i, (int64_t)rows.count,
                              error) &&
             read_item(run, &item, &is_omitted, error);
        report_drop_citations(run, &item.verdicts);
        if (ok && !is_omitted && item.verdicts.count > 0)
            run->report->survey(run, &item);
    }
    run->ledger->invalid_count = 0;
    return ok;
}

/* Nobody has left out an item of a kind that the task cannot be asked of. */
static bool find_other_kinds(ReportRun *run, Error *error) {
    const TaskType *type = NULL;
    for (size_t i = 0; run->report->compare && !type && i < run->known.count; i++)
        if (string_equal(run->known.items[i].task, run->task))
            type = task_type_find(run->known.items[i].type);
    for (ItemKind kind = 0; type && kind < ITEM_KIND_COUNT; kind++) {
        IntList rows = {0};
        if (type->kinds >> kind & 1U)
            continue;
        const Query *query =
            query_parse(run->arena, arena_printf(run->arena, "kind:%s", item_kind_name(kind)), error);
        if (!query || !report_find_rows(run, query, NULL, &rows, error))
            return false;
        for (size_t i = 0; i < rows.count; i++)
            map_put(run->arena, &run->ledger->other_kinds, &rows.items[i], sizeof(int64_t));
    }
    return true;
}

static bool tally_item(ReportRun *run, Error *error) {
    const Report *report = run->report;
    Ledger *ledger = run->ledger;
    ReportItem item = {.row = ledger->rows->items[ledger->place]};
    bool is_omitted = false;
    /* Unjudged items have their keys read too: clusters must not depend on who has judged what. */
    if (!store_get_cluster_keys(run->store, item.row, &ledger->keys[ledger->place], error) ||
        !read_item(run, &item, &is_omitted, error))
        return false;
    const bool is_wanted = !is_omitted && (item.verdicts.count > 0 || report->scope == TASKS_ALL);
    groups_enter_item(run, &item.groups, is_wanted);
    if (is_omitted || (!is_wanted && map_find(&ledger->other_kinds, &item.row, sizeof item.row)))
        return true;
    count_citations(run, &item.verdicts);
    report_drop_citations(run, &item.verdicts);
    if (report->prepare && !report->prepare(run, &item, error))
        return false;
    if (report->compare)
        compare_raters(run, &item);
    if (report->measure && is_wanted && !report->measure(run, &item, error))
        return false;
    ledger_end_item(run);
    return true;
}

static bool read_items(ReportRun *run, Error *error) {
    Ledger *ledger = run->ledger;
    const size_t count = run->raters.count > 0 ? ledger->rows->count : 0;
    ledger->keys = ARENA_NEW(run->arena, ClusterKeys, ledger->rows->count);
    bool ok =
        find_other_kinds(run, error) && (!run->report->survey || count == 0 || survey_study(run, error));
    for (ledger->place = 0; ok && ledger->place < count; ledger->place++) {
        arena_clear(run->scratch);
        ok = progress_advance(run->request->progress, "Reading verdicts", (int64_t)ledger->place,
                              (int64_t)count, error) &&
             tally_item(run, error);
    }
    return ok;
}

static void drop_unfit_raters(ReportRun *run) {
    const Ledger *ledger = run->ledger;
    for (size_t i = 0; run->report->unfit && run->request->raters.count == 0 && i < run->raters.count; i++) {
        const char *rater = run->raters.items[i], *reason = run->report->unfit(run, rater);
        if (reason && !string_equal(rater, ledger->sides[0]) && !string_equal(rater, ledger->sides[1])) {
            ledger_drop_subject(run, rater);
            report_note(run, "%s is left out: it %s.", rater, reason);
        }
    }
}

static bool is_idle(const ReportRun *run, const ReportSubject *subject) {
    for (size_t i = 0; i < report_facet_count(run->report); i++)
        if (subject->series[i].tallies.count)
            return false;
    return !string_equal(subject->name, run->ledger->sides[0]) &&
           !string_equal(subject->name, run->ledger->sides[1]);
}

/* A study gathers raters, and most have nothing to do with a given selection. */
static void drop_idle_raters(ReportRun *run) {
    const Ledger *ledger = run->ledger;
    if (!run->request->is_for_people || !run->report->compare || run->request->raters.count)
        return;
    StringList idle = {0};
    for (size_t i = 0; i < ledger->named_count; i++)
        if (is_idle(run, &ledger->subjects.items[i]))
            LIST_PUSH(run->arena, &idle, ledger->subjects.items[i].name);
    if (idle.count == 0 || idle.count == ledger->subjects.count)
        return;
    for (size_t i = 0; i < idle.count; i++)
        ledger_drop_subject(run, idle.items[i]);
    report_note(run, "Nothing counts here for %s; --rater says why.", strings_join(run->arena, &idle, ", "));
}

/* Someone who only verified has no row of blind answers, and without a reference nobody has. */
static void drop_empty_blind_rows(ReportRun *run) {
    const Ledger *ledger = run->ledger;
    for (size_t i = ledger->named_count; ledger->has_of && i-- > 0;) {
        const ReportSubject *subject = &ledger->subjects.items[i];
        bool is_empty = ledger->lacks_reference;
        for (size_t j = 0; j < ledger->subjects.count; j++)
            is_empty |= string_equal(ledger->subjects.items[j].verifier, subject->name);
        if (is_empty && subject->series[0].tallies.count == 0)
            ledger_drop_subject(run, subject->name);
    }
    if (ledger->lacks_reference)
        report_note(run,
                    "There is no gold, so only verifying is reported; --ref names a reference for the rest.");
}

/* Says on how many of its items a scorer was tested on what it was taught. */
static bool note_fitted_items(ReportRun *run, const char *rater, Error *error) {
    const Ledger *ledger = run->ledger;
    Record record;
    Uid id = {0};
    if (!store_get_record(run->store, run->arena, RECORD_RUN, rater, &record, error))
        return false;
    const Map fitted = fitted_read(run->arena, json_get_string(record.body, FITTED_ON));
    (void)uid_parse(json_get_string(record.body, "run"), &id);
    int64_t count = 0;
    for (size_t i = 0; fitted.count && i < ledger->rows->count; i++) {
        bool has = false;
        if (fitted_holds(&fitted, ledger->keys[i]) &&
            !store_has_run_verdict(run->store, ledger->rows->items[i], rater, id, &has, error))
            return false;
        count += has;
    }
    if (count)
        report_note(run,
                    "%s: not held out. Its weights were fitted on the sources of %s here, so its metrics are "
                    "better than it would "
                    "get on new data; `assay train` gives held-out ones.",
                    rater, string_counted(run->arena, count, "item"));
    return true;
}

static bool note_fitted_raters(ReportRun *run, Error *error) {
    for (size_t i = 0; i < run->ledger->subjects.count; i++)
        if (!note_fitted_items(run, run->ledger->subjects.items[i].name, error))
            return false;
    return true;
}

static void add_notes(ReportRun *run) {
    if (run->ledger->rows->count == 0)
        report_note(run, "No item is selected.");
    else if (run->ledger->subjects.count == 0 && run->report->scope == TASKS_ALL)
        report_note(run, "There is nothing to report: no person has been given or has judged these items.");
    else if (run->ledger->subjects.count == 0)
        report_note(run, "There is nothing to report: %s has answered the task \"%s\" on these items.",
                    run->report->needs_reference ? "nobody but the reference" : "nobody",
                    string_or(run->task, ""));
    if (run->ledger->invalid_count)
        report_note(run, "Marked invalid: %s, %s.",
                    string_counted(run->arena, run->ledger->invalid_count, "item"),
                    run->ledger->omits_invalid ? "left out" : "counted here unless --option invalid=omit");
    if (run->ledger->shared_count)
        report_note(run, "Under several values of %s: %s, counted once under each and once in all.",
                    run->request->by, string_counted(run->arena, run->ledger->shared_count, "item"));
    if (run->ledger->single_count)
        report_note(run, "On %s, %s is the answer of the one person who gave any.",
                    string_counted(run->arena, run->ledger->single_count, "item"), run->ref);
    drop_unfit_raters(run);
    drop_empty_blind_rows(run);
    drop_idle_raters(run);
    ledger_note_omissions(run);
    const StringList assumed = outcome_notes(&run->outcomes);
    for (size_t i = 0; i < assumed.count; i++)
        report_note(run, "%s", assumed.items[i]);
    if (run->report->finish)
        run->report->finish(run);
}

static bool tally_and_reduce(ReportRun *run, Arena *arena, Table *table, Error *error) {
    const Report *report = run->report;
    if (report->premise)
        report_note(run, "%s", report->premise);
    if (!names_resolve(run, error) || !report_find_former(run, error) ||
        (report->begin && !report->begin(run, error)) || !read_items(run, error) ||
        !names_check_subjects(run, error) || !note_fitted_raters(run, error) ||
        !report_note_unblinded(run, error))
        return false;
    add_notes(run);
    return rows_build(run, arena, table, error);
}

bool report_run(Store *store, Arena *arena, const ReportRequest *request, const char *ref,
                const IntList *rows, Table *table, Error *error) {
    const Report *report = report_find(request->name, error);
    if (!report || !report_check(request, error))
        return false;
    Arena work = {0}, scratch = {0};
    Ledger ledger = {.rows = rows, .stat_count = report->stat_count};
    ReportRun run = {.report = report,
                     .request = request,
                     .store = store,
                     .rows = rows,
                     .arena = &work,
                     .scratch = &scratch,
                     .ref = ref,
                     .with_words = report->with_words,
                     .ledger = &ledger};
    run.outcomes = outcome_reader(store, &work, report->reads_outcomes ? &request->options : NULL);
    run.outcomes.overrules = request->raters.count == 1;
    ledger.omits_invalid = option_is(report_probe_options, &request->options, OPTION_INVALID, "omit");
    const bool ok = (report->compose ? report->compose : tally_and_reduce)(&run, arena, table, error);
    arena_free(&scratch);
    arena_free(&work);
    return ok;
}
