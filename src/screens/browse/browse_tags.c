/* Selects the list's rows, and tags the selection or the item in hand. */
#include "assay/base/strings.h"
#include "browse.h"
#include "screens/tags/tag_prompt.h"

enum { BLOCK_ROWS = 64 };

static uint64_t bit_of(int64_t row) {
    return 1ULL << (uint64_t)row % BLOCK_ROWS;
}

bool row_marks_have(const RowMarks *marks, int64_t row) {
    const int64_t block = row / BLOCK_ROWS, *bits = map_find(&marks->blocks, &block, sizeof block);
    return bits && (uint64_t)*bits & bit_of(row);
}

static void set_mark(RowMarks *marks, int64_t row, bool is_marked) {
    const int64_t block = row / BLOCK_ROWS;
    uint64_t *bits = (uint64_t *)map_put(&marks->arena, &marks->blocks, &block, sizeof block);
    marks->count += (int)is_marked - (int)((*bits & bit_of(row)) != 0);
    *bits = is_marked ? *bits | bit_of(row) : *bits & ~bit_of(row);
}

void row_marks_clear(RowMarks *marks) {
    arena_free(&marks->arena);
    *marks = (RowMarks){0};
}

bool browse_has_selection(const void *state) {
    return ((const Browse *)state)->marks.count > 0;
}

void browse_unselect(App *app, void *state) {
    (void)app;
    row_marks_clear(&((Browse *)state)->marks);
}

static int64_t row_in_hand(const Browse *browse) {
    return browse->listed.rows.items[browse->listed.index];
}

void browse_toggle_row(App *app, void *state) {
    (void)app;
    Browse *browse = state;
    set_mark(&browse->marks, row_in_hand(browse), !row_marks_have(&browse->marks, row_in_hand(browse)));
    browse->listed.index += browse->listed.index + 1 < browse->listed.rows.count;
}

/* Going back over a run of selected rows shortens it, as in any list. */
void browse_extend_selection(App *app, void *state) {
    Browse *browse = state;
    const IntList *rows = &browse->listed.rows;
    const size_t step = (size_t)app_argument(app), next = browse->listed.index + step,
                 behind = browse->listed.index - step;
    const bool goes_back = next < rows->count && row_marks_have(&browse->marks, row_in_hand(browse)) &&
                           row_marks_have(&browse->marks, rows->items[next]) &&
                           !(behind < rows->count && row_marks_have(&browse->marks, rows->items[behind]));
    set_mark(&browse->marks, row_in_hand(browse), !goes_back);
    if (next >= rows->count)
        return;
    browse->listed.index = next;
    set_mark(&browse->marks, row_in_hand(browse), true);
}

void browse_select_all(App *app, void *state) {
    Browse *browse = state;
    Error error;
    while (!rows_are_settled(browse))
        if (!rows_work(browse, &error)) {
            app_error(app, &error);
            return;
        }
    const int64_t before = browse->marks.count;
    for (size_t i = 0; i < browse->listed.rows.count; i++)
        set_mark(&browse->marks, browse->listed.rows.items[i], true);
    if (browse->marks.count == before)
        row_marks_clear(&browse->marks);
}

void browse_tags_changed(App *app, void *state) {
    Browse *browse = state;
    Error error;
    browse->seen.tags = (ColumnSeen){0};
    if (!(browse->where ? rows_refresh(browse, &error)
                        : catalog_load(&browse->catalog, browse->bench, &error)))
        app_error(app, &error);
}

static void after_tagging(App *app, void *state) {
    browse_unselect(app, state);
    browse_tags_changed(app, state);
}

void browse_tag(App *app, void *state) {
    Browse *browse = state;
    Arena *arena = app_scratch(app);
    const IntList *listed = &browse->listed.rows;
    IntList rows = {0};
    for (size_t i = 0; browse->marks.count && i < listed->count; i++)
        if (row_marks_have(&browse->marks, listed->items[i]))
            LIST_PUSH(arena, &rows, listed->items[i]);
    if (rows.count == 0)
        LIST_PUSH(arena, &rows, row_in_hand(browse));
    LIST_SORT(&rows, integer_compare);
    Item item;
    Error error;
    if (!store_get_item(browse->bench->store, arena, rows.items[0], ITEM_BRIEF, &item, &error)) {
        app_error(app, &error);
        return;
    }
    tag_prompt_open(
        app, &(TagPrompt){.rows = rows.items,
                          .count = rows.count,
                          .name = rows.count > 1 ? string_counted(arena, (int64_t)rows.count, "selected item")
                                                 : arena_printf(arena, "item %s", item.id),
                          .changed = after_tagging,
                          .context = browse});
}

void browse_undo_tags(App *app, void *state) {
    if (tag_undo(app))
        browse_tags_changed(app, state);
}

void browse_count_tags(App *app, void *state) {
    const Browse *browse = state;
    if (browse->catalog.tag_field)
        counts_open_on(app, state, browse->catalog.tag_field);
    else
        app_notice(app, "Nothing is tagged yet; # tags an item");
}
