/* The rows of a pane as they were last drawn, for what is drawn over them. */
#pragma once

#include "ui/pane_layout.h"

/* NULL past the last one in view. */
static inline const PaneRow *pane_row_in_view(const Pane *pane, int index) {
    return pane->layout_col && index < pane->rect.rows && pane->top + index < (int)pane->rows.count
               ? &pane->rows.items[pane->top + index]
               : NULL;
}

static inline LayoutLine pane_row_letters(Arena *arena, const Pane *pane, const PaneRow *row) {
    return row->heading ? *row->line : pane_drawn_letters(arena, pane, row->line);
}

/* Without the gutters. */
static inline Rect pane_row_place(const Pane *pane, int index) {
    return rect_inset(rect_row(pane->rect, index), 0, 1);
}

/* A screen may hide the cursor of a pane that lacks the focus. */
static inline bool pane_has_cursor(const Pane *pane) {
    return pane->selectable || pane->cursor_style;
}
