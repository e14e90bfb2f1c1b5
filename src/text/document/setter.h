/* Sets one section of a document in lines: what its prose (document.c) and its tables (table.c) share. */
#pragma once

#include "markup.h"

typedef LIST(Cluster) ClusterList;

typedef struct {
    Arena *arena;   /* the document's */
    Arena *scratch; /* lasts for the section */
    Arena piece;    /* lasts for one call of setter_wrap */
    Document *document;
    const char *lang;
    int32_t width_col;
    DocumentOptions options;
    Markup markup;
    const int32_t *chars; /* [markup.size + 1]: the offset in the whole text of each character's first byte */
    uint8_t role;         /* of all that is in the section */
} Setter;

/* What shows of those bytes, wrapped, with the ranges of the source and the roles. */
Layout setter_wrap(Setter *setter, Arena *arena, size_t start_byte, size_t end_byte, int32_t width_col,
                   LayoutOptions options);
/* Appends a line to the document. Its clusters run from left to right. */
void setter_add_line(Setter *setter, ClusterList clusters, bool is_right_to_left);
/* Appends the line's clusters, moved to the right. */
void setter_copy(Setter *setter, ClusterList *clusters, const LayoutLine *line, int32_t shift_col);
/* Appends a border over those columns. */
void setter_draw(Setter *setter, ClusterList *clusters, const char *sign, int32_t start_col, int32_t end_col);
/* Adds the source's lines from `first` to `last` as prose. */
void setter_add_prose(Setter *setter, const MarkupLine *first, const MarkupLine *last);
/* Whether lines that run from the right also start there. */
bool setter_mirrors(const Setter *setter, bool is_right_to_left);

/* table.c. Adds the table whose header is the first of the lines, and returns how many it took. */
size_t setter_add_table(Setter *setter, const MarkupLine *lines, size_t count);
