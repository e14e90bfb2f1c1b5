/* Makes a shard's pack: a small study with the shard's items, in which a run then goes on as in any other. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/study/select.h"
#include "shard_parts.h"

#include <inttypes.h>
#include <string.h>

bool shard_parse(Arena *arena, const char *text, Shard *shard, Error *error) {
    const char *slash = strchr(text, '/');
    return (slash && string_to_integer(arena_copy(arena, text, (size_t)(slash - text)), &shard->number) &&
            string_to_integer(slash + 1, &shard->count) && shard->number >= 1 &&
            shard->number <= shard->count && shard->count <= MOST_SHARDS) ||
           error_usage(error, "a shard is I/N, as in 3/8, with I from 1 to N and N at most %d, not \"%s\"",
                       MOST_SHARDS, text);
}

/* Dealing the items out in turn gives each shard a like share of every set, and so of the long texts. */
static bool deal(Shard *shard, Arena *arena, const IntList *rows, const Progress *progress, Uid *selection,
                 Error *error) {
    Arena scratch = {0};
    bool ok = true;
    store_begin_snapshot(shard->study);
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        Item item = {0};
        ok = progress_advance(progress, "Choosing items", (int64_t)i, (int64_t)rows->count, error) &&
             store_get_item(shard->study, &scratch, rows->items[i], ITEM_BRIEF, &item, error);
        *selection = uid_add(*selection, &item.uid, sizeof item.uid);
        if ((int64_t)i % shard->count == shard->number - 1)
            LIST_PUSH(arena, &shard->study_rows, rows->items[i]);
    }
    store_end_snapshot(shard->study);
    arena_free(&scratch);
    return ok;
}

static bool check_pack(const Shard *shard, Arena *arena, const Record *ours, Error *error) {
    RecordList shards, all;
    IntList rows = {0};
    if (!store_list_records(shard->pack, arena, RECORD_SHARD, &shards, error))
        return false;
    if (shards.count == 0)
        return store_list_records(shard->pack, arena, NULL, &all, error) &&
               selection_rows(shard->pack, arena, &(Selection){0}, &rows, error) &&
               (rows.count + all.count == 0 ||
                error_set(error, "%s exists and is no shard's pack; give -o another name", shard->path));
    if (!string_equal(shards.items[0].name, ours->name))
        return error_set(error, "%s is the pack of shard %s; give each shard a file of its own", shard->path,
                         shards.items[0].name);
    return uid_equal(record_uid(&shards.items[0]), record_uid(ours)) ||
           error_set(error,
                     "%s was begun on other items than are selected now; merge it, so that its work is not "
                     "done again, and give -o another name",
                     shard->path);
}

static bool copy_items(Shard *shard, Arena *arena, const Progress *progress, Error *error) {
    const IntList *rows = &shard->study_rows;
    Arena scratch = {0};
    bool ok = true, added = false;
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        Item item = {0};
        ok = progress_advance(progress, "Packing", (int64_t)i, (int64_t)rows->count, error) &&
             store_get_item(shard->study, &scratch, rows->items[i], ITEM_WHOLE, &item, error) &&
             store_add_item(shard->pack, &item, &added, error) && store_yield(shard->pack, error);
        LIST_PUSH(arena, &shard->rows, item.row);
    }
    arena_free(&scratch);
    return ok;
}

static void close_pack(void *pack) {
    store_close(pack);
}

bool shard_open(Shard *shard, Store *study, Arena *arena, const IntList *rows, const Progress *progress,
                Error *error) {
    Uid selection = {0};
    shard->study = study;
    if (file_is_same(shard->path, store_path(study)))
        return error_set(error, "%s is the study itself; give -o another name", shard->path);
    if (!deal(shard, arena, rows, progress, &selection, error) ||
        !(shard->pack = store_open(shard->path, STORE_CREATE, error)))
        return false;
    arena_defer(arena, close_pack, shard->pack);
    cJSON *body = json_new_object(arena);
    json_set(body, "selection", cJSON_CreateString(uid_text(selection).text));
    const Record record = {RECORD_SHARD,
                           arena_printf(arena, "%" PRId64 "/%" PRId64, shard->number, shard->count), 1, body};
    return check_pack(shard, arena, &record, error) && store_drop_log(shard->pack, error) &&
           store_begin_batch(shard->pack, progress, error) &&
           store_end_batch(shard->pack,
                           copy_items(shard, arena, progress, error) &&
                               store_add_record(shard->pack, &record, NULL, error),
                           error);
}

static bool borrow_item(const Shard *shard, Arena *arena, size_t place, const char *rater, Uid run,
                        Error *error) {
    const int64_t row = shard->rows.items[place];
    const VerdictRequest wanted = {.rater = rater, .with_words = true, .with_history = true};
    VerdictList verdicts = {0};
    bool has = false;
    bool ok = (!uid_is_set(run) || store_has_run_verdict(shard->pack, row, rater, run, &has, error)) &&
              (has || store_get_verdicts(shard->study, arena, shard->study_rows.items[place], wanted,
                                         &verdicts, error));
    for (size_t i = 0; ok && i < verdicts.count; i++)
        if (uid_equal(verdicts.items[i].run, run))
            ok = store_add_verdict(shard->pack, row, &verdicts.items[i], NULL, error);
    return ok;
}

bool shard_borrow(const Shard *shard, const char *rater, Uid run, const Progress *progress, Error *error) {
    if (!store_begin_batch(shard->pack, progress, error))
        return false;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < shard->rows.count; i++, arena_clear(&scratch))
        ok = progress_advance(progress, "Packing", (int64_t)i, (int64_t)shard->rows.count, error) &&
             borrow_item(shard, &scratch, i, rater, run, error) && store_yield(shard->pack, error);
    arena_free(&scratch);
    return store_end_batch(shard->pack, ok, error);
}

bool shard_enter(const Shard *shard, RunBook *book, Error *error) {
    book->store = shard->pack;
    return shard_borrow(shard, book->summary->rater, book->summary->run, book->progress, error);
}

bool shard_note_run(const RunBook *book, bool is_finished, Error *error) {
    const ScoreSummary *summary = book->summary;
    cJSON *body = json_new_object(book->arena);
    json_set_copy(body, "of", book->body);
    if (is_finished) {
        json_set(body, "judged", cJSON_CreateNumber((double)(summary->scored + summary->known)));
        json_set(body, "failed", cJSON_CreateNumber((double)summary->failed));
    }
    return store_revise_record(book->store, RECORD_SHARD_RUN,
                               record_run_name(book->arena, summary->rater, book->task), body, error);
}
