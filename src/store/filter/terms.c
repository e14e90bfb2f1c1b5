/* What each kind of query term means, in SQL over the indexes. */
#include "terms.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/store/tags.h"
#include "assay/text/normalize.h"
#include "store/amend/amending.h"
#include "store/plan_reader.h"
#include "tag_search.h"

#include <stdlib.h>
#include <string.h>

/* With more ids than this that start so, each window is searched for them. */
enum { MOST_GATHERED_IDS = 4096 };

struct FilterTerm {
    const Query *leaf;
    const char
        *sql; /* gives the items from ?1 to ?2; ?3 and ?4 are `first` and `second`, ?5 and ?6 its bounds_of */
    const char *first, *second;
    FieldSearch *field;
    TodoSearch *todo;
    TagSearch *tags;
    NoteSearch *notes;
    IntList rows;      /* sorted */
    IntList sources;   /* sorted: those that have the text, unless `asks_sources` */
    bool asks_sources; /* in each window */
    Prefix *prefix;
    const char *whole_phrase; /* which the texts that `sql` finds are then read for; or NULL */
};

/* clang-format off */
#define IN_WINDOW(v) " " v ".item BETWEEN ?1 AND ?2 "
#define ANSWER(v) " " v ".status = 0 AND " v ".repeat = 0 AND" HEAD(v)
#define RATERS_ANSWERS "SELECT item FROM verdict v WHERE rater = ?3 AND" IN_WINDOW("v") "AND"
#define PASSES(x) " " x " BETWEEN ?5 AND ?6 "
#define SPANS_WITH(column) \
    "SELECT s.item FROM span s CROSS JOIN verdict v ON v.id = s.verdict WHERE s.rater = ?3" \
    " AND s." column " = ?4 COLLATE NOCASE AND" IN_WINDOW("s") "AND" ANSWER("v")
#define RIVALLED(v) \
    " EXISTS (SELECT 1 FROM verdict w WHERE w.rater = " v ".rater AND w.item = " v ".item" \
    " AND w.uid != " v ".uid AND w.task = " v ".task AND w.of_uid = " v ".of_uid AND w.part IS " v ".part" \
    " AND w.repeat = " v ".repeat AND w.status != 2 AND" HEAD("w") \
    " AND NOT same_answer(" PRESENT_BODY("w") "," PRESENT_BODY(v) ")) "
/* The answers of ?3 (a) and of ?4 (b) to the same question. Without the "+", SQLite seeks b in the whole window
 * for each a. */
#define PAIRS_WHERE(condition) \
    "SELECT a.item FROM verdict a CROSS JOIN verdict b" \
    " ON b.rater = ?4 AND b.item = +a.item AND b.task = a.task AND b.of_uid = a.of_uid AND b.part IS a.part" \
    " WHERE a.rater = ?3 AND" IN_WINDOW("a") "AND (" condition ") AND" ANSWER("a") "AND" ANSWER("b") \
    "AND NOT" RIVALLED("a") "AND NOT" RIVALLED("b")
/* verdict_unplaced_count. Few verdicts have the word, and only those are parsed. */
#define UNPLACED(v) \
    " iif(instr(" v ".body, '\"unplaced\"'), coalesce(json_array_length(" v ".body, '$.unplaced'), 0), 0) "
#define NO_CITATION(s) " " s ".label IS NOT '" LABEL_CITATION "' "
/* The spans that are no citations, or NULL without a list. As above, the index is asked about few verdicts. */
#define PLACED(v) \
    " (" v ".span_count - iif(" v ".span_count > 0 AND instr(" PRESENT_BODY(v) ", '\"" LABEL_CITATION "\"')," \
    " (SELECT count(*) FROM span c WHERE c.verdict = " v ".id AND NOT" NO_CITATION("c") "), 0)) "
/* A quote without a place might be any of b's spans, and any of a's spans might be one of b's quotes. */
#define UNTOUCHED(a, b) \
    "((" UNPLACED(a) "> 0 AND" PLACED(b) "= 0 AND" PLACED(a) "= 0" \
    " OR " a ".span_count > 0 AND " b ".span_count >= 0 AND EXISTS (SELECT 1 FROM span s" \
    " WHERE s.verdict = " a ".id AND" NO_CITATION("s") "AND NOT EXISTS (SELECT 1 FROM span t" \
    " WHERE t.verdict = " b ".id AND" NO_CITATION("t") \
    " AND t.start_char < s.end_char AND s.start_char < t.end_char))) AND" UNPLACED(b) "= 0)"
