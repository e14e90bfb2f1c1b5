/* What the columns of a ratings table are for. */
#pragma once

#include "assay/formats/sheet.h"

typedef enum {
    ROLE_ITEM,
    ROLE_TEXT,
    ROLE_RATER,
    ROLE_LABEL,
    ROLE_TASK,
    ROLE_RATINGS, /* one rater's column in a wide table */
    ROLE_DETAIL,  /* of a rating in a long table: it varies within an item */
    ROLE_META,
    ROLE_COUNT
} Role;
enum { NAMED_ROLES = ROLE_RATINGS };

typedef struct {
    Sheet sheet;
    Role *roles;        /* for each column */
    StringList missing; /* the cells that mean no rating */
    bool is_long;
    bool names_raters; /* a column is called "rater", "r1" or the like */
    bool is_evident;   /* the file is a ratings table even if nobody says so */
} Layout;

/* Finds the header and surveys the rows under it, only the first of them if `is_glance`. A failure names the
 * file and the flag that would help. */
bool ratings_lay_out(const Reading *reading, bool is_glance, Layout *layout, Error *error);
/* As --map spells it. */
const char *ratings_role_name(Role role);
/* The trimmed cell in the role's column; NULL if it is empty or there is no such column. */
const char *ratings_cell(Arena *arena, const Layout *layout, const StringList *cells, Role role);
/* What tells a row's item from the others: its id, or else its text. NULL if it has neither. */
const char *ratings_item_key(Arena *arena, const Layout *layout, const StringList *cells);
/* The cell as a label, with one spelling for each number. NULL for no rating. */
const char *ratings_label(Arena *arena, const Layout *layout, const char *cell);
