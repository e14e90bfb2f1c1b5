/* The grid of cells that views draw on. All text is sanitised and laid out on its way in, and all that
 * falls outside its rectangle or the canvas is cut off, so any text and any size is safe. */
#pragma once

#include "assay/text/layout.h"
#include "assay/ui/theme.h"

typedef struct {
    int row, col, rows, cols;
} Rect;

bool rect_holds(Rect rect, int row, int col);
Rect rect_inset(Rect rect, int rows, int cols);
/* One of its rows; empty if there is no such row. */
Rect rect_row(Rect rect, int index);
/* Each cuts a part off *rest and returns it. */
Rect rect_cut_top(Rect *rest, int rows);
Rect rect_cut_bottom(Rect *rest, int rows);
Rect rect_cut_left(Rect *rest, int cols);
Rect rect_cut_right(Rect *rest, int cols);
/* Likewise for frames: the part and the rest share the border between them. */
Rect rect_share_top(Rect *rest, int rows);
Rect rect_share_bottom(Rect *rest, int rows);
Rect rect_share_left(Rect *rest, int cols);

typedef struct CanvasPicture CanvasPicture;

typedef enum { CARET_NONE, CARET_LEFT, CARET_RIGHT } CaretSide;

/* Where the terminal has graphics, a line with a cell that needs shaping becomes a picture by itself. */
typedef struct {
    const CanvasPicture *picture; /* that may take the cell's place: see typeset.h */
    const char *text;             /* NULL in the later cells of a wide cluster */
    Style style;
    uint8_t lines;  /* the directions in which a border leaves the cell */
    bool on_border; /* a title or a scroll bar, which later frames leave alone */
    bool is_complex, right_to_left, needs_shaping;
    const char *spelling;        /* of a cluster; NULL for all else */
    const char *uncut;           /* more of a line that ends in an ellipsis, since type takes other room */
    bool keeps_left;             /* whichever way the line runs */
    int16_t line_col, line_cols; /* the room that the cluster's line was given */
    uint8_t rows_below;          /* that its picture may take as well */
    uint8_t caret;               /* a CaretSide: the edge at which typing goes on */
} CanvasCell;

typedef struct {
    bool shown;
    int row, col;
} CanvasCursor;

/* How all panes show Markdown and thoughts. */
typedef struct {
    bool is_raw;
    bool lacks_colour; /* bold and italics are then all that tells highlights apart */
    bool unfolds;
    unsigned fold_presses; /* at each, panes forget what the cursor has unfolded */
    bool has_unfolded;     /* some pane of this frame */
} CanvasReading;

typedef struct {
    Arena arena; /* cleared before each frame; views may use it while they draw */
    int rows, cols;
    CanvasCell *cells;
    BidiMode bidi;
    bool wide_spacing, has_graphics;
    CanvasReading reading;
    LIST(const CanvasPicture *) pictures;
    CanvasCursor cursor; /* the terminal's own, for typing */
} Canvas;

/* Starts a blank frame. Free a canvas by its arena. */
void canvas_reset(Canvas *canvas, int rows, int cols);
/* How text is to be laid out for this terminal. */
LayoutOptions canvas_layout(const Canvas *canvas);
/* NULL outside the canvas. */
CanvasCell *canvas_cell(Canvas *canvas, int row, int col);
/* Blanks the cells and sets their style. What is drawn there afterwards adds its style to this one. */
void canvas_fill(Canvas *canvas, Rect rect, Style style);
/* Adds a style to what is there. */
void canvas_tint(Canvas *canvas, Rect rect, Style style);
/* Lets the pictures of what was drawn in the first row take the other rows too, where they are blank. */
void canvas_heighten(Canvas *canvas, Rect rect);
/* The rows that one line of the text is best given: two for Nastaliq as a picture, else one. */
int canvas_line_rows(const Canvas *canvas, const char *text);

/* One line in the first row, ended with an ellipsis if it is too wide. NULL is empty. Returns its width. */
int canvas_text(Canvas *canvas, Rect rect, const char *text, Style style);
int canvas_text_right(Canvas *canvas, Rect rect, const char *text, Style style);
int canvas_text_centre(Canvas *canvas, Rect rect, const char *text, Style style);
/* canvas_text, which then cuts what it drew off *line: for a line in several styles. */
void canvas_put(Canvas *canvas, Rect *line, const char *text, Style style);
/* Wrapped text. Returns the rows that all of it needs, so a rectangle without rows measures it. */
int canvas_paragraph(Canvas *canvas, Rect rect, const char *text, const char *lang, Style style);
/* For text that is laid out already, with canvas_layout. `line` is the row and the layout's left edge. */
void canvas_line(Canvas *canvas, Rect line, const LayoutLine *laid_out, Style style);
void canvas_cluster(Canvas *canvas, Rect line, const Cluster *cluster, Style style);

/* A border on the rectangle's outermost cells, joined with the borders that it meets. The title may be
 * NULL. Returns the inside. Draw frames before what is in them. */
Rect canvas_frame(Canvas *canvas, Rect rect, const char *title, bool focused);
/* A remark at the right end of the top border of the frame with that inside, if there is room. */
void canvas_frame_note(Canvas *canvas, Rect inside, const char *note, Style style);
/* Clears and frames a place in the middle of `area`, with an inside of at most that size, and returns it. */
Rect canvas_popup(Canvas *canvas, Rect area, int rows, int cols, const char *title);
/* Shows which rows of `total` are in `inside`, on the border to its right or else in its last column.
 * Draws nothing when all of them fit. */
void canvas_scroll_bar(Canvas *canvas, Rect inside, int64_t top, int64_t total);
/* A bar across the first row, filled to a share from 0 to 1. */
void canvas_meter(Canvas *canvas, Rect rect, double share, Style style);
