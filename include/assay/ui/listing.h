/* A scrolling list or table with a selected row. It holds no rows, and asks only for the visible ones. */
#pragma once

#include "assay/ui/canvas.h"
#include "assay/ui/event.h"
#include "assay/ui/motion.h"

typedef struct {
    const char *title; /* there is a row of titles if any column has one */
    int width_col;     /* the least that it needs */
    bool grows;        /* shares the spare room */
    bool align_right;
    int expendable; /* when room is short, the column with the highest number is left out first; 0 never */
} ListingColumn;

typedef struct {
    const char *text;
    Style style;
} ListingCell;

typedef struct {
    const ListingColumn *columns;
    size_t column_count;
    /* Fills one zeroed cell for each column. The arena lasts for the frame. */
    void (*row)(void *context, Arena *arena, int64_t index, ListingCell *cells);
    void *context;
    const char *empty; /* shown when there is no row; may be NULL */
    bool unfocused;
    bool may_be_tall; /* listing_draw sets is_tall, by a few rows that do not change with scrolling */
} ListingSource;

/* `(Listing){0}` is empty. Set `count` at any time. */
typedef struct {
    int64_t count, selected;
    bool is_tall;      /* each row takes two of the screen's: see canvas_line_rows */
    bool leaps;        /* it shows pictures, which scrolling sends anew, so it scrolls seldom and far */
    int64_t top;       /* the first visible row */
    Rect rows;         /* where the rows were last drawn */
    uint64_t left_out; /* a bit for each of the first 64 columns that then had no room */
} Listing;

/* Keeps a gutter on each side, and scrolls to the selected row. */
void listing_draw(Listing *listing, Canvas *canvas, Rect rect, const ListingSource *source);
/* As it was last drawn: how many rows fit, where one is (empty if out of view), and which is on a screen row.
 */
int64_t listing_page(const Listing *listing);
Rect listing_place(const Listing *listing, int64_t index);
int64_t listing_index_at(const Listing *listing, int row);
void listing_select(Listing *listing, int64_t index);
void listing_move(Listing *listing, Motion motion);
/* The wheel scrolls and a click selects; true if the event was one of those, on a row. Open the row when
 * event->twice is set too. */
bool listing_mouse(Listing *listing, const Event *event);