#define WHOSE " (?3 IS NULL OR v.rater = ?3) AND (?4 IS NULL OR v.task = ?4) AND"
#define SET_ASIDE \
    "SELECT item FROM verdict v INDEXED BY verdict_set_aside WHERE (flagged OR status = 1)" \
    " AND" IN_WINDOW("v") "AND" WHOSE

static const char *const sql_of_kind[QUERY_KIND_COUNT] = {
    [QUERY_TEXT] = "SELECT rowid FROM item_search WHERE item_search MATCH ?3 AND rowid BETWEEN ?1 AND ?2",
    [QUERY_RATER] = RATERS_ANSWERS ANSWER("v"),
    [QUERY_LABEL] = RATERS_ANSWERS " value = ?4 COLLATE NOCASE AND" ANSWER("v")
        "UNION ALL " SPANS_WITH("label") "UNION ALL " SPANS_WITH("fine_label"),
    /* The "+" keeps SQLite to the index of scores. */
    [QUERY_SCORE] = "WITH RECURSIVE block (number) AS (SELECT ?1 >> 10 UNION ALL SELECT number + 1 FROM block"
        " WHERE number < ?2 >> 10) SELECT item FROM block CROSS JOIN verdict v WHERE rater = ?3"
        " AND item >> 10 = number AND" PASSES("score") "AND +item BETWEEN ?1 AND ?2 AND" ANSWER("v"),
    [QUERY_SPANS] = RATERS_ANSWERS PASSES(PLACED("v") "+" UNPLACED("v")) "AND part IS NULL AND" ANSWER("v"),
    [QUERY_MISSED] = PAIRS_WHERE(UNTOUCHED("b", "a")),
    [QUERY_SPURIOUS] = PAIRS_WHERE(UNTOUCHED("a", "b")),
    [QUERY_DISAGREE] = PAIRS_WHERE("a.value != b.value OR " UNTOUCHED("a", "b") " OR " UNTOUCHED("b", "a")),
    [QUERY_TODO] = "SELECT id FROM item WHERE id BETWEEN ?1 AND ?2 AND NOT EXISTS (SELECT 1 FROM verdict v"
        " WHERE v.item = item.id AND" WHOSE " status != 2"
        " AND (?3 IS NOT NULL OR (origin != 2 AND rater != '" RATER_GOLD "')) AND" HEAD("v") ")",
    [QUERY_SKIPPED] = SET_ASIDE " status = 1 AND" HEAD("v"),
    [QUERY_FLAGGED] = SET_ASIDE " flagged AND" HEAD("v"),
    [QUERY_CONFLICT] = "SELECT item FROM verdict v WHERE" IN_WINDOW("v") "AND" WHOSE " status != 2"
        " AND" RIVALLED("v") "AND" HEAD("v"),
};
/* clang-format on */

/* An older study is read without that index. */
static const char scores_without_index[] = RATERS_ANSWERS PASSES("score") "AND" ANSWER("v");

NumberBounds bounds_of(const Query *leaf) {
    const double number = leaf->number;
    const bool takes_equal = leaf->comparison & COMPARE_EQUAL;
    return (NumberBounds){leaf->comparison & COMPARE_LESS ? -INFINITY
                          : takes_equal                   ? number
                                                          : nextafter(number, INFINITY),
                          leaf->comparison & COMPARE_GREATER ? INFINITY
                          : takes_equal                      ? number
                                                             : nextafter(number, -INFINITY)};
}

#define STARTS_WITH_VALUE(x) " " x " >= ?4 AND " x " < ?4 || x'F8' "

