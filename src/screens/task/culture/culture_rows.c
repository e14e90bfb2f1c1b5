/* The `culture` screen's queue: a table of many rows, or a narrow list around the item in hand. */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/core/additions.h"

#include <ctype.h>

enum { LABEL_COLS = 10, TYPE_COLS = 12, TEXT_COLS = 16, ROWS_BEHIND_SHARE = 3, ROWS_AHEAD = 3 };

typedef enum {
    CELL_NUMBER,
    CELL_TEXT,
    CELL_LATIN,
    CELL_ENGLISH,
    CELL_LANG,
    CELL_TYPE,
    CELL_LABEL,
    CELL_SENTIMENT,
    CELL_MARKS,
    CELL_COUNT
} Cell;

typedef struct {
    Culture *culture;
    IntList duplicates;
    Cell shown[CELL_COUNT];
    ListingColumn columns[CELL_COUNT];
    size_t count;
} Rows;

Style culture_label_style(const char *label) {
    static const struct {
        const char *label;
        Style style;
    } styles[] = {{"native", STYLE_SUCCESS},
                  {"grounded", STYLE_SUCCESS},
                  {"western", STYLE_ACCENT},
                  {"neutral", STYLE_ACCENT},
                  {"irrelevant", STYLE_WARNING}};
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (string_equal(label, styles[i].label))
            return styles[i].style;
    return STYLE_DIM;
}

const char *culture_title(Arena *arena, const char *name) {
    char *title = arena_string(arena, name);
    if (title && (unsigned char)*title < 0x80)
        *title = (char)toupper((unsigned char)*title);
    return title;
}

static const char *list_marks(const Rows *rows, Arena *arena, int64_t number, const WorkRow *row) {
    bool is_duplicate = false;
    for (size_t i = 0; i < rows->duplicates.count; i++)
        is_duplicate |= rows->duplicates.items[i] == number;
    const Verdict *mine = row->mine;
    const bool is_mended = mine && verdict_has_corrections(mine);
    return arena_printf(arena, "%s%s%s", is_duplicate ? "=" : "",
                        verdict_is_addition(mine) ? "+"
                        : is_mended               ? "*"
                                                  : "",
                        mine && mine->flagged ? "!" : "");
}

static void fill_row(void *context, Arena *arena, int64_t number, ListingCell *cells) {
    const Rows *rows = context;
    Culture *culture = rows->culture;
    WorkRow row;
    Error error;
    ListingCell all[CELL_COUNT] = {[CELL_NUMBER] = {string_count(arena, number + 1), STYLE_DIM}};
    if (work_peek(culture->frame.work, arena, (size_t)number, &row, &error)) {
        const CorrectedItem mended = culture_mended(&row.item, row.mine);
        const char *label = row.mine && row.mine->status == STATUS_SKIPPED
                                ? "skipped"
                                : verdict_text(row.mine, VERDICT_LABEL);
        const bool is_faulty = row.item.kind == ITEM_CONTEXT && culture_mask_fault(arena, mended.text);
        all[CELL_TEXT] = (ListingCell){mended.text, is_faulty ? STYLE_WARNING : STYLE_PLAIN};
        if (culture->shows_latin && culture->mode == CULTURE_TABLE)
            all[CELL_LATIN] = (ListingCell){
                text_romanize(&culture->romanizer, arena, mended.text, row.item.lang), STYLE_ITALIC};
        if (string_equal(all[CELL_LATIN].text, mended.text))
            all[CELL_LATIN].text = NULL;
        all[CELL_ENGLISH] =
            (ListingCell){mended.english, culture->mode == CULTURE_TABLE ? STYLE_PLAIN : STYLE_DIM};
        all[CELL_LANG] = (ListingCell){row.item.lang, STYLE_DIM};
        all[CELL_TYPE] = (ListingCell){mended.type, STYLE_DIM};
        all[CELL_LABEL] = (ListingCell){string_equal(label, "western") ? "Western" : string_or(label, "·"),
                                        culture_label_style(label)};
        all[CELL_SENTIMENT].text = verdict_text(row.mine, VERDICT_SENTIMENT);
        all[CELL_MARKS] = (ListingCell){list_marks(rows, arena, number, &row), STYLE_WARNING};
    } else {
        all[CELL_TEXT] = (ListingCell){arena_string(arena, error.message), STYLE_ERROR};
    }
    for (size_t i = 0; i < rows->count; i++)
        cells[i] = all[rows->shown[i]];
}

