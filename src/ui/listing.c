/* Fits a table's columns to the width, and draws the rows that are in view. */
#include "assay/ui/listing.h"

enum { GAP_COL = 2, LEFT_OUT = -1 };

static int needed_width(const int *widths, size_t count) {
    int total_col = -GAP_COL;
    for (size_t i = 0; i < count; i++)
        total_col += widths[i] == LEFT_OUT ? 0 : widths[i] + GAP_COL;
    return total_col;
}

static const int *fit_columns(Arena *arena, const ListingSource *source, int width_col) {
    const ListingColumn *columns = source->columns;
    const size_t count = source->column_count;
    int *widths = ARENA_NEW(arena, int, count);
    for (size_t i = 0; i < count; i++)
        widths[i] = columns[i].width_col;
    while (needed_width(widths, count) > width_col) {
        size_t worst = count;
        for (size_t i = 0; i < count; i++)
            if (widths[i] != LEFT_OUT &&
                columns[i].expendable >= (worst < count ? columns[worst].expendable : 1))
                worst = i;
        if (worst == count)
            break;
        widths[worst] = LEFT_OUT;
    }
    int spare_col = MAX(width_col - needed_width(widths, count), 0), growing = 0;
    for (size_t i = 0; i < count; i++)
        growing += columns[i].grows && widths[i] != LEFT_OUT;
    for (size_t i = 0; i < count && growing; i++) {
        if (columns[i].grows && widths[i] != LEFT_OUT) {
            const int share_col = spare_col / growing--;
            widths[i] += share_col;
            spare_col -= share_col;
        }
    }
    return widths;
}

static void draw_cells(Canvas *canvas, Rect line, const ListingSource *source, const int *widths,
                       const ListingCell *cells) {
    line = rect_inset(line, 0, 1);
    for (size_t i = 0; i < source->column_count; i++) {
        if (widths[i] == LEFT_OUT)
            continue;
        const Rect cell = rect_cut_left(&line, widths[i]);
        const bool is_nastaliq = line.rows > 1 && canvas_line_rows(canvas, cells[i].text) > 1;
        (source->columns[i].align_right || is_nastaliq ? canvas_text_right : canvas_text)(
            canvas, cell, cells[i].text, cells[i].style);
        rect_cut_left(&line, GAP_COL);
    }
}

static void draw_titles(Canvas *canvas, Rect *rect, const ListingSource *source, const int *widths) {
    ListingCell *cells = ARENA_NEW(&canvas->arena, ListingCell, source->column_count);
    bool any = false;
    for (size_t i = 0; i < source->column_count; i++) {
        cells[i] = (ListingCell){source->columns[i].title, STYLE_DIM | STYLE_BOLD};
        any |= cells[i].text != NULL;
    }
    if (any)
        draw_cells(canvas, rect_cut_top(rect, 1), source, widths, cells);
}

int64_t listing_page(const Listing *listing) {
    return MAX(listing->rows.rows >> listing->is_tall, 1);
}

Rect listing_place(const Listing *listing, int64_t index) {
    if (index < listing->top || index >= MIN(listing->top + listing_page(listing), listing->count))
        return (Rect){0};
    Rect rest = listing->rows;
    rect_cut_top(&rest, (int)(index - listing->top) << listing->is_tall);
    return rect_cut_top(&rest, 1 + listing->is_tall);
}

int64_t listing_index_at(const Listing *listing, int row) {
    return listing->top + (row - listing->rows.row) / (1 + listing->is_tall);
}

static void keep_in_view(Listing *listing) {
    const int64_t rows = listing_page(listing);
    listing->selected = CLAMP(listing->selected, 0, listing->count - 1);
    if (listing->leaps && (listing->selected < listing->top || listing->selected >= listing->top + rows))
        listing->top = listing->selected - rows / 2;
    listing->top = CLAMP(listing->top, listing->selected - rows + 1, listing->selected);
    listing->top = CLAMP(listing->top, 0, listing->count - rows);
}

