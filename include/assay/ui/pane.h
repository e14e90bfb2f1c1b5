/* A scrolling text with headings, highlights, marks, a cursor and a selection, all by source offsets. */
#pragma once

#include "assay/text/document.h"
#include "assay/ui/canvas.h"
#include "assay/ui/event.h"
#include "assay/ui/motion.h"

typedef struct {
    int32_t offset_char;
    const char *text;
    Style style;
} PaneHeading;

typedef struct {
    Range range;
    Style style;
    const char *mark; /* if set, this is a mark and no highlight */
} PaneHighlight;

typedef struct {
    const LayoutLine *line;
    const PaneHeading *heading; /* NULL for a line of the text */
    bool is_lower_half;         /* of the line above */
} PaneRow;

typedef enum {
    PANE_PLAIN,
    PANE_SOURCE, /* its Markdown is styled */
    PANE_ANSWER  /* and its thinking is folded */
} PaneForm;

/* `(Pane){0}` is an empty text. */
typedef struct {
    /* For screens to set. */
    Style cursor_style; /* STYLE_CURSOR, STYLE_CURSOR_IDLE, or 0: no cursor, and motions scroll */
    bool selectable;    /* dragging selects */
    bool selecting;     /* the selection runs from `anchor` to `cursor`, both included */
    Range anchor;
    int mark_room_col; /* lines wrap this much sooner, to leave room for marks; until the text changes */

    /* For screens to read. */
    const char *text, *lang;
    Range cursor; /* a word or a cluster */
    Rect rect;    /* where it was last drawn */

    /* The pane's own. */
    Arena text_arena, layout_arena, highlight_arena;
    SegmentList words;
    bool has_words;
    LIST(PaneHeading) headings;
    LIST(PaneHighlight) highlights;
    DocumentSections sections; /* none in a plain text */
    Document document;
    LIST(PaneRow) rows;
    int *row_of_line;
    int layout_col; /* 0 when there is no layout */
    LayoutOptions options;
    CanvasReading reading;
    bool is_unfolded, is_stale, has_graphics;
    bool is_tall; /* a blank row follows each line, for its picture: see canvas_line_rows */
    int top, goal_col;
    Range to_show, pressed;
    bool has_bar_inside; /* the scroll bar takes the right gutter */
    bool must_show, has_goal, is_pressed;
} Pane;

/* Copies the text, which may be NULL; drops headings, highlights and the selection; goes to the first word.
 */
void pane_set_text(Pane *pane, const char *text, const char *lang);
void pane_free(Pane *pane);
/* Wrapped lines above the line that holds the offset, such as a question or a passage's title. */
void pane_add_heading(Pane *pane, int32_t offset_char, const char *text, Style style);
/* A text is plain until this is called. Call it after the headings, which part passages and candidates, and
 * before placing the cursor, which it moves past a fold. Offsets stay those of the text. */
void pane_read_as(Pane *pane, PaneForm form);
/* The words that the cursor stops at: ICU's, unless others are set (in order, and without overlaps). */
const SegmentList *pane_words(Pane *pane);
void pane_set_words(Pane *pane, const Range *words, size_t count);

/* Highlights and marks stay until they are cleared; setting them anew in each `draw` is cheap. Where
 * highlights overlap, their styles are layered. */
void pane_clear_highlights(Pane *pane);
void pane_highlight(Pane *pane, Range range, Style style);
/* One cell, such as "¹", just before the range. Its row makes room, and no line wraps anew; where a row
 * has none left, the later marks are left out. */
void pane_mark(Pane *pane, Range range, const char *mark, Style style);

/* Keeps a gutter on each side. */
void pane_draw(Pane *pane, Canvas *canvas, Rect rect);
/* The rows that the text and its headings take in a rectangle of that width. */
int pane_measure(Pane *pane, const Canvas *canvas, int cols);

/* Scrolls at the next frame, if the range is out of view, and unfolds it. */
void pane_show(Pane *pane, Range range);
/* Below 0 if the range starts above what was last drawn, above 0 if below, and 0 if it is in view. */
int pane_locate(const Pane *pane, Range range);
void pane_scroll(Pane *pane, int rows);

/* Each of these also scrolls to the cursor. */
void pane_set_cursor(Pane *pane, Range range);
/* To the word that holds the offset, else the next word, else the last. */
void pane_go_to(Pane *pane, int32_t offset_char);
void pane_move(Pane *pane, Motion motion);

/* Starts a selection at the cursor. Clear `selecting` to end it. */
void pane_select(Pane *pane);
/* The selection, or the cursor if there is none. */
Range pane_selection(const Pane *pane);

/* The cluster at a cell of the screen, or the nearest on that line. False outside the text's lines. */
bool pane_hit(const Pane *pane, int row, int col, Range *cluster);
/* The wheel scrolls; a click moves the cursor to a word; in a selectable pane a drag selects by cluster and
 * a double click selects a word. True if the event was the pane's. */
bool pane_mouse(Pane *pane, const Event *event);
