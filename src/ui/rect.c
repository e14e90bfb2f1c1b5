/* Dividing the screen into rectangles, none of which has a size below zero. */
#include "assay/ui/canvas.h"

bool rect_holds(Rect rect, int row, int col) {
    return row >= rect.row && row < rect.row + rect.rows && col >= rect.col && col < rect.col + rect.cols;
}

Rect rect_inset(Rect rect, int rows, int cols) {
    return (Rect){rect.row + rows, rect.col + cols, MAX(rect.rows - 2 * rows, 0),
                  MAX(rect.cols - 2 * cols, 0)};
}

Rect rect_row(Rect rect, int index) {
    return (Rect){rect.row + index, rect.col, index >= 0 && index < rect.rows ? 1 : 0, rect.cols};
}

Rect rect_cut_top(Rect *rest, int rows) {
    const Rect part = {rest->row, rest->col, CLAMP(rows, 0, rest->rows), rest->cols};
    rest->row += part.rows;
    rest->rows -= part.rows;
    return part;
}

Rect rect_cut_bottom(Rect *rest, int rows) {
    rows = CLAMP(rows, 0, rest->rows);
    rest->rows -= rows;
    return (Rect){rest->row + rest->rows, rest->col, rows, rest->cols};
}

Rect rect_cut_left(Rect *rest, int cols) {
    const Rect part = {rest->row, rest->col, rest->rows, CLAMP(cols, 0, rest->cols)};
    rest->col += part.cols;
    rest->cols -= part.cols;
    return part;
}

Rect rect_cut_right(Rect *rest, int cols) {
    cols = CLAMP(cols, 0, rest->cols);
    rest->cols -= cols;
    return (Rect){rest->row, rest->col + rest->cols, rest->rows, cols};
}

Rect rect_share_top(Rect *rest, int rows) {
    const Rect part = rect_cut_top(rest, rows);
    rest->row -= part.rows > 0;
    rest->rows += part.rows > 0;
    return part;
}

Rect rect_share_bottom(Rect *rest, int rows) {
    const Rect part = rect_cut_bottom(rest, rows);
    rest->rows += part.rows > 0;
    return part;
}

Rect rect_share_left(Rect *rest, int cols) {
    const Rect part = rect_cut_left(rest, cols);
    rest->col -= part.cols > 0;
    rest->cols += part.cols > 0;
    return part;
}