static bool wants_height(Canvas *canvas, const ListingSource *source, int64_t count) {
    bool all = canvas->has_graphics && count > 0;
    for (int half = 0; all && half <= 2; half++) {
        ListingCell *cells = ARENA_NEW(&canvas->arena, ListingCell, source->column_count);
        source->row(source->context, &canvas->arena, (count - 1) * half / 2, cells);
        all = false;
        for (size_t i = 0; i < source->column_count; i++)
            all |= canvas_line_rows(canvas, cells[i].text) > 1;
    }
    return all;
}

static bool has_pictures(Canvas *canvas, Rect rect) {
    for (int i = 0; canvas->has_graphics && i < rect.rows * rect.cols; i++) {
        const CanvasCell *cell = canvas_cell(canvas, rect.row + i / rect.cols, rect.col + i % rect.cols);
        if (cell && cell->needs_shaping)
            return true;
    }
    return false;
}

void listing_draw(Listing *listing, Canvas *canvas, Rect rect, const ListingSource *source) {
    const int *widths = fit_columns(&canvas->arena, source, rect.cols - 2);
    listing->left_out = 0;
    for (size_t i = 0; i < MIN(source->column_count, (size_t)64); i++)
        listing->left_out |= (uint64_t)(widths[i] == LEFT_OUT) << i;
    draw_titles(canvas, &rect, source, widths);
    listing->rows = rect;
    if (source->may_be_tall)
        listing->is_tall = wants_height(canvas, source, listing->count);
    keep_in_view(listing);
    if (listing->count == 0)
        canvas_text_centre(canvas, rect_row(rect, rect.rows / 3), source->empty, STYLE_DIM);
    for (int row = 0; listing_place(listing, listing->top + row).rows; row++) {
        const Rect line = listing_place(listing, listing->top + row);
        ListingCell *cells = ARENA_NEW(&canvas->arena, ListingCell, source->column_count);
        source->row(source->context, &canvas->arena, listing->top + row, cells);
        if (listing->top + row == listing->selected) {
            canvas_tint(canvas, line, source->unfocused ? STYLE_PLAIN : STYLE_ROW);
            canvas_text(canvas, line, "▸", source->unfocused ? STYLE_DIM : STYLE_ACCENT);
        }
        draw_cells(canvas, line, source, widths, cells);
        canvas_heighten(canvas, line);
    }
    listing->leaps = has_pictures(canvas, rect);
    canvas_scroll_bar(canvas, rect, listing->top << listing->is_tall, listing->count << listing->is_tall);
}

void listing_select(Listing *listing, int64_t index) {
    listing->selected = CLAMP(index, 0, listing->count - 1);
}

void listing_move(Listing *listing, Motion motion) {
    const int64_t page = listing_page(listing);
    const int64_t steps[] = {[MOTION_UP] = -1,
                             [MOTION_DOWN] = 1,
                             [MOTION_PAGE_UP] = -page,
                             [MOTION_PAGE_DOWN] = page,
                             [MOTION_FIRST] = -listing->count,
                             [MOTION_LAST] = listing->count};
    if (motion >= COUNT_OF(steps))
        return;
    listing_select(listing, listing->selected + steps[motion]);
    if (motion == MOTION_PAGE_UP || motion == MOTION_PAGE_DOWN)
        listing->top += steps[motion];
    keep_in_view(listing);
}

bool listing_mouse(Listing *listing, const Event *event) {
    if (!event_is_mouse(event) || !rect_holds(listing->rows, event->row, event->col))
        return false;
    if (event->kind == EVENT_WHEEL) {
        listing->top = CLAMP(listing->top + event->wheel_rows, 0, listing->count - listing_page(listing));
        listing_select(listing,
                       CLAMP(listing->selected, listing->top, listing->top + listing_page(listing) - 1));
        return true;
    }
    const int64_t index = listing_index_at(listing, event->row);
    if (event->kind != EVENT_CLICK || index >= listing->count)
        return false;
    listing->selected = index;
    return true;
}
