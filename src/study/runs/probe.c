/* Feeds a study's items to a probe's workers, and keeps the answers as a run. */
#include "assay/study/runs/probe.h"

#include "assay/base/parallel.h"
#include "assay/base/strings.h"
#include "assay/net/llm_tally.h"
#include "assay/probes/subject.h"
#include "assay/study/select.h"
#include "assay/tasks/tasks.h"
#include "study/jobs/probe_worker.h"
#include "study/packs/shard_parts.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

enum { TICK_MS = 250, UNSAVED_VERDICTS = 2048 };

typedef struct {
    Process process;
    Arena arena;
    Item item; /* that it is at; its row is 0 while it is idle */
} ProbeWorker;

typedef struct {
    int64_t row;
    VerdictList verdicts;
} Answered;

typedef struct {
    RunBook book;
    Probe probe;
    IntList todo;
    size_t next, finished; /* of todo */
    ProbeWorker *workers;
    size_t worker_count;
    Arena unsaved_arena;
    LIST(Answered) unsaved;
    size_t unsaved_count; /* of verdicts */
    double saved_seconds;
} Run;

/* --- Before the model is loaded --- */

static bool list_known(const ProbeLibrary *library, Arena *arena, ItemKind kind, const char *task,
                       KnownItems *items, Error *error) {
    Store *store = library->context;
    const Selection selection = {.where = arena_printf(arena, "kind:%s", item_kind_name(kind))};
    IntList rows = {0};
    *items = (KnownItems){0};
    if ((!string_equal(library->ref, RATER_GOLD) && !store_check_rater(store, library->ref, error)) ||
        !selection_rows(store, arena, &selection, &rows, error))
        return false;
    const VerdictRequest wanted = {.task = task, .rater = library->ref};
    bool ok = true;
    store_begin_snapshot(store);
    for (size_t i = 0; ok && i < rows.count; i++) {
        KnownItem known = {0};
        VerdictList verdicts = {0};
        ok = store_get_item(store, arena, rows.items[i], ITEM_BRIEF, &known.item, error) &&
             (!task || store_get_verdicts(store, arena, rows.items[i], wanted, &verdicts, error));
        known.reference = verdicts_find(&verdicts, task, library->ref);
        LIST_PUSH(arena, items, known);
    }
    store_end_snapshot(store);
    return ok;
}

/* Prepares the probe, to ask what it would decline. NULL where that fails, as it then will in the run. */
static Subject *prepare_for_sample(Store *store, Arena *arena, const ProbeRequest *request, Probe *probe) {
    const ProbeLibrary library = {string_or(request->selection.ref, RATER_GOLD), list_known, store};
    Error ignored;
    if (!request->selection.sample || !probe->type->declines ||
        (probe->type->prepare && !probe->type->prepare(arena, probe, &library, &ignored)))
        return NULL;
    return subject_open(arena, probe->model, (TransformerOptions){0}, &ignored);
}

bool probe_choose_rows(Store *store, Arena *arena, const ProbeRequest *request, const IntList *rows,
                       IntList *taken, Error *error) {
    Probe prepared = request->probe;
    const Probe *probe = &prepared;
    Subject *subject = prepare_for_sample(store, arena, request, &prepared);
    IntList declined = {0};
    Arena scratch = {0};
    bool ok = true;
    store_begin_snapshot(store);
    for (size_t i = 0; ok && i < rows->count; i++) {
        Item item;
        arena_clear(&scratch);
        ok = progress_advance(probe->progress, "Choosing items", (int64_t)i, (int64_t)rows->count, error) &&
             store_get_item(store, &scratch, rows->items[i], ITEM_BRIEF, &item, error);
        if (!ok || !probe_takes(probe, &item))
            continue;
        IntList *list = subject && probe->type->declines(probe, subject, &scratch, &item) ? &declined : taken;
        LIST_PUSH(arena, list, rows->items[i]);
    }
    store_end_snapshot(store);
    arena_free(&scratch);
    /* With nothing else, the run says why they are declined. */
    *taken = run_draw_sample(arena, &request->selection, taken->count ? taken : &declined);
    return ok;
}

