/* Chooses what to take from a shard's pack, which is the verdicts of runs, and publishes those runs. */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "merge_state.h"
#include "shard_parts.h"

#include <inttypes.h>
#include <string.h>

/* The book by which the study would keep the run of that name and body. */
static bool open_book(const Merging *merging, const char *name, const cJSON *body, RunBook *book,
                      Error *error) {
    Arena *arena = merging->arena;
    const char *task = json_get_string(body, "probe"), *ending = record_run_name(arena, "", task);
    *book = (RunBook){.store = merging->store,
                      .arena = arena,
                      .progress = merging->progress,
                      .summary = ARENA_NEW(arena, ScoreSummary, 1),
                      .task = task,
                      .body = body};
    if (!uid_parse(string_or(json_get_string(body, "run"), ""), &book->summary->run) ||
        !string_ends(name, ending) || string_equal(name, ending))
        return error_set(error, "one of its records is damaged");
    book->summary->rater = arena_copy(arena, name, strlen(name) - strlen(ending));
    return run_check_rater(book, error);
}

static const char *merged_name(Arena *arena, Uid group, int64_t number) {
    return arena_printf(arena, "%s/%" PRId64, uid_text(group).text, number);
}

static ShardedRun *find_run(const Merging *merging, const RunBook *book, Uid group, int64_t count) {
    ShardedRuns *runs = merging->runs;
    for (size_t i = 0; i < runs->count; i++)
        if (uid_equal(runs->items[i].group, group))
            return &runs->items[i];
    LIST_PUSH(merging->arena, runs,
              (ShardedRun){.name = record_run_name(merging->arena, book->summary->rater, book->task),
                           .body = book->body,
                           .group = group,
                           .count = count});
    return &runs->items[runs->count - 1];
}

static bool note_shard(Merging *merging, const Record *identity, const Record *asked, Error *error) {
    Arena *arena = merging->arena;
    Shard shard = {0};
    RunBook book;
    if (!shard_parse(arena, identity->name, &shard, &(Error){0}))
        return error_set(error, "one of its records is damaged");
    if (!open_book(merging, asked->name, json_get(asked->body, "of"), &book, error))
        return false;
    Uid group = uid_add_string(book.summary->run, json_get_string(identity->body, "selection"));
    group = uid_add_integer(uid_add_string(group, asked->name), shard.count);
    ShardedRun *run = find_run(merging, &book, group, shard.count);
    if (!json_get(asked->body, "judged")) {
        merging->file->is_unfinished = true;
        return true;
    }
    const char *name = merged_name(arena, group, shard.number);
    const double judged = json_get_number(asked->body, "judged", 0);
    Record earlier;
    if (!store_get_record(merging->store, arena, RECORD_MERGED_SHARD, name, &earlier, error))
        return false;
    if (earlier.body && json_get_number(earlier.body, "judged", 0) >= judged)
        return true;
    run->has_news = true;
    cJSON *body = json_new_object(arena);
    json_set(body, "rater", cJSON_CreateString(book.summary->rater));
    json_set(body, "shard", cJSON_CreateString(identity->name));
    json_set(body, "judged", cJSON_CreateNumber(judged));
    json_set(body, "failed", cJSON_CreateNumber(json_get_number(asked->body, "failed", 0)));
    return store_revise_record(merging->store, RECORD_MERGED_SHARD, name, body, error);
}

/* As in one process, a run that has verdicts takes its name at once if no other run has it. */
static bool publish_if_first(Merging *merging, const Record *record, Error *error) {
    RunBook book;
    Record asked;
    if (!store_get_record(merging->from, merging->arena, RECORD_SHARD_RUN, record->name, &asked, error))
        return false;
    /* As it was asked for, it has its selection too. */
    const cJSON *of = json_get(asked.body, "of");
    const bool is_asked = string_equal(json_get_string(of, "run"), json_get_string(record->body, "run"));
    if (!open_book(merging, record->name, is_asked ? of : record->body, &book, error))
        return false;
    book.summary->known = 1;
    return run_publish(&book, false, error);
}

