/* The indexes of tags and notes, for the store's own files. */
#pragma once

#include "assay/store/tags.h"
#include "db.h"

/* What the tables `verdict` and `rater` have as the task of tags. No other task is without a name, so a study
 * may still have a task of labels that is called "tags". */
#define NO_TASK ""
#define TAG_IS_LIVE(t) " (" VISIBLE(t) "AND NOT " REPLACED(t) ") "

void tags_index(Store *store, int64_t row, const Verdict *verdict);
/* Every name that was ever written. */
WrittenNames tags_written(Store *store, Arena *arena);
/* store_get_renames, with a sticky failure. */
Renames tags_renames(Store *store, Arena *arena);

/* `id` is the verdict's row. */
void notes_index(Store *store, int64_t row, int64_t id, const Verdict *verdict);
/* SQL's note_tokens(body): what notes_index keeps, or NULL. */
void notes_tokenize(sqlite3_context *context, int count, sqlite3_value **bodies);
/* The rows of `note`, from the verdicts of an older study. */
#define NOTES_OF_VERDICTS                                                                                    \
    "SELECT item, id AS verdict, batch, note_tokens(body) AS tokens FROM verdict"                            \
    " WHERE instr(body, '\"note\":') AND note_tokens(body) IS NOT NULL"