static void prepare_id(Store *store, Arena *arena, FilterTerm *term) {
    const Query *leaf = term->leaf;
    term->second = leaf->value;
    if (leaf->comparison != COMPARE_EQUAL) {
        term->sql = "SELECT id FROM item WHERE id BETWEEN ?1 AND ?2 AND name GLOB '*[0-9]' AND name NOT GLOB "
                    "'*[^0-9.-]*' AND" PASSES("CAST(name AS REAL)");
        return;
    }
    db_gather(store, arena,
              db_query(store,
                       leaf->is_prefix ? "SELECT id FROM item WHERE" STARTS_WITH_VALUE("name") "LIMIT ?3" : "SELECT id FROM item WHERE name = ?4",
                                             VALUES(NONE, NONE, INT(MOST_GATHERED_IDS), TEXT(leaf->value))),
                       &term->rows);
    int64_t row = 0;
    if (leaf->is_prefix && term->rows.count == MOST_GATHERED_IDS)
        term->sql =
            "SELECT id FROM item NOT INDEXED WHERE id BETWEEN ?1 AND ?2 AND" STARTS_WITH_VALUE("name");
    else if (!leaf->is_prefix && term->rows.count == 0 &&
             store_resolve_item(store, leaf->value, &row, &(Error){0}))
        LIST_PUSH(arena, &term->rows, row);
}

/* Who added an item is in their verdict, and not in its metadata. */
static bool prepare_adder(Store *store, Arena *arena, FilterTerm *term, Error *error) {
    AddedRows added = {0};
    const bool ok = store_check_rater(store, term->leaf->value, error) &&
                    store_list_additions(store, arena, term->leaf->value, &added, error);
    term->first = NULL;
    term->rows = added.standing;
    return ok;
}

static bool prepare_field(Store *store, Arena *arena, FilterTerm *term, const FilterScope *scope,
                          Error *error) {
    const Query *leaf = term->leaf;
    term->first = facet_field(arena, leaf->name);
    /* A set is often named for the model that wrote it. */
    if (scope->shown_meta && (string_equal(term->first, "set") ||
                              (string_starts(term->first, "meta.") &&
                               !strings_contain(scope->shown_meta, term->first + strlen("meta.")))))
        return error_set(error, "this task is blind, so it cannot be filtered by \"%s\"", leaf->name);
    if (store_field_is_tags(store, leaf->name)) {
        term->first = NULL;
        term->tags = scope->shown_meta ? NULL : tag_search_open(store, arena, leaf);
        return db_check(store, error) && (leaf->comparison == COMPARE_EQUAL ||
                                          error_set(error, "tags are no numbers; write tagged:NAME"));
    }
    /* Metadata of that name keeps its matches, and does not put the tags out of reach. */
    if (string_equal(leaf->name, "tagged") && leaf->comparison == COMPARE_EQUAL && !scope->shown_meta)
        term->tags = tag_search_open(store, arena, leaf);
    if (!store_check_field(store, leaf->name, error)) {
        if (string_equal(leaf->name, "added_by"))
            return prepare_adder(store, arena, term, error);
        const StringList keywords = query_keywords(arena);
        const char *nearest = strings_nearest(&keywords, leaf->name);
        if (nearest && strncmp(nearest, leaf->name, 3) == 0)
            error_set(error, "%s; or the term %s:", error->message, nearest);
        return false;
    }
    if (string_equal(term->first, "id"))
        prepare_id(store, arena, term);
    else
        term->field = field_search_open(store, arena, leaf, term->first);
    return db_check(store, error);
}

static bool check_rater(Store *store, const char *name, const FilterScope *scope, Error *error) {
    if (scope->shown_meta)
        return string_equal(name, scope->person) ||
               error_set(error, "this task is blind, so it can be filtered only by your own verdicts");
    return store_check_rater(store, name, error);
}

