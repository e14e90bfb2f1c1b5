/* The inspector's state, and the parts that its files share. */
#pragma once

#include "assay/ui/item_panes.h"
#include "assay/ui/workbench.h"
#include "live_watch.h"

/* A line of the strip. */
typedef struct {
    const char *name;       /* the rater, and the task unless that is `spans` */
    const Verdict *verdict; /* set if the line has spans to show */
    const char *summary;    /* shown otherwise */
    Style summary_style;
} RaterLine;
typedef LIST(RaterLine) RaterLines;

typedef struct {
    Workbench *bench;
    Trail *trail;

    Arena arena; /* of the item in hand */
    Item item;
    VerdictList verdicts;
    RaterLines stored;      /* the reference first */
    const Scoring *scoring; /* NULL unless the live scorer was asked */
    bool has_prefetched;

    char *wanted; /* the line that the user chose to compare, which later items may lack */
    ItemPanes panes;
    Range followed_cursor, followed_place; /* what the other pane was last scrolled for */
    Rect strip;
    size_t strip_top;

    LiveWatch watch;
} Inspector;

/* The raters as they stand now, the live scorer included. Each verdict may be NULL. */
typedef struct {
    RaterLines lines;
    size_t chosen_line; /* lines.count if no line has spans */
    const Verdict *reference, *chosen, *live;
} Lineup;

/* inspect_raters.c */
RaterLines inspect_stored_lines(Arena *arena, const VerdictList *verdicts, const char *ref);
Lineup inspect_line_up(Arena *arena, const Inspector *inspector);
/* The chosen rater's evidence for a range of the output, or else the live scorer's. *whose may be set NULL.
 */
EvidenceList inspect_evidence(Arena *arena, const Lineup *lineup, Range range, const Verdict **whose);
/* The ranges of the output whose best evidence overlaps a place in the input, and likewise whose they are. */
RangeList inspect_leaning(Arena *arena, const Lineup *lineup, Range place, const Verdict **whose);

/* inspect_live.c */
void inspect_ask_live(App *app, Inspector *inspector);
void inspect_tend_live(App *app, Inspector *inspector);

/* inspect_draw.c, inspect_strip.c and inspect_details.c */
void inspect_draw(App *app, void *state, Canvas *canvas, Rect area);
void inspect_draw_strip(Inspector *inspector, const Lineup *lineup, Canvas *canvas, Rect rect);
void inspect_show_details(App *app, void *state);
