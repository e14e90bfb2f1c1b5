/* Finds damage. All that the study keeps is read, verified and written into a scratch study by the code that
 * always writes it; then every index must say the same in both. */
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/store/corpus.h"
#include "assay/store/file/safety.h"
#include "assay/store/tags.h"
#include "scratch.h"
#include "store/amend/amending.h"

#include <string.h>

enum { MOST_LISTED = 20 };
#define SCRATCH_NAME "the check's copy in the temporary directory (TMPDIR)"

typedef struct {
    Store *study, *rebuilt;
    Arena *arena;
    VerdictRule *rule;
    const Progress *progress;
    Checkup *checkup;
} Checking;

static void note(const Checking *checking, const char *thing, const char *fault) {
    /* The store's own messages come with the study's name and a remedy, which are said once for all. */
    const char *start = strstr(fault, "is damaged ("), *end = strrchr(fault, ')');
    if (start && end > start) {
        start += strlen("is damaged (");
        fault = arena_copy(checking->arena, start, (size_t)(end - start));
    }
    if (checking->checkup->fault_count++ < MOST_LISTED)
        LIST_PUSH(checking->arena, &checking->checkup->faults,
                  arena_printf(checking->arena, "%s: %s", thing, fault));
}

/* A read of the study that failed is a finding. */
static bool was_read(const Checking *checking, const char *thing) {
    Error fault;
    if (db_check(checking->study, &fault))
        return true;
    note(checking, thing, fault.message);
    return false;
}

static void check_pages(const Checking *checking) {
    sqlite3_stmt *row = db_query(checking->study, "PRAGMA main.integrity_check(5)", NO_VALUES);
    while (db_next(checking->study, row)) {
        const char *line = string_or(column_text(checking->arena, row, 0), "");
        line = string_replace(checking->arena, line, "*** in database main ***\n", "");
        if (!string_equal(line, "ok"))
            note(checking, "the file", string_replace(checking->arena, line, "\n", "; "));
    }
    was_read(checking, "the file");
}

/* Rows from here on belong to unpublished work. */
#define FIRST_HIDDEN(column) "coalesce((SELECT " column " FROM batch), 1 << 62)"

static void check_links(const Checking *checking) {
    static const struct {
        const char *fault, *count;
    } links[] = {
        {"verdicts whose item is missing",
         "SELECT count(*) FROM verdict v WHERE" VISIBLE("v") "AND abs(item) NOT IN (SELECT id FROM item)"},
         {"sets whose item is missing",
          "SELECT count(*) FROM membership m WHERE" VISIBLE("m") "AND item NOT IN (SELECT id FROM item)"},
          {"texts whose item is missing",
           "SELECT count(*) FROM item_text WHERE item NOT IN (SELECT id FROM item)"},
          {"spans or words whose verdict is missing",
           "SELECT count(*) FROM (SELECT verdict FROM main.span UNION ALL SELECT verdict FROM verdict_words)"
           " WHERE verdict NOT IN (SELECT id FROM verdict)"},
          {"items that an unfinished import wrongly claims",
           "SELECT count(*) FROM item, batch b WHERE item.batch != b.id"
           " AND (item.id >= first_item OR source >= first_text OR prompt >= first_text)"},
        };
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const int64_t count = db_integer(checking->study, links[i].count, NO_VALUES);
        if (was_read(checking, links[i].fault) && count)
            note(checking, links[i].fault, string_count(checking->arena, count));
    }
}

static bool verify_item(Arena *arena, const Item *item, Error *fault) {
    Item rehashed = *item;
    item_identify(arena, &rehashed);
    return (uid_equal(rehashed.uid, item->uid) && string_equal(rehashed.id, item->id))
               ? item_validate(item, fault)
               : error_set(fault, "its text is not what was imported");
}