static bool prepare_text(Store *store, Arena *arena, FilterTerm *term, const FilterScope *scope,
                         Error *error) {
    static const char sources[] =
        "SELECT rowid FROM source_search WHERE source_search MATCH ?1 ORDER BY rowid";
    const SearchPhrase phrase = text_search_phrase(arena, term->leaf->value);
    if (phrase.tokens.count == 0)
        return error_set(error, "\"%s\" has no letter or digit to search for", term->leaf->value);
    const bool is_prefix = term->leaf->is_prefix || phrase.last_is_prefix;
    term->notes = note_search_open(arena, &phrase.tokens, is_prefix, scope);
    /* Tokens hold no quotes, so nothing in them can be read as FTS5 syntax. */
    term->first =
        arena_printf(arena, "\"%s\"%s", strings_join(arena, &phrase.tokens, " "), is_prefix ? "*" : "");
    if (is_prefix && phrase.tokens.count == 1 &&
        (term->prefix = prefix_open(store, arena, phrase.tokens.items[0]))) {
        term->sql = NULL;
    } else if (is_prefix && phrase.tokens.count > 1 && scope->is_interactive) {
        const StringList start = {.items = phrase.tokens.items, .count = phrase.tokens.count - 1};
        term->first = arena_printf(arena, "\"%s\"", strings_join(arena, &start, " "));
        term->asks_sources = true;
        term->whole_phrase = strings_join(arena, &phrase.tokens, " ");
    } else if (is_prefix) {
        /* FTS5 merges the lists of all the words from end to end, however few rows are asked for. */
        term->sql = NULL;
        db_gather(store, arena,
                  db_query(store, "SELECT rowid FROM item_search WHERE item_search MATCH ?1",
                           VALUES(TEXT(term->first))),
                  &term->rows);
        db_gather(store, arena, db_query(store, sources, VALUES(TEXT(term->first))), &term->sources);
    } else {
        /* A phrase of common words could take long to find, so only a single word is looked for here. */
        term->asks_sources = phrase.tokens.count > 1 || db_integer(store, sources, VALUES(TEXT(term->first)));
    }
    return db_check(store, error);
}

/* Metadata of that name keeps its matches. */
static bool asks_for_faulty(Store *store, const Query *leaf, const FilterScope *scope) {
    return leaf->kind == QUERY_FIELD && scope->find_faulty && string_equal(leaf->name, "faulty") &&
           leaf->comparison == COMPARE_EQUAL && !leaf->is_prefix &&
           (store_check_rater(store, leaf->value, &(Error){0}) ||
            !store_check_field(store, leaf->name, &(Error){0}));
}

static bool prepare(Store *store, Arena *arena, FilterTerm *term, const FilterScope *scope, Error *error) {
    const Query *leaf = term->leaf;
    if (asks_for_faulty(store, leaf, scope))
        return check_rater(store, leaf->value, scope, error) &&
               scope->find_faulty(store, arena, leaf->value, &term->rows, error);
    if (leaf->kind == QUERY_FIELD)
        return prepare_field(store, arena, term, scope, error);
    if (leaf->kind == QUERY_TEXT)
        return prepare_text(store, arena, term, scope, error);
    if (leaf->kind >= QUERY_TODO) {
        term->first = scope->person;
        term->second = scope->task;
        if (leaf->kind == QUERY_TODO && scope->follows_plans)
            term->todo = todo_search_open(store, arena, scope->task, scope->person);
        return db_check(store, error);
    }
    if (leaf->kind == QUERY_SCORE && store->version < MEMBERSHIP_VERSION)
        term->sql = scores_without_index;
    const bool needs_ref = leaf->kind == QUERY_MISSED || leaf->kind == QUERY_SPURIOUS;
    term->first = leaf->name;
    term->second = needs_ref ? string_or(scope->ref, RATER_GOLD) : leaf->value;
    return check_rater(store, term->first, scope, error) &&
           (!(needs_ref || leaf->kind == QUERY_DISAGREE) || check_rater(store, term->second, scope, error) ||
            (needs_ref && error_prefix(error, "the reference (--ref)")));
}

FilterTerm *term_prepare(Store *store, Arena *arena, const Query *leaf, const FilterScope *scope,
                         Error *error) {
    FilterTerm *term = ARENA_NEW(arena, FilterTerm, 1);
    *term = (FilterTerm){.leaf = leaf, .sql = sql_of_kind[leaf->kind]};
    if (!prepare(store, arena, term, scope, error))
        return NULL;
    term->first = arena_string(arena, term->first);
    term->second = arena_string(arena, term->second);
    bool is_sorted = true;
    for (size_t i = 1; is_sorted && i < term->rows.count; i++)
        is_sorted = term->rows.items[i - 1] <= term->rows.items[i];
    if (!is_sorted)
        LIST_SORT(&term->rows, integer_compare);
    return term;
}

