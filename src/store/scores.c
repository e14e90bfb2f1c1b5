/* Looks at all the scores of a rater at once. */
#include "assay/store/scores.h"

#include "db.h"

bool store_scores_are_shares(Store *store, const char *rater, const char *task, bool *are_shares,
                             Error *error) {
    *are_shares = !db_integer(store,
                              "SELECT 1 FROM verdict v WHERE rater = ?1 AND score IS NOT NULL"
                              " AND (score < 0 OR score > 1) AND task = ?2 AND" VISIBLE(
                                  "v") "AND" OF_LATEST_RUN("v", "rater") "LIMIT 1",
                              VALUES(TEXT(rater), TEXT(task)));
    return db_check(store, error);
}
