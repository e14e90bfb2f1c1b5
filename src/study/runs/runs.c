/* Keeps the books of a scorer's or a probe's run, and publishes it. */
#include "runs.h"

#include "assay/base/strings.h"
#include "assay/net/llm_tally.h"
#include "assay/study/select.h"

#include <stdio.h>
#include <string.h>

enum { WARNED_FAILURES = 10 };

bool run_check_rater(const RunBook *book, Error *error) {
    const char *name = book->summary->rater;
    const char *owner = string_equal(name, RATER_GOLD)          ? "the gold labels"
                        : string_equal(name, RATER_ADJUDICATED) ? "the adjudicated labels"
                                                                : NULL;
    Arena arena = {0};
    RaterList raters = {0};
    const bool ok = store_list_raters(book->store, &arena, &raters, error);
    for (size_t i = 0; i < raters.count && !owner; i++) {
        const Rater *rater = &raters.items[i];
        if (!string_equal(rater->name, name) || uid_is_set(rater->run))
            continue;
        if (rater->origin == ORIGIN_PERSON)
            owner = "a person";
        else if (!book->task || string_equal(rater->task, book->task))
            owner = "imported verdicts";
    }
    arena_free(&arena);
    return ok && (!owner || error_set(error, "the name \"%s\" belongs to %s; give the %s another with --as",
                                      name, owner, book->task ? "model" : "scorer"));
}

static bool has_verdict(const RunBook *book, int64_t row, bool *has, Error *error) {
    return store_has_run_verdict(book->store, row, book->summary->rater, book->summary->run, has, error);
}

/* The gaps before the last item that the run has are earlier failures, as a rule. They come last, or a few
 * of them would have the scorer given up on before it reached anything new. */
bool run_list_todo(RunBook *book, const IntList *rows, IntList *todo, Error *error) {
    IntList missing = {0};
    size_t gaps = 0;
    bool ok = true;
    store_begin_snapshot(book->store);
    for (size_t i = 0; ok && i < rows->count; i++) {
        bool has = false;
        ok = progress_advance(book->progress, "Checking", (int64_t)i, (int64_t)rows->count, error) &&
             has_verdict(book, rows->items[i], &has, error);
        if (has)
            gaps = missing.count;
        else
            LIST_PUSH(book->arena, &missing, rows->items[i]);
        book->summary->known += has;
    }
    store_end_snapshot(book->store);
    for (size_t i = 0; i < missing.count; i++)
        LIST_PUSH(book->arena, todo, missing.items[(gaps + i) % missing.count]);
    return ok;
}

bool run_keep(const RunBook *book, int64_t row, const Verdict *verdicts, size_t count, Error *error) {
    /* The same run may be going on in another process, and a model need not repeat itself. */
    bool has = false;
    bool ok = has_verdict(book, row, &has, error);
    for (size_t i = 0; ok && !has && i < count; i++)
        ok = store_add_verdict(book->store, row, &verdicts[i], NULL, error);
    return ok;
}

static void pass_warning(void *context, const char *message) {
    RunBook *book = context;
    if ((*map_put_string(book->arena, &book->worker_warnings, message))++ == 0)
        progress_warn(book->progress, "%s", message);
}

static void keep_note(void *context, const ProgressStatus *status) {
    RunBook *book = context;
    (void)snprintf(book->note, sizeof book->note, "%s", string_or(status->note, ""));
}

Progress run_listener(RunBook *book) {
    return (Progress){.warn = pass_warning, .advance = keep_note, .context = book};
}

bool run_advance(const RunBook *book, const char *activity, size_t done, size_t total, Error *error) {
    const ProgressStatus status = {activity, (int64_t)done, (int64_t)total, *book->note ? book->note : NULL};
    return progress_report(book->progress, &status, error);
}

void run_count_decline(RunBook *book, const char *reason) {
    ScoreSummary *summary = book->summary;
    const size_t index = map_number(book->arena, &book->reasons, reason, strlen(reason));
    if (index == summary->declines.count)
        LIST_PUSH(book->arena, &summary->declines, (DeclineCount){arena_string(book->arena, reason), 0});
    summary->declines.items[index].count++;
    summary->declined++;
}

void run_count_failure(RunBook *book, const char *id, const char *reason) {
    book->summary->failed++;
    if (book->warned.count < WARNED_FAILURES && (*map_put_string(book->arena, &book->warned, reason))++ == 0)
        progress_warn(book->progress, "%s failed on %s: %s", book->name, id, reason);
}

/* How many items would lose their current verdict by the rater. */
static bool count_displaced(const RunBook *book, int64_t *count, Error *error) {
    const char *rater = book->summary->rater;
    const Selection selection = {.where =
                                     arena_printf(book->arena, "rater:%s", query_quote(book->arena, rater))};
    IntList rows = {0};
    Arena scratch = {0};
    bool ok = selection_rows(book->store, book->arena, &selection, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        bool has = false;
        VerdictList of_task = {0};
        arena_clear(&scratch);
        ok = has_verdict(book, rows.items[i], &has, error) &&
             (has || !book->task ||
              store_get_verdicts(book->store, &scratch, rows.items[i],
                                 (VerdictRequest){.task = book->task, .rater = rater}, &of_task, error));
        *count += !has && (!book->task || of_task.count > 0);
    }
    arena_free(&scratch);
    return ok;
}

bool run_publish(RunBook *book, bool may_displace, Error *error) {
    ScoreSummary *summary = book->summary;
    const char *name = record_run_name(book->arena, summary->rater, book->task);
    Record latest = {0};
    if (!store_get_record(book->store, book->arena, RECORD_RUN, name, &latest, error))
        return false;
    summary->is_published = string_equal(json_get_string(latest.body, "run"), uid_text(summary->run).text);
    if (summary->scored + summary->known == 0 || (latest.body && !summary->is_published && !may_displace))
        return true;
    if (summary->is_published)
        return run_note_selection(book, name, may_displace, error);
    int64_t displaced = 0;
    if ((latest.body && !count_displaced(book, &displaced, error)) || !store_begin(book->store, error))
        return false;
    cJSON *body = json_copy(book->arena, book->body);
    cJSON_DeleteItemFromObjectCaseSensitive(body, RUN_SELECTION);
    /* Someone may have taken the name meanwhile. */
    const bool ok = run_check_rater(book, error) && run_note_selection(book, name, may_displace, error) &&
                    store_revise_record(book->store, RECORD_RUN, name, body, error);
    summary->is_published = store_end(book->store, ok, error);
    if (summary->is_published && displaced)
        progress_warn(book->progress,
                      "%s now means this run, which lacks %s that the run before had; score the rest, or "
                      "repeat the earlier command to have that run back",
                      summary->rater, string_counted(book->arena, displaced, "item"));
    return summary->is_published;
}

bool run_conclude(RunBook *book, bool is_complete, bool may_displace, Error *error) {
    ScoreSummary *summary = book->summary;
    summary->left -= summary->scored + summary->known + summary->declined + summary->failed;
    LIST_SORT(&summary->declines, string_compare);
    if (summary->failed > (int64_t)book->warned.count)
        progress_warn(book->progress, "%s failed on %s more", book->name,
                      string_count(book->arena, summary->failed - (int64_t)book->warned.count));
    /* The first failure is the one to report. */
    return (llm_is_dry_run() ||
            run_publish(book, is_complete && may_displace, is_complete ? error : &(Error){0})) &&
           is_complete;
}
