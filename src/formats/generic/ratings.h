/* What the columns of a ratings table are for. */
#pragma once

#include "assay/formats/io/sheet.h"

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

/* How far a table shows by itself that it holds ratings. */
typedef struct {
    bool is_evident;         /* nobody need say so */
    bool names_raters;       /* columns are called "rater", or "r1" and "r2", or the like */
    bool has_only_questions; /* a column is for questions, and none for outputs */
    const char *why_not;     /* what speaks against a table that comes near, with the flags; or NULL */
} RatingsClaim;

typedef struct {
    Sheet sheet;
    Role *roles;        /* for each column */
    StringList missing; /* the cells that mean no rating */
    bool is_long;
    RatingsClaim claim;
} RatingsLayout;

/* Whether --option or --map names a column that only a ratings table has. */
bool ratings_are_wanted(const Options *options, const Options *map);
/* From the first rows. */
RatingsClaim ratings_claim(Arena *arena, const Source *source, const Options *options, const Options *map);

/* Finds the header and surveys the rows under it, only the first of them if `is_glance`. A failure names the
 * file and the flag that would help. */
bool ratings_lay_out(const Reading *reading, bool is_glance, RatingsLayout *layout, Error *error);
/* As --map spells it. */
const char *ratings_role_name(Role role);
/* The trimmed cell in the role's column; NULL if it is empty or there is no such column. */
const char *ratings_cell(Arena *arena, const RatingsLayout *layout, const StringList *cells, Role role);
/* What tells a row's item from the others: its id, or else its text. NULL if it has neither. */
const char *ratings_item_key(Arena *arena, const RatingsLayout *layout, const StringList *cells);
/* The cell as a label, with one spelling for each number. NULL for no rating. */
const char *ratings_label(Arena *arena, const RatingsLayout *layout, const char *cell);

HeaderScore ratings_score_header;
/* Gives the columns the roles that the flags and their names say, and sets is_long. */
bool ratings_assign_names(const Reading *reading, RatingsLayout *layout, Error *error);
/* Fails, with the --map for each, if a second column has as good a name for the role. */
bool ratings_check_rivals(const Reading *reading, const RatingsLayout *layout, Role role, Error *error);
size_t ratings_count(const RatingsLayout *layout, Role role);
/* The column that --map gives the role, "" for none, or NULL if it does not say. */
const char *ratings_mapped_name(const Options *map, Role role);
/* Where the name stands among the role's usual ones, or NULL. */
const char *ratings_usual_place(Arena *arena, const char *name, Role role);
/* Such as r1, "Rater 2" and coder_b. */
bool ratings_is_numbered(Arena *arena, const char *name);
/* Such as "majority". */
bool ratings_is_derived(Arena *arena, const char *name);