bool merge_shard_begin(Merging *merging, Error *error) {
    const RecordList *records = &merging->records;
    Record identity;
    bool has_begun = false;
    bool ok =
        store_get_record(merging->from, merging->arena, RECORD_SHARD, merging->file->shard, &identity, error);
    for (size_t i = 0; ok && i < records->count; i++) {
        const Record *record = &records->items[i];
        const bool is_in_force = i + 1 == records->count || !string_equal(record[1].kind, record->kind) ||
                                 !string_equal(record[1].name, record->name);
        has_begun |= string_equal(record->kind, RECORD_SHARD_RUN);
        if (is_in_force && string_equal(record->kind, RECORD_RUN))
            ok = publish_if_first(merging, record, error);
        else if (is_in_force && string_equal(record->kind, RECORD_SHARD_RUN))
            ok = note_shard(merging, &identity, record, error);
    }
    merging->file->is_unfinished |= !has_begun;
    return ok;
}

/* A model need not repeat itself, so what the study has of a run on an item stands. */
static bool has_run(const VerdictList *stored, const Verdict *given) {
    for (size_t i = 0; uid_is_set(given->run) && i < stored->count; i++)
        if (uid_equal(stored->items[i].run, given->run) && string_equal(stored->items[i].rater, given->rater))
            return true;
    return false;
}

static bool check_rater_once(Merging *merging, Arena *arena, const Verdict *verdict, Error *error) {
    const RunBook book = {.store = merging->store,
                          .summary = &(ScoreSummary){.rater = verdict->rater},
                          .task = task_type_has_shape(verdict->type, SHAPE_PROBE) ? verdict->task : NULL};
    const char *name = record_run_name(arena, verdict->rater, book.task);
    return (*map_put_string(merging->arena, &merging->checked_runs, name))++ || run_check_rater(&book, error);
}

bool merge_shard_item(Merging *merging, Arena *arena, MergeItem *item, Error *error) {
    if (!item->ours.row)
        merge_omit(merging, "items that the study does not have");
    for (size_t i = 0; item->ours.row && i < item->given.count; i++) {
        const Verdict *given = &item->given.items[i];
        if (verdicts_find_uid(&item->stored, given->uid) || has_run(&item->stored, given))
            merging->file->known_verdicts++;
        else if (given->origin != ORIGIN_MACHINE || !uid_is_set(given->run))
            merge_omit(merging, arena_printf(arena, "verdicts by %s, which no run gave", given->rater));
        else if (!check_rater_once(merging, arena, given, error))
            return false;
        else
            LIST_PUSH(arena, &item->taken, *given);
    }
    return true;
}

static int64_t read_count(const cJSON *body, const char *key) {
    return (int64_t)CLAMP(json_get_number(body, key, 0), 0, INT32_MAX);
}

static bool settle_run(const Merging *merging, ShardedRun *run, Error *error) {
    Arena *arena = merging->arena;
    RunBook book;
    if (!open_book(merging, run->name, run->body, &book, error))
        return false;
    for (int64_t number = 1; number <= run->count; number++) {
        Record merged;
        if (!store_get_record(merging->store, arena, RECORD_MERGED_SHARD,
                              merged_name(arena, run->group, number), &merged, error))
            return false;
        if (!merged.body)
            LIST_PUSH(arena, &run->missing, number);
        book.summary->known += read_count(merged.body, "judged");
        run->failed += read_count(merged.body, "failed");
    }
    /* Merging the same packs again must not displace a later run. */
    const bool ok = run_publish(&book, run->missing.count == 0 && run->has_news, error);
    run->is_published = book.summary->is_published;
    return ok;
}

bool merge_shards_end(const Merging *merging, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < merging->runs->count; i++)
        ok = settle_run(merging, &merging->runs->items[i], error);
    return ok;
}