static void identify(Run *run, const SubjectInfo *subject) {
    Arena *arena = run->book.arena;
    const Probe *probe = &run->probe;
    const Option members[] = {
        {"probe", probe->type->name},
        {"probe_version", probe->type->version},
        {"model", probe->model},
        {"revision", subject->revision},
        {"client_version", subject->kind == SUBJECT_ENDPOINT ? LLM_CLIENT_VERSION : NULL},
        {"prompts", probe->prompts},
        {"precision", probe->is_int8 ? "int8" : NULL},
        {"lists", uid_is_set(probe->inputs) ? arena_string(arena, uid_text(probe->inputs).text) : NULL},
        {"seed", probe->type->is_seeded ? arena_printf(arena, "%ju", (uintmax_t)probe->seed) : NULL}};
    cJSON *body = record_run_body(arena, members, COUNT_OF(members), &probe->settings);
    json_sort_keys(body);
    run->book.summary->run = uid_add_string((Uid){0}, json_text(arena, body));
    json_set(body, "run", cJSON_CreateString(uid_text(run->book.summary->run).text));
    json_sort_keys(body);
    run->book.body = body;
}

/* --- The work --- */

static bool save(Run *run, Error *error) {
    ScoreSummary *summary = run->book.summary;
    const bool writes = run->unsaved.count > 0 && !llm_is_dry_run(), is_first = summary->scored == 0;
    bool ok = true;
    if (writes && (ok = store_begin(run->book.store, error))) {
        for (size_t i = 0; ok && i < run->unsaved.count; i++) {
            const Answered *answered = &run->unsaved.items[i];
            ok = run_keep(&run->book, answered->row, answered->verdicts.items, answered->verdicts.count,
                          error);
        }
        ok = store_end(run->book.store, ok, error);
    }
    summary->scored += ok ? (int64_t)run->unsaved.count : 0;
    arena_clear(&run->unsaved_arena);
    run->unsaved.items = NULL;
    run->unsaved.count = run->unsaved.capacity = run->unsaved_count = 0;
    run->saved_seconds = clock_seconds();
    /* A run can take hours, and the first of its name can be reported on meanwhile. */
    return ok && (!writes || !is_first || run_publish(&run->book, false, error));
}

static bool keep(Run *run, const Item *item, VerdictList verdicts, Error *error) {
    for (size_t i = 0; i < verdicts.count; i++) {
        Verdict *verdict = &verdicts.items[i];
        verdict->rater = run->book.summary->rater;
        verdict->origin = ORIGIN_MACHINE;
        verdict->run = run->book.summary->run;
        if (!task_validate(verdict, item, error))
            return error_prefix(error, "%s", item->id);
        verdict_identify(verdict, item->uid);
    }
    LIST_PUSH(&run->unsaved_arena, &run->unsaved, (Answered){item->row, verdicts});
    run->unsaved_count += verdicts.count;
    return true;
}

static bool collect(Run *run, ProbeWorker *worker, Error *error) {
    const Progress listener = run_listener(&run->book);
    ProbeReply reply;
    if (!probe_worker_read(&worker->process, &run->unsaved_arena, &listener, &reply, error))
        return false;
    if (reply.state == PROBE_PENDING)
        return true;
    if (reply.state == PROBE_DECLINED)
        run_count_decline(&run->book, reply.reason);
    else if (reply.state == PROBE_FAILED)
        run_count_failure(&run->book, worker->item.id, reply.reason);
    else if (!keep(run, &worker->item, reply.verdicts, error))
        return false;
    run->finished++;
    worker->item.row = 0;
    return true;
}

static bool feed(Run *run, ProbeWorker *worker, Error *error) {
    if (worker->item.row || run->next == run->todo.count)
        return true;
    arena_clear(&worker->arena);
    if (!store_get_item(run->book.store, &worker->arena, run->todo.items[run->next++], ITEM_WHOLE,
                        &worker->item, error))
        return false;
    probe_worker_ask(&worker->process, &worker->item);
    return true;
}

static bool has_events(const struct pollfd descriptors[PIPE_COUNT]) {
    for (size_t i = 0; i < PIPE_COUNT; i++)
        if (descriptors[i].revents)
            return true;
    return false;
}