static void add_column(Rows *rows, Cell cell, ListingColumn column) {
    rows->shown[rows->count] = cell;
    rows->columns[rows->count++] = column;
}

static void add_table_columns(Rows *rows, Arena *arena) {
    const Culture *culture = rows->culture;
    const int number_cols = text_length_char(string_count(arena, culture->listing.count));
    add_column(rows, CELL_NUMBER, (ListingColumn){"#", number_cols, .align_right = true, .expendable = 2});
    add_column(rows, CELL_LABEL, (ListingColumn){"label", .width_col = LABEL_COLS});
    if (culture_item(culture)->kind == ITEM_CONTEXT)
        add_column(rows, CELL_SENTIMENT, (ListingColumn){"sentiment", .width_col = LABEL_COLS - 1});
    add_column(rows, CELL_TEXT, (ListingColumn){"text", TEXT_COLS, .grows = true});
    if (culture->shows_latin)
        add_column(rows, CELL_LATIN, (ListingColumn){"romanised", TEXT_COLS, .grows = true, .expendable = 1});
    add_column(rows, CELL_ENGLISH, (ListingColumn){"English", TEXT_COLS, .grows = true, .expendable = 3});
    add_column(rows, CELL_TYPE, (ListingColumn){"type", TYPE_COLS, .expendable = 4});
    add_column(rows, CELL_LANG, (ListingColumn){"lang", 4, .expendable = 5});
    add_column(rows, CELL_MARKS, (ListingColumn){.width_col = 3});
}

static void tint_run(const Culture *culture, Canvas *canvas) {
    const Listing *listing = &culture->listing;
    const int64_t first = MIN((int64_t)culture->anchor, listing->selected),
                  last = MAX((int64_t)culture->anchor, listing->selected);
    for (int64_t index = listing->top; index < listing->top + listing_page(listing); index++)
        if (culture->is_selecting && index >= first && index <= last)
            canvas_tint(canvas, listing_place(listing, index), STYLE_SELECTION);
}

void culture_draw_rows(Culture *culture, Canvas *canvas, Rect inside) {
    Listing *listing = &culture->listing;
    Rows rows = {.culture = culture, .duplicates = culture_duplicates(culture, &canvas->arena)};
    /* Rows that moved under a held button would be selected in its place. */
    if (!culture->is_dragging)
        listing->is_tall = canvas_line_rows(canvas, culture_item(culture)->text) > 1;
    const int page = inside.rows >> listing->is_tall;
    const int64_t least_top = listing->selected + MIN(ROWS_AHEAD, page / 4) + 2 - page,
                  settled_top = listing->selected - page / ROWS_BEHIND_SHARE;
    if (culture->mode == CULTURE_TABLE) {
        add_table_columns(&rows, &canvas->arena);
        if (!culture->is_dragging && listing->top < least_top)
            listing->top = listing->leaps ? settled_top : least_top;
    } else {
        add_column(&rows, CELL_TEXT, (ListingColumn){.width_col = TEXT_COLS - 2, .grows = true});
        if (culture_item(culture)->kind == ITEM_ENTITY)
            add_column(&rows, CELL_ENGLISH,
                       (ListingColumn){.width_col = TEXT_COLS, .grows = true, .expendable = 1});
        add_column(&rows, CELL_LABEL, (ListingColumn){.width_col = LABEL_COLS, .align_right = true});
        if (!listing->leaps || listing->top < least_top)
            listing->top = settled_top;
    }
    listing_draw(listing, canvas, inside,
                 &(ListingSource){rows.columns, rows.count, fill_row, .context = &rows});
    tint_run(culture, canvas);
}
