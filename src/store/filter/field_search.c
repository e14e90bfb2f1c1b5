/* Finds the items whose field has a value, starts so or passes a comparison. Few values are looked up in each
 * window. Where there are many, as with a latency, their items are gathered first, in slices. */
#include "assay/base/strings.h"
#include "terms.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_FACETS_PER_WINDOW = 32, SLICE = 4096, WORD_BITS = 64 };

struct FieldSearch {
    Arena *arena;
    const Query *leaf;
    const char *field, *value;
    IntList facets;      /* sorted */
    const char *listing; /* while the table of facets is being read from `after_facet` on; else NULL */
    int64_t after_facet;
    size_t gathered;   /* the facets whose items are in `rows` */
    int64_t after_row; /* of the next one's */
    Map rows;          /* a bit for each, by the row over WORD_BITS */
};

#define HAS_START " value COLLATE NOCASE >= ?4 AND value COLLATE NOCASE < ?4 || x'F8' "
#define IN_RANGE " number BETWEEN ?5 AND ?6 "
#define BY_INDEX(condition) "SELECT id FROM facet WHERE field = ?3 AND" condition "LIMIT ?2"
#define BY_SLICE(condition)                                                                                  \
    "SELECT id FROM facet NOT INDEXED WHERE id > ?1 AND id <= ?1 + ?2 AND field = ?3 AND" condition

static void list_facets(Store *store, FieldSearch *search, const char *sql) {
    const NumberBounds bounds = bounds_of(search->leaf);
    db_gather(store, search->arena,
              db_query(store, sql,
                       VALUES(INT(search->after_facet), INT(SLICE), TEXT(search->field), TEXT(search->value),
                              REAL(bounds.least), REAL(bounds.greatest))),
              &search->facets);
}

static bool has_few_values(Store *store, const char *field) {
    return !db_integer(store, "SELECT 1 FROM facet WHERE field = ?1 LIMIT 1 OFFSET ?2",
                       VALUES(TEXT(field), INT(SLICE - 1)));
}

FieldSearch *field_search_open(Store *store, Arena *arena, const Query *leaf, const char *field) {
    FieldSearch *search = ARENA_NEW(arena, FieldSearch, 1);
    *search = (FieldSearch){arena, leaf, field, .value = facet_value(arena, leaf->value)};
    if (leaf->comparison == COMPARE_EQUAL)
        list_facets(store, search,
                    leaf->is_prefix ? BY_INDEX(HAS_START) : BY_INDEX(" value = ?4 COLLATE NOCASE "));
    /* 0.70 finds 0.7, but a long id must not find its neighbours by rounding. */
    double number = 0;
    const bool is_numeric = search->facets.count == 0 && !leaf->is_prefix &&
                            string_to_number(leaf->value, &number) &&
                            (leaf->comparison != COMPARE_EQUAL || fabs(number) < 1e15);
    if (is_numeric && has_few_values(store, field)) {
        list_facets(store, search, BY_INDEX(IN_RANGE));
    } else if (is_numeric || (leaf->is_prefix && search->facets.count == SLICE)) {
        search->facets.count = 0;
        search->listing = is_numeric ? BY_SLICE(IN_RANGE) : BY_SLICE(HAS_START);
    }
    LIST_SORT(&search->facets, integer_compare);
    return search;
}

static void read_facets(Store *store, FieldSearch *search) {
    list_facets(store, search, search->listing);
    const int64_t next = db_integer(store, "SELECT min(id) FROM facet WHERE id > ?1 + ?2",
                                    VALUES(INT(search->after_facet), INT(SLICE)));
    search->after_facet = next - 1;
    search->listing = next > 0 ? search->listing : NULL;
}

static void read_rows(Store *store, FieldSearch *search) {
    for (int read = 0; read < SLICE && search->gathered < search->facets.count; read++) {
        sqlite3_stmt *found = db_query(
            store, "SELECT item FROM item_facet WHERE facet = ?1 AND item > ?2 ORDER BY item LIMIT ?3",
            VALUES(INT(search->facets.items[search->gathered]), INT(search->after_row), INT(SLICE)));
        int count = 0;
        for (; db_next(store, found); count++) {
            search->after_row = sqlite3_column_int64(found, 0);
            const int64_t word = search->after_row / WORD_BITS;
            int64_t *bits = map_put(search->arena, &search->rows, &word, sizeof word);
            *bits = (int64_t)((uint64_t)*bits | UINT64_C(1) << search->after_row % WORD_BITS);
        }
        read += count;
        search->gathered += count < SLICE;
        search->after_row = count < SLICE ? 0 : search->after_row;
    }
}

static bool is_ready(const FieldSearch *search) {
    return !search->listing &&
           (search->facets.count <= MOST_FACETS_PER_WINDOW || search->gathered == search->facets.count);
}

bool field_search_read(Store *store, FieldSearch *search) {
    if (search->listing)
        read_facets(store, search);
    else if (!is_ready(search))
        read_rows(store, search);
    return is_ready(search);
}

void field_search_mark(Store *store, const FieldSearch *search, const RowWindow *window, bool *marks) {
    for (size_t i = 0; search->gathered == 0 && i < search->facets.count; i++)
        window_mark_found(store, window,
                          db_query(store,
                                   "SELECT item FROM item_facet WHERE facet = ?3 AND item BETWEEN ?1 AND ?2",
                                   VALUES(INT(window->first_row), INT(window_last_row(window)),
                                          INT(search->facets.items[i]))),
                          marks);
    const int64_t *bits = NULL;
    for (size_t i = 0; search->rows.count && i < window->size; i++) {
        const int64_t row = window->first_row + (int64_t)i, word = row / WORD_BITS;
        if (i == 0 || row % WORD_BITS == 0)
            bits = map_find(&search->rows, &word, sizeof word);
        marks[i] = bits && (uint64_t)*bits >> row % WORD_BITS & 1U;
    }
}

bool field_search_matches(const FieldSearch *search, const MembershipEntry *membership, bool matches_first) {
    const Query *leaf = search->leaf;
    if (membership->facets.count == 0 && string_equal(search->field, "set"))
        return leaf->comparison == COMPARE_EQUAL &&
               strncasecmp(membership->set, leaf->value, strlen(leaf->value) + !leaf->is_prefix) == 0;
    for (size_t i = 0; search->facets.count && i < membership->facets.count; i++)
        if (bsearch(&membership->facets.items[i], search->facets.items, search->facets.count, sizeof(int64_t),
                    integer_compare))
            return true;
    return membership->facets.count == 0 && matches_first;
}
