/* The inspector's state, and the parts that its files share. */
#pragma once

#include "assay/screens/workbench.h"
#include "assay/study/present/curve.h"
#include "assay/ui/item_panes.h"
#include "screens/live_watch.h"

/* A line of the strip. */
typedef struct {
    const char *name;       /* the rater, and the task unless that is `spans` */
    const Verdict *verdict; /* set if the line has spans to show */
    const Verdict *ranking; /* set if it ranks the question's candidates */
    const char *summary;    /* shown otherwise */
    Style summary_style;
    bool is_live; /* its scorer is asked as items are opened, or will be once its model is here */
    bool is_pending;
    Score seconds;        /* that a live scorer took */
    const Verdict *own;   /* `verdict` before any threshold */
    const Verdict *exact; /* on the word at the cursor alone, or NULL */
    int step;             /* the user's threshold, or CURVE_OWN */
} RaterLine;
typedef LIST(RaterLine) RaterLines;

/* What the live scorer in the same place has been asked. Either scoring may be NULL. */
typedef struct {
    const Scoring *item, *word;
    LiveWatch watch;
} LiveRequests;

typedef struct {
    Workbench *bench;
    ScorerComparison *comparison; /* the workbench's */
    ListedItems *listed;

    Arena arena;        /* of the item in hand */
    Item item;          /* as stored, or its scratch copy */
    LIST(Item) earlier; /* what it was before each scratch edit */
    VerdictList verdicts;
    RaterLines stored; /* the reference first */

    LiveRequests asked[MOST_LIVE_SCORERS];
    size_t prefetched; /* how many of the next items */
    Range resting;     /* the word that the cursor has been on since `rested_seconds` */
    double rested_seconds;
    CurveProgress survey; /* of the compared rater, while the curve shows */
    Range edited;         /* what the open prompt replaces */
    Range tagging;        /* the span that the open prompt tags */

    char *wanted; /* the line that the user chose to compare, which later items may lack */
    ItemPanes panes;
    bool awaits_span;               /* the item had none to open on, and the user has done nothing since */
    Range opening_word;             /* that it opened on instead; else empty */
    bool shows_trail, is_trail_set; /* on a question, in place of its source */
    const Verdict *explained;       /* whose trail was last set; only for comparing */
    Range followed_cursor, followed_place; /* what the other pane was last scrolled for */
    Rect strip;
    size_t strip_top;
} Inspector;

/* The raters as they stand now, the live scorers included. Each verdict may be NULL. */
typedef struct {
    RaterLines lines;
    size_t chosen_line; /* lines.count if no line has spans */
    const Verdict *reference, *chosen, *exact /* the chosen rater's */, *live /* the first scorer's */;
} ShownRaters;

/* inspect_raters.c */
/* Lists the item's stored raters again, as after a change of reference. */
void inspect_list_stored(Inspector *inspector);
void inspect_choose(Inspector *inspector, const char *name);
/* The chosen line, or NULL. */
const RaterLine *lineup_chosen(const ShownRaters *lineup);
ShownRaters inspect_line_up(Arena *arena, const Inspector *inspector);
/* The chosen rater's evidence for a range of the output, or else the live scorer's. *whose may be set NULL.
 */
EvidenceList inspect_evidence(Arena *arena, const ShownRaters *lineup, Range range, const Verdict **whose);
/* The ranges of the output whose best evidence overlaps a place in the input, and likewise whose they are. */
RangeList inspect_leaning(Arena *arena, const ShownRaters *lineup, Range place, const Verdict **whose);

/* inspect_start.c */
/* Puts the cursor on the first span, or else on the first content word. */
void inspect_go_to_start(Arena *arena, Inspector *inspector);
/* Moves it to a span that has arrived since, if the inspector still awaits one. */
void inspect_seek_span(Arena *arena, Inspector *inspector);

/* inspect_question.c */
RaterLine inspect_ranking_line(Arena *arena, const Verdict *verdict);
bool inspect_has_question(const void *state);
void inspect_toggle_trail(App *app, void *state);
/* Brings the trail's pane up to date, and gives its rater's name; NULL if no trail shows. */
const char *inspect_follow_trail(Arena *arena, Inspector *inspector);

/* inspect_live.c */
/* Call it whenever the item, the stored lines or the live scorers have changed. */
void inspect_ask_live(App *app, Inspector *inspector);
/* True if more is left to do at once. */
bool inspect_tend_live(App *app, Inspector *inspector);
bool inspect_offers_verifier(const void *state);
void inspect_get_verifier(App *app, void *state);
/* Call it before a live scorer is removed. */
void inspect_unwatch(Inspector *inspector);

/* compare_choose.c */
void compare_ask_rater(App *app, void *state);
void compare_ask_reference(App *app, void *state);
void compare_remove(App *app, void *state);
bool compare_has_failed(const void *state);
void compare_retry(App *app, void *state);

/* compare_curve.c */
void compare_toggle_curve(App *app, void *state);
/* By the action's argument, in steps; 0 goes back to the rater's own spans. */
void compare_move_threshold(App *app, void *state);
/* True if more is left to do at once. */
bool compare_gather(App *app, Inspector *inspector);
void compare_forget_survey(Inspector *inspector);
void compare_draw_curves(const Inspector *inspector, const ShownRaters *lineup, Canvas *canvas, Rect rect);

/* compare_scratch.c */
enum { EDIT_WORD, EDIT_SENTENCE };
bool compare_can_edit(const void *state);
/* The action's argument says how much. */
void compare_edit(App *app, void *state);
bool compare_is_edited(const void *state);
void compare_undo_edit(App *app, void *state);
/* The sentence that holds the pane's cursor; empty if there is none. */
Range inspect_sentence(Arena *arena, const Pane *pane);

/* inspect_tags.c */
void inspect_tag(App *app, void *state);
void inspect_undo_tags(App *app, void *state);
/* Cuts its place off the bottom of the area, if the item has any. */
void inspect_draw_tags(const Inspector *inspector, Canvas *canvas, Rect *area);
void inspect_mark_tags(Arena *arena, Inspector *inspector);

/* compare_queue.c */
void compare_ask_queue(App *app, void *state);

/* inspect_draw.c, inspect_strip.c and inspect_details.c */
void inspect_draw(App *app, void *state, Canvas *canvas, Rect area);
void inspect_draw_strip(Inspector *inspector, const ShownRaters *lineup, Canvas *canvas, Rect rect);
void item_details_open(App *app, const Item *item, const VerdictList *verdicts);
void inspect_show_details(App *app, void *state);

extern const ViewType inspect_view;
