/* Looks at all the scores or labels of a rater at once. */
#include "assay/store/scores.h"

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