/* Saving comes after feeding, so that the model works while the disk does. */
static bool step(Run *run, struct pollfd *descriptors, Error *error) {
    for (size_t i = 0; i < run->worker_count; i++) {
        if (!feed(run, &run->workers[i], error))
            return false;
        struct pollfd *own = descriptors + i * PIPE_COUNT;
        size_t used = run->workers[i].item.row ? process_descriptors(&run->workers[i].process, own) : 0;
        while (used < PIPE_COUNT)
            own[used++] = (struct pollfd){.fd = -1};
    }
    const bool is_due =
        clock_seconds() - run->saved_seconds >= UNSAVED_SECONDS || run->unsaved_count >= UNSAVED_VERDICTS;
    if (is_due && !save(run, error))
        return false;
    if (poll(descriptors, run->worker_count * PIPE_COUNT, TICK_MS) < 0 && errno != EINTR)
        return error_set(error, "cannot wait for the model: %s", strerror(errno));
    for (size_t i = 0; i < run->worker_count; i++)
        if (has_events(descriptors + i * PIPE_COUNT) && !collect(run, &run->workers[i], error))
            return false;
    return true;
}

static bool work(Run *run, size_t jobs, Error *error) {
    Arena *arena = run->book.arena;
    const char *activity = arena_printf(arena, "Probing %s with %s", run->probe.model, run->book.name);
    run->worker_count = MIN(jobs, run->todo.count);
    run->workers = ARENA_NEW(arena, ProbeWorker, run->worker_count);
    struct pollfd *descriptors = ARENA_NEW(arena, struct pollfd, run->worker_count * PIPE_COUNT);
    bool ok = true;
    for (size_t i = 0; ok && i < run->worker_count; i++)
        ok = probe_worker_start(&run->workers[i].process, &run->probe,
                                MAX((parallel_processors() + i) / run->worker_count, 1), error);
    run->saved_seconds = clock_seconds();
    while (ok && run->finished < run->todo.count)
        ok = step(run, descriptors, error) &&
             run_advance(&run->book, activity, run->finished, run->todo.count, error);
    for (size_t i = 0; i < run->worker_count; i++) {
        process_stop(&run->workers[i].process, 0);
        arena_free(&run->workers[i].arena);
    }
    ok = save(run, error) && ok;
    arena_free(&run->unsaved_arena);
    return ok;
}

bool probe_rows(Store *store, Arena *arena, const ProbeRequest *request, const IntList *rows,
                ScoreSummary *summary, Error *error) {
    const ProbeType *type = request->probe.type;
    *summary = (ScoreSummary){.rater = string_or(request->rater, request->probe.model),
                              .left = (int64_t)rows->count};
    Run run = {.book = {.store = store,
                        .arena = arena,
                        .progress = request->probe.progress,
                        .summary = summary,
                        .name = type->name,
                        .task = type->name},
               .probe = request->probe};
    const ProbeLibrary library = {string_or(request->selection.ref, RATER_GOLD), list_known, store};
    const Subject *subject = subject_open(arena, run.probe.model, (TransformerOptions){0}, error);
    if (!subject || !run_check_rater(&run.book, error) ||
        (type->prepare && !type->prepare(arena, &run.probe, &library, error)))
        return false;
    const SubjectInfo *info = subject_info(subject);
    identify(&run, info);
    run.book.body = run_add_selection(arena, run.book.body, &request->selection);
    if (request->shard &&
        !(shard_enter(request->shard, &run.book, error) && shard_note_run(&run.book, false, error)))
        return false;
    /* A dry run asks only an endpoint, to hear what would be sent. */
    const bool works = !llm_is_dry_run() || info->kind == SUBJECT_ENDPOINT;
    const bool is_complete =
        run_list_todo(&run.book, rows, &run.todo, error) &&
        (!works || work(&run, request->jobs ? request->jobs : MAX(info->concurrency, 1), error));
    return run_conclude(&run.book, is_complete, true, error) &&
           (!request->shard || shard_note_run(&run.book, true, error));
}
