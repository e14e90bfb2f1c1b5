/* A text as lines of terminal cells: cleaned, shaped, wrapped and put in the order in which it is shown. */
#pragma once

#include "assay/text/offsets.h"

typedef enum {
    BIDI_BY_APP,     /* right-to-left text is shaped, reordered, mirrored and aligned right here */
    BIDI_BY_TERMINAL /* letters stay unshaped and in logical order, and lines start at the left */
} BidiMode;

/* `(LayoutOptions){0}` wraps, and reorders here. */
typedef struct {
    BidiMode bidi;
    bool single_line;  /* one line of any width, in which tabs and line breaks are spaces */
    bool wide_spacing; /* Indic letters stand apart, for terminals that print them over each other */
    bool is_among_right_to_left; /* it is part of such a text, so it follows `lang` whatever its letters */
    int32_t hang_col;            /* the indent of a paragraph's later lines, where that leaves room */
} LayoutOptions;

/* What a reader takes for one letter. Every cluster of the source has exactly one. */
typedef struct {
    Range range;          /* in the source */
    const char *display;  /* safe to draw; "" when width_col is 0 */
    const char *spelling; /* for a typesetter: unshaped, unmirrored, with its joiners; NULL means `display` */
    int32_t start_col;    /* from the left edge, the line's indent included */
    /* 0 for a line break, an invisible joiner, or a space that hangs over the edge at a wrap. A cursor on
     * such a cluster belongs at start_col, which may equal the layout's width: leave a gutter. */
    int32_t width_col;
    uint8_t level;       /* of bidi embedding; odd is right to left */
    bool is_complex;     /* a terminal may draw it narrower, so what follows needs a cursor address */
    bool needs_shaping;  /* of an Indic or the Arabic script, which cells cannot draw properly */
    bool is_space;       /* white space or a line break */
    bool is_placeholder; /* stands for something that cannot be shown */
    uint8_t role;        /* in a document: see document.h */
} Cluster;

typedef struct {
    Range range;       /* in the source; the lines follow each other and cover it */
    Cluster *clusters; /* from left to right, without gaps */
    size_t count;
    int32_t indent_col;     /* blank cells before the first cluster, when the line is aligned right */
    int32_t width_col;      /* of the clusters, without the indent */
    bool is_right_to_left;  /* the direction of its paragraph */
    bool has_right_to_left; /* some cluster has an odd level */
    bool has_complex;
} LayoutLine;

/* There is always a line: an empty text has one without clusters. A final line break starts none. */
typedef LIST(LayoutLine) Layout;

/* No line is wider than width_col (at least 1), unless it is a single line, which is aligned within that
 * width if it fits. `lang` gives the direction and the rules for breaking; if it is NULL, a paragraph takes
 * the direction of most of its letters. A text without right-to-left letters always runs from the left.
 * NULL text is empty. The arena owns all of the result. */
Layout text_layout(Arena *arena, const char *text, const char *lang, int32_t width_col,
                   LayoutOptions options);

/* The index of the line that holds the offset; the first or last line for an offset outside the text. */
size_t layout_line_of(const Layout *layout, int32_t offset_char);
/* The cluster that holds the offset; the first or last one for an offset outside. NULL for an empty text. */
const Cluster *layout_cluster_of(const Layout *layout, int32_t offset_char);
/* The cluster drawn at that cell, else the nearest visible one on that line (or on the last line).
 * NULL for an empty text.
 */
const Cluster *layout_cluster_at(const Layout *layout, size_t line, int32_t offset_col);

/* The direction of a whole text, by the rules of text_layout. */
bool text_is_right_to_left(const char *text, const char *lang);
