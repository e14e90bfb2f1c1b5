/* A text laid out for reading: its Markdown styled, its tables aligned and its thoughts folded. Each line of
 * the source stays a line, nothing but markup is hidden, and every offset is one of the source. */
#pragma once

#include "assay/text/layout.h"
#include "assay/text/segment.h"

/* The bits of a cluster's role. */
enum {
    ROLE_STRONG = 1 << 0,
    ROLE_EMPHASIS = 1 << 1,
    ROLE_CODE = 1 << 2,
    ROLE_QUIET = 1 << 3,  /* a bullet, a link's address, a thought */
    ROLE_BORDER = 1 << 4, /* a bar, or a rule: then one cluster, whose sign is drawn in each of its cells */
    ROLE_ADDED = 1 << 5,  /* stands for nothing in the source, so its range means nothing */
    ROLE_FOLD = 1 << 6    /* alone on its line, it stands for a whole section */
};

/* A part that is read on its own, so that a fence left open in one passage does not run into the next. */
typedef struct {
    Segment place;
    bool is_thought, is_cut; /* see thoughts.h */
} DocumentSection;
typedef LIST(DocumentSection) DocumentSections;

/* Cuts the text at those offsets, given in order, where they start a line; and around thoughts if asked. */
DocumentSections document_sections(Arena *arena, const char *text, const IntList *starts_char,
                                   bool finds_thoughts);

typedef struct {
    LayoutOptions layout;
    bool keeps_signs; /* the asterisks and backticks stay, in place of the roles that they give */
    bool folds;
} DocumentOptions;

typedef struct {
    int32_t line;
    bool has_cluster;
    char sign; /* a space for white space, the character of hidden markup, and otherwise 0 */
} DocumentChar;

/* Unlike in a plain layout, hidden markup has no cluster, a line may have gaps between its clusters, and the
 * ranges of a table's lines overlap. So ask the functions below, and not those of layout.h. */
typedef struct {
    Layout layout;
    DocumentChar *chars; /* [length_char] */
    int32_t length_char;
} Document;

/* As text_layout, which is all that it does if there are no sections. */
Document document_layout(Arena *arena, const char *text, const char *lang, const DocumentSections *sections,
                         int32_t width_col, DocumentOptions options);

/* The index of the line that holds the offset; the first or last line for an offset outside the text. */
size_t document_line_of(const Document *document, int32_t offset_char);
/* The cluster that holds the offset, else the next one that way, else the other way. NULL if there is none.
 */
const Cluster *document_cluster_of(const Document *document, int32_t offset_char, bool forward);
/* If the range holds hidden markup and no letter that shows, the markup's first character; else 0. */
char document_hidden_sign(const Document *document, Range range);