static bool rebuild_item(const Checking *checking, Arena *arena, int64_t row, Error *error) {
    Item item;
    VerdictList verdicts;
    Error fault;
    const bool is_sound = store_get_written_history(checking->study, arena, row, &item, &fault) &&
                          verify_item(arena, &item, &fault) &&
                          store_get_written_verdicts(checking->study, arena, row, &verdicts, &fault);
    const char *name = item.set && item.id ? arena_printf(arena, "item %s/%s", item.set, item.id)
                                           : arena_printf(arena, "the item in row %lld", (long long)row);
    if (!is_sound) {
        note(checking, name, fault.message);
        return true;
    }
    bool added = false;
    if (!store_add_written_item(checking->rebuilt, &item, &added, error)) {
        if (error->kind == ERROR_INPUT)
            note(checking, name, "its set has another item with that id");
        return error->kind == ERROR_INPUT;
    }
    checking->checkup->verdicts += (int64_t)verdicts.count;
    for (size_t i = 0; i < verdicts.count; i++)
        if (!checking->rule(&verdicts.items[i], &item, &fault))
            note(checking, name, fault.message);
        else if (!store_add_written_verdict(checking->rebuilt, item.row, &verdicts.items[i], NULL, error))
            return false;
    return store_yield(checking->rebuilt, error);
}

static bool rebuild_items(const Checking *checking, Error *error) {
    Store *study = checking->study;
    const int64_t last = db_integer(study, "SELECT max(id) FROM item", NO_VALUES);
    Arena arena = {0};
    bool ok = true;
    for (int64_t row = 0; ok && (row = db_integer(study, "SELECT id FROM item WHERE id > ?1 AND" VISIBLE("item") "ORDER BY id", VALUES(INT(row))));
                                 arena_clear(&arena)) {
        checking->checkup->items++;
        ok = rebuild_item(checking, &arena, row, error) &&
             progress_advance(checking->progress, "Checking items", row, last, error);
    }
    arena_free(&arena);
    was_read(checking, "the items");
    return ok;
}

static bool rebuild_records(const Checking *checking, Error *error) {
    RecordList records;
    Error fault;
    if (!store_list_written_records(checking->study, checking->arena, &records, &fault)) {
        note(checking, "the records", fault.message);
        return true;
    }
    checking->checkup->records = (int64_t)records.count;
    for (size_t i = 0; i < records.count; i++)
        if (!store_add_record(checking->rebuilt, &records.items[i], NULL, error))
            return false;
    return true;
}

/* Segments end where the study's do, so that their lists can be compared byte for byte. */
static bool rebuild_corpus(const Checking *checking, Error *error) {
    CorpusState state;
    Error fault;
    bool is_sound = store_corpus_state(checking->study, &state, &fault);
    Arena arena = {0}, scratch = {0};
    CorpusWriter *writer = corpus_writer_open(checking->rebuilt, &arena, error);
    bool ok = writer != NULL;
    for (int64_t number = 1; ok && is_sound && number <= state.passage_count;
         number++, arena_clear(&scratch)) {
        const bool ends_segment =
            db_integer(checking->study, "SELECT 1 FROM segment WHERE last_passage = ?1", VALUES(INT(number)));
        Hit passage;
        bool added = false;
        is_sound =
            store_get_passage(checking->study, &scratch, number, &passage, &fault) &&
            (string_equal(passage.id, uid_text(search_passage_uid(passage.title, passage.text)).text) ||
             error_set(&fault, "a passage from %s is not what was added", passage.origin));
        ok = !is_sound || (corpus_writer_add(writer, &passage, &added, error) &&
                           (!ends_segment || corpus_writer_finish(writer, error)) &&
                           progress_advance(checking->progress, "Checking the corpus", number,
                                            state.passage_count, error));
    }
    if (!is_sound)
        note(checking, "the corpus", fault.message);
    checking->checkup->passages = state.passage_count;
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}

#define UID_OF_ITEM(row) "(SELECT uid FROM item WHERE id = " row ")"
#define HASH_OF_TEXT(row) "(SELECT hash FROM shared_text WHERE id = " row ")"
/* See SELECT_VERDICTS for why one may be there twice. */
#define FIRST_OF_ITS_UID                                                                                     \
    VISIBLE("v") "AND NOT EXISTS (SELECT 1 FROM verdict w WHERE w.item = v.item AND w.uid = v.uid AND w.id " \
                 "< v.id AND" VISIBLE("w") ")"

