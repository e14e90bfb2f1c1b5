/* The terms that look at tags and notes. */
#pragma once

#include "terms.h"

typedef struct TagSearch TagSearch;

/* For tagged:NAME and tagged:PREFIX*. */
TagSearch *tag_search_open(Store *store, Arena *arena, const Query *leaf);
void tag_search_mark(Store *store, const TagSearch *search, const RowWindow *window, bool *marks);

typedef struct NoteSearch NoteSearch;

/* For the notes with those tokens in a row. A blind scope finds only its person's, on its task. */
NoteSearch *note_search_open(Arena *arena, const StringList *tokens, bool is_prefix,
                             const FilterScope *scope);
void note_search_mark(Store *store, const NoteSearch *search, const RowWindow *window, bool *marks);

/* store_count_values for the tags, in no order. `is_wanted` is [last_row + 1]. */
bool tags_count(Store *store, Arena *arena, const bool *is_wanted, int64_t last_row, const Progress *progress,
                ValueCounts *counts, Error *error);
