/* Turns a selection into rows, and sorts rows. */
#include "assay/study/select.h"

#include "assay/base/sort.h"
#include "assay/base/strings.h"
#include "assay/reports/faulty.h"
#include "assay/store/tags.h"
#include "assay/text/normalize.h"

#include <string.h>

/* Texts that agree this far keep their order, and a million keys stay small. */
enum { SORTED_CHARS = 60 };

static Filter *open_filter(Store *store, Arena *arena, const Selection *selection, bool is_interactive,
                           Error *error) {
    const StringList shown_meta = strings_split(arena, selection->shown_meta, ',');
    const FilterScope scope = {.ref = selection->ref,
                               .person = selection->person,
                               .task = selection->task,
                               .follows_plans = true,
                               .shown_meta = selection->shown_meta ? &shown_meta : NULL,
                               .is_interactive = is_interactive,
                               .find_faulty = faulty_find_rows};
    const Query *query = query_parse(arena, selection->where, error);
    return query ? filter_open(store, arena, query, &scope, error) : NULL;
}

Filter *selection_open(Store *store, Arena *arena, const Selection *selection, Error *error) {
    return open_filter(store, arena, selection, true, error);
}

const Filter *selection_find(Store *store, Arena *arena, const Selection *selection, IntList *rows,
                             Error *error) {
    *rows = (IntList){0};
    Filter *filter = open_filter(store, arena, selection, false, error);
    bool ok = filter != NULL;
    while (ok && !filter_is_done(filter))
        ok = progress_advance(NULL, "", 0, 0, error) && filter_step(filter, arena, rows, error);
    return ok ? filter : NULL;
}

bool selection_rows(Store *store, Arena *arena, const Selection *selection, IntList *rows, Error *error) {
    return selection_find(store, arena, selection, rows, error) != NULL;
}

typedef struct {
    enum { KEY_NUMBER, KEY_TEXT, KEY_ABSENT } kind;
    int direction;
    double number;
    const char *text;
    int64_t row;
    size_t place;
} SortKey;

static int compare_keys(const void *a, const void *b) {
    const SortKey *first = a, *second = b;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    const int order = first->kind == KEY_TEXT
                          ? strcmp(first->text, second->text)
                          : (first->number > second->number) - (first->number < second->number);
    return order ? order * first->direction : first->place < second->place ? -1 : 1;
}

/* "score:" and "spans:" are of one length. */
static const char *rater_of_order(const char *order) {
    return string_starts(order, "score:") || string_starts(order, "spans:") ? order + strlen("score:") : NULL;
}

static bool read_verdict_key(Store *store, Arena *scratch, const char *order, SortKey *key, Error *error) {
    VerdictList verdicts;
    if (!store_get_verdicts(store, scratch, key->row, (VerdictRequest){.rater = rater_of_order(order)},
                            &verdicts, error))
        return false;
    for (size_t i = 0; key->kind == KEY_ABSENT && i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        const Score value = string_starts(order, "score:")
                                ? verdict->score
                                : (Score){verdict->has_spans, (double)verdict_finding_count(verdict)};
        if (verdict_counts(verdict) && value.is_set) {
            key->kind = KEY_NUMBER;
            key->number = value.value;
        }
    }
    return true;
}

static bool is_text_order(const char *order) {
    return string_equal(order, "text") || string_equal(order, "english");
}

/* Keys made for different languages cannot be compared, so each language's texts stand together. */
static bool read_text_key(Store *store, Arena *arena, Arena *scratch, const char *order, SortKey *key,
                          Error *error) {
    Item item;
    if (!store_get_item(store, scratch, key->row, ITEM_BRIEF, &item, error))
        return false;
    const bool is_own = string_equal(order, "text");
    const char *text = is_own ? item_headline(&item) : item.english, *lang = is_own ? item.lang : "en";
    if (!string_empty(text)) {
        key->kind = KEY_TEXT;
        key->text =
            arena_printf(arena, "%s %s", string_or(lang, ""),
                         text_sort_key(scratch, text_slice(scratch, text, (Range){0, SORTED_CHARS}), lang));
    }
    return true;
}

/* A field's values are mixed across languages, so the first item's language serves all. */
static bool read_field_key(Store *store, const Filter *filter, Arena *arena, Arena *scratch,
                           const char *field, const char **lang, SortKey *key, Error *error) {
    Item item;
    if (!filter_get_item(store, filter, scratch, key->row, ITEM_BRIEF, &item, error))
        return false;
    if (key->place == 0)
        *lang = arena_string(arena, item.lang);
    const char *value = store_field_text(store, scratch, &item, field);
    if (value && string_to_number(value, &key->number)) {
        key->kind = KEY_NUMBER;
    } else if (value) {
        key->kind = KEY_TEXT;
        key->text = arena_string(arena, text_sort_key(scratch, value, *lang));
    }
    return true;
}

static bool check_order(Store *store, const char *order, Error *error) {
    const char *rater = rater_of_order(order);
    return rater ? store_check_rater(store, rater, error)
                 : is_text_order(order) || store_check_field(store, order, error);
}

bool selection_sort(Store *store, const Filter *filter, IntList *rows, const char *order,
                    const Progress *progress, Error *error) {
    const int direction = order[0] == '-' ? -1 : 1;
    order += direction < 0;
    Arena arena = {0}, scratch = {0};
    SortKey *keys = ARENA_NEW(&arena, SortKey, rows->count);
    const char *lang = NULL;
    bool ok = check_order(store, order, error);
    for (size_t i = 0; ok && i < rows->count; i++) {
        keys[i] = (SortKey){.kind = KEY_ABSENT, .direction = direction, .row = rows->items[i], .place = i};
        ok = progress_advance(progress, "Sorting", (int64_t)i, (int64_t)rows->count, error) &&
             (rater_of_order(order) ? read_verdict_key(store, &scratch, order, &keys[i], error)
              : is_text_order(order)
                  ? read_text_key(store, &arena, &scratch, order, &keys[i], error)
                  : read_field_key(store, filter, &arena, &scratch, order, &lang, &keys[i], error));
        arena_clear(&scratch);
    }
    if (ok)
        sort_with_progress(keys, rows->count, sizeof *keys, compare_keys, progress);
    for (size_t i = 0; ok && i < rows->count; i++)
        rows->items[i] = keys[i].row;
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}