/* Each gives the same rows in both studies, in any order. Row numbers differ, so hashes stand for them. */
static const struct {
    const char *name, *rows;
    bool is_hash; /* of something kept, which may be the side that changed */
    int64_t since_version;
} comparisons[] = {
    {"the sources and prompts",
     "SELECT uid, " HASH_OF_TEXT("source") "," HASH_OF_TEXT("prompt") " FROM item WHERE" VISIBLE("item") "AND" IS_PRESENT("id"), true, 1},
     {"the records", "SELECT kind, name, version, uid, run FROM record WHERE" VISIBLE("record"), true, 1},
      {"the index of removed items",
       "SELECT " UID_OF_ITEM("item") " FROM removed_item WHERE item < " FIRST_HIDDEN("first_item"), false,
       MEMBERSHIP_VERSION},
      {"the index of removals",
       "SELECT key, removal FROM removed_key k WHERE" VISIBLE("k"), false, MEMBERSHIP_VERSION},
       {"the index of renamed verdicts",
        "SELECT v.uid, n.body FROM renamed_verdict n JOIN verdict v ON v.id = verdict WHERE" FIRST_OF_ITS_UID,
        false, MEMBERSHIP_VERSION},
       {"the index of amended records",
        "SELECT uid, body FROM record WHERE uid IN (SELECT uid FROM written_record)", false,
        MEMBERSHIP_VERSION},
       {"the corpus",
        "SELECT last_passage, digest FROM segment WHERE" VISIBLE("segment"), true, CORPUS_VERSION},
        {"the index of clusters",
         "SELECT uid, source_key, question_key FROM item WHERE" VISIBLE("item"), false, 1},
         {"the index of verdicts",
          "SELECT " UID_OF_ITEM(
              "v.item") ", uid, task, rater, of_uid, part, repeat, origin, run, undoes, status, flagged,"
                        " span_count, value, score FROM verdict v WHERE" FIRST_OF_ITS_UID,
          false, 1},
         {"the index of spans",
          "SELECT v.uid, number, start_char, end_char, label, fine_label, span.rater, span.item = v.item "
          "FROM "
          "span JOIN verdict v ON v.id = "
          "verdict WHERE" FIRST_OF_ITS_UID,
          false, 1},
         {"the index of tags",
          "SELECT DISTINCT " UID_OF_ITEM("t.item") ", uid, name, generation FROM tag t WHERE" VISIBLE("t"), false, MEMBERSHIP_VERSION},
          {"the index of tagging steps",
           "SELECT uid, step FROM verdict v WHERE step IS NOT NULL AND" FIRST_OF_ITS_UID, false,
           MEMBERSHIP_VERSION},
          {"the index of notes",
           "SELECT DISTINCT v.uid, n.item = v.item, tokens FROM note n LEFT JOIN verdict v ON v.id = "
           "n.verdict WHERE" VISIBLE("n"), false, MEMBERSHIP_VERSION},
           {"the index of replaced verdicts",
            "SELECT DISTINCT " UID_OF_ITEM("r.item") ", replaced FROM replacement r WHERE" VISIBLE("r"),
                                                                                                   false, 1},
            {"the index of raters",
             "SELECT DISTINCT name, task, run, origin, has_words FROM rater WHERE" VISIBLE("rater"), false,
                                                                                           1},
             {"the index of fields",
              "SELECT " UID_OF_ITEM(
                  "f.item") ", field, value, number FROM item_facet f LEFT JOIN facet ON facet.id = f.facet"
                            " WHERE f.item < " FIRST_HIDDEN("first_item"),
              false, 1},
             {"the index of sets",
              "SELECT " UID_OF_ITEM("m.item") ", m.number, covers, field, facet.value FROM membership m LEFT "
                                              "JOIN json_each(facets) e"
                                              " LEFT JOIN facet ON facet.id = e.value WHERE" VISIBLE("m"), false, MEMBERSHIP_VERSION},
              {"the search index of items",
               "SELECT uid, term, offset FROM temp.item_tokens CROSS JOIN item ON id = doc WHERE" VISIBLE("item"), false, 1},
               {"the search index of sources",
                "SELECT hash, term, offset FROM temp.source_tokens CROSS JOIN shared_text ON id = doc WHERE "
                "id "
                "< " FIRST_HIDDEN("first_text"),
                false, 1},
               {"the corpus's lengths",
                "SELECT last_passage, lengths FROM segment WHERE" VISIBLE("segment"), false, CORPUS_VERSION},
                {"the corpus's index",
                 "SELECT after_passage, term, count, list FROM posting WHERE after_passage < (SELECT "
                 "max(last_passage) FROM segment WHERE" VISIBLE("segment") ")", false, CORPUS_VERSION},
};

