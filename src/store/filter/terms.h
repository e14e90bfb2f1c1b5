/* The leaves of a query: each is checked once, and then marks its matches in one window of rows after
 * another. */
#pragma once

#include "assay/store/filter/filter.h"
#include "store/memberships.h"

/* A run of consecutive row numbers. */
typedef struct {
    int64_t first_row;
    size_t size;
} RowWindow;

static inline int64_t window_last_row(const RowWindow *window) {
    return window->first_row + (int64_t)(window->size - 1);
}
/* Sets marks[row - first_row] for the rows of the window that the statement gives. */
void window_mark_found(Store *store, const RowWindow *window, sqlite3_stmt *found, bool *marks);
/* [size]: each row's shared text; 0 for an item without one, and -1 for a row that is no item. */
const int64_t *window_sources(Store *store, Arena *arena, const RowWindow *window);
/* memberships_list, with only those of an item's that the filter matches, unless none does. It may be NULL.
 */
MembershipEntries filter_list_memberships(Store *store, const Filter *filter, Arena *arena,
                                          const RowWindow *window);

typedef struct Prefix Prefix;

/* The search for the tokens that start so. NULL if the rows' numbers are too large to give each a bit. */
Prefix *prefix_open(Store *store, Arena *arena, const char *start);
/* Reads a slice of the index, and tells whether all of it has been read. */
bool prefix_read(Store *store, Prefix *prefix);
void prefix_mark(Store *store, const Prefix *prefix, const RowWindow *window, bool *marks);

/* The numbers that pass a leaf's comparison, both ends included. */
typedef struct {
    double least, greatest;
} NumberBounds;
NumberBounds bounds_of(const Query *leaf);

typedef struct FieldSearch FieldSearch;

/* The search for a leaf on a field of the `facet` table. It borrows its arguments. */
FieldSearch *field_search_open(Store *store, Arena *arena, const Query *leaf, const char *field);
/* Reads a slice of the index, and tells whether the search can now mark and match. */
bool field_search_read(Store *store, FieldSearch *search);
void field_search_mark(Store *store, const FieldSearch *search, const RowWindow *window, bool *marks);
/* For any membership but an item's first. */
bool field_search_matches(const FieldSearch *search, const MembershipEntry *membership, bool matches_first);

typedef struct FilterTerm FilterTerm;

/* Checks the leaf's field or raters against the study. NULL on failure. */
FilterTerm *term_prepare(Store *store, Arena *arena, const Query *leaf, const FilterScope *scope,
                         Error *error);
/* Whether it must look at every verdict in a window, where others read only their matches from an index. */
bool term_is_slow(const FilterTerm *term);
/* The least of a tree's terms holds for the tree. */
typedef enum {
    TERM_UNREADY,
    TERM_SLOW /* term_mark is right, but reads the texts themselves */,
    TERM_READY
} TermState;
/* Does a few milliseconds of what is left to prepare. */
TermState term_advance(Store *store, FilterTerm *term);
/* Sets marks[row - first_row] for the rows that match in their first membership, and perhaps for rows that do
 * not exist. */
void term_mark(Store *store, const FilterTerm *term, const RowWindow *window, bool *marks);
/* The field of a term whose answer can differ between an item's memberships; NULL for any other term. */
const char *term_membership_field(const FilterTerm *term);
/* Whether it matches there, given whether it does in the item's first membership. */
bool term_matches_membership(const FilterTerm *term, const MembershipEntry *membership, bool matches_first);