bool term_is_slow(const FilterTerm *term) {
    const QueryKind kind = term->leaf->kind;
    return term->whole_phrase || (term->sql && kind != QUERY_TEXT && kind != QUERY_FIELD &&
                                  kind != QUERY_SKIPPED && kind != QUERY_FLAGGED);
}

TermState term_advance(Store *store, FilterTerm *term) {
    if ((term->field && !field_search_read(store, term->field)) ||
        (term->todo && !todo_search_read(term->todo)))
        return TERM_UNREADY;
    return term->prefix && !prefix_read(store, term->prefix) ? TERM_SLOW : TERM_READY;
}

static void mark_sources(Store *store, const FilterTerm *term, const RowWindow *window, bool *marks) {
    Arena arena = {0};
    const int64_t *sources = window_sources(store, &arena, window);
    int64_t least = INT64_MAX, greatest = 0;
    for (size_t i = 0; i < window->size; i++)
        if (sources[i] > 0) {
            least = MIN(least, sources[i]);
            greatest = MAX(greatest, sources[i]);
        }
    IntList matches = term->sources;
    if (term->asks_sources && greatest > 0)
        db_gather(
            store, &arena,
            db_query(store,
                     "SELECT rowid FROM source_search WHERE source_search MATCH ?3 AND rowid BETWEEN ?1 AND "
                     "?2 ORDER BY rowid",
                     VALUES(INT(least), INT(greatest), TEXT(term->first))),
            &matches);
    for (size_t i = 0; matches.count && i < window->size; i++)
        marks[i] |=
            bsearch(&sources[i], matches.items, matches.count, sizeof(int64_t), integer_compare) != NULL;
    arena_free(&arena);
}

static void mark_rows(const IntList *rows, const RowWindow *window, bool *marks) {
    size_t low = 0;
    for (size_t high = rows->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (rows->items[middle] < window->first_row)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < rows->count && (size_t)(rows->items[low] - window->first_row) < window->size; low++)
        marks[rows->items[low] - window->first_row] = true;
}

static void keep_whole_phrases(Store *store, const FilterTerm *term, const RowWindow *window, bool *marks) {
    Arena arena = {0};
    const int64_t *sources = window_sources(store, &arena, window);
    for (size_t i = 0; i < window->size; i++)
        marks[i] = marks[i] && sources[i] >= 0 &&
                   search_item_has_prefix(store, window->first_row + (int64_t)i, term->whole_phrase);
    arena_free(&arena);
}

void term_mark(Store *store, const FilterTerm *term, const RowWindow *window, bool *marks) {
    const NumberBounds bounds = bounds_of(term->leaf);
    if (term->prefix)
        prefix_mark(store, term->prefix, window, marks);
    if (term->field)
        field_search_mark(store, term->field, window, marks);
    if (term->todo && term->todo->has_plan)
        todo_search_mark(term->todo, window->first_row, window->size, marks);
    else if (term->sql)
        window_mark_found(
            store, window,
            db_query(store, term->sql,
                     VALUES(INT(window->first_row), INT(window_last_row(window)), TEXT(term->first),
                            TEXT(term->second), REAL(bounds.least), REAL(bounds.greatest))),
            marks);
    mark_rows(&term->rows, window, marks);
    if (term->asks_sources || term->sources.count)
        mark_sources(store, term, window, marks);
    if (term->whole_phrase)
        keep_whole_phrases(store, term, window, marks);
    if (term->tags)
        tag_search_mark(store, term->tags, window, marks);
    if (term->notes)
        note_search_mark(store, term->notes, window, marks);
}

const char *term_membership_field(const FilterTerm *term) {
    const bool varies =
        term->field && (string_equal(term->first, "set") || string_starts(term->first, "meta."));
    return varies ? term->first : NULL;
}

bool term_matches_membership(const FilterTerm *term, const MembershipEntry *membership, bool matches_first) {
    return membership->number > 0 && term_membership_field(term)
               ? field_search_matches(term->field, membership, matches_first)
               : matches_first;
}