static uint64_t hash_column(sqlite3_stmt *row, int column, uint64_t seed) {
    const int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER)
        return hash_bytes(&(int64_t){sqlite3_column_int64(row, column)}, sizeof(int64_t), seed);
    const void *bytes = sqlite3_column_blob(row, column);
    return hash_bytes(bytes ? bytes : "", (size_t)sqlite3_column_bytes(row, column), seed + (uint64_t)type);
}

static uint64_t sum_rows(Store *store, const char *sql) {
    uint64_t sum = 0;
    sqlite3_stmt *row = db_query(store, sql, NO_VALUES);
    while (!interrupt_requested() && db_next(store, row)) {
        uint64_t hash = 0;
        for (int column = 0; column < sqlite3_column_count(row); column++)
            hash = hash_column(row, column, hash);
        sum += hash;
    }
    sqlite3_reset(row);
    return sum;
}

static bool compare(const Checking *checking, Error *error) {
    search_expose_tokens(checking->study);
    search_expose_tokens(checking->rebuilt);
    bool has_wrong_hash = false;
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (checking->study->version < comparisons[i].since_version)
            continue;
        const bool agrees = sum_rows(checking->study, comparisons[i].rows) ==
                            sum_rows(checking->rebuilt, comparisons[i].rows);
        if (!db_check(checking->rebuilt, error) ||
            !progress_advance(checking->progress, "Checking indexes", (int64_t)i + 1, COUNT_OF(comparisons),
                              error))
            return false;
        if (was_read(checking, comparisons[i].name) && !agrees)
            note(checking, comparisons[i].name,
                 comparisons[i].is_hash ? "a hash does not match" : "it disagrees with what is kept");
        has_wrong_hash |= comparisons[i].is_hash && !agrees;
    }
    checking->checkup->only_indexes_differ = checking->checkup->fault_count > 0 && !has_wrong_hash;
    return true;
}

/* Each stage runs only on what the one before found sound, so that one fault is not told many times over. */
static bool check_state(Checking *checking, Error *error) {
    Checkup *checkup = checking->checkup;
    check_pages(checking);
    if (checkup->fault_count)
        return true;
    checkup->has_hidden_work = db_integer(checking->study, "SELECT count(*) FROM batch", NO_VALUES);
    check_links(checking);
    checking->rebuilt = store_open_scratch(SCRATCH_NAME, error);
    const bool ok = checking->rebuilt && store_begin_batch(checking->rebuilt, NULL, error) &&
                    store_end_batch(checking->rebuilt,
                                    rebuild_records(checking, error) && rebuild_items(checking, error) &&
                                        rebuild_corpus(checking, error),
                                    error) &&
                    (checkup->fault_count || compare(checking, error));
    store_close(checking->rebuilt);
    return ok;
}

bool store_check(Store *store, Arena *arena, VerdictRule *rule, const Progress *progress, Checkup *checkup,
                 Error *error) {
    *checkup = (Checkup){0};
    Checking checking = {
        .study = store, .arena = arena, .rule = rule, .progress = progress, .checkup = checkup};
    if (store->is_wal) {
        store_begin_snapshot(store);
        const bool ok = check_state(&checking, error);
        store_end_snapshot(store);
        return ok;
    }
    /* Under a rollback journal a long read would keep every writer out, so a copy is checked. */
    checking.study = store_open_scratch(store->path, error);
    if (!checking.study)
        return false;
    checking.study->version = store->version;
    bool ok = backup_pages(store, checking.study->db, SCRATCH_NAME, progress, error);
    if (ok)
        schema_adapt(checking.study);
    ok = ok && check_state(&checking, error);
    store_close(checking.study);
    return ok;
}
