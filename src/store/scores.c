/* Looks at all the scores or labels of a rater at once. */
#include "assay/store/scores.h"

#include "assay/base/strings.h"
#include "assay/store/amend.h"
#include "db.h"

bool store_scores_are_shares(Store *store, const char *rater, const char *task, bool *are_shares,
                             Error *error) {
    *are_shares = !db_integer(store, "SELECT 1 FROM verdict v WHERE rater = ?1 AND score IS NOT NULL"
                                     " AND (score < 0 OR score > 1) AND task = ?2 AND" HEAD("v") "LIMIT 1", VALUES(TEXT(rater), TEXT(task)));
    return db_check(store, error);
}

bool store_list_labels(Store *store, Arena *arena, const char *rater, const char *task, size_t most,
                       StringList *labels, Error *error) {
    *labels = (StringList){0};
    sqlite3_stmt *found =
        db_query(store, "SELECT DISTINCT value COLLATE NOCASE FROM verdict v WHERE rater = ?1 AND value IS "
                        "NOT NULL AND task = ?2"
                        " AND status = 0 AND" HEAD("v") " ORDER BY 1 LIMIT ?3",
                                                   VALUES(TEXT(rater), TEXT(task), INT((int64_t)most)));
    while (db_next(store, found))
        LIST_PUSH(arena, labels, column_text(arena, found, 0));
    return db_check(store, error);
}

bool store_list_task_labels(Store *store, Arena *arena, const char *task, StringList *labels, Error *error) {
    /* clang-format off */
    static const char sql[] =
        "SELECT value FROM verdict v WHERE task = ?1 AND value IS NOT NULL AND" VISIBLE("v")
        "UNION SELECT iif(fine, fine_label, label) FROM span JOIN verdict v ON v.id = verdict,"
        " (SELECT 0 AS fine UNION SELECT 1) WHERE task = ?1 AND" VISIBLE("v");
    /* clang-format on */
    sqlite3_stmt *found = db_query(store, sql, VALUES(TEXT(task)));
    while (db_next(store, found))
        if (sqlite3_column_text(found, 0))
            strings_add_unique(arena, labels, column_text(arena, found, 0));
    return db_check(store, error);
}
