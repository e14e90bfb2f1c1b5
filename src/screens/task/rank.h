/* The state of the `rank` screen, for its keys and its drawing. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/study/work/passages.h"
#include "assay/tasks/ranking.h"
#include "assay/ui/find/citing.h"

#define PROBLEM_UNRANKABLE "unrankable"
#define PROBLEM_WRONG_REFERENCE "wrong_reference"
#define RANK_DIFFERENCE (STYLE_BOLD | STYLE_ACCENT)

/* In the order in which Tab visits them. */
typedef enum {
    RANK_ANSWERS,
    RANK_TRAIL, /* or the passages found */
    RANK_REASONS,
    RANK_EVIDENCE,
    RANK_QUESTION,
    RANK_PANEL_COUNT
} RankPanel;

/* What fills RANK_TRAIL. Where the question lacks the one of trail and passages, the other stands in. */
typedef struct {
    bool is_open, wants_trail; /* both outlive the question */
    bool is_due, shows_trail;
    Arena arena;
    const char *query;  /* the person's own, or NULL */
    const char *remark; /* shown while the pane is empty */
    PassageSearch search;
} Lookup;

typedef struct {
    TaskFrame frame;
    const char *searcher; /* whose trail is shown; NULL for the usual */
    Arena arena;          /* for the unit in hand */
    Showing showing;      /* of no candidates, if the item has too few or too many to rank */
    Ranking ranking;
    Ranking proposed;      /* the one to verify; nothing is chosen in it otherwise */
    LIST(Ranking) earlier; /* the ranking before each step that is not saved yet */
    const char *problem;   /* while its reason is asked for */

    Pane answers[RANKING_MOST];    /* as shown */
    Pane panels[RANK_PANEL_COUNT]; /* empty for RANK_ANSWERS, and for what the item lacks */
    RankPanel focus;
    int cursor;                      /* the answer that arrows move and scroll */
    Rect answer_rects[RANKING_MOST]; /* where each was last drawn, with its number */
    Lookup lookup;
    Citing citing;
    const Pane *citer; /* the answer whose markers `citing` holds, or NULL */
} Rank;

extern const char *const rank_panel_titles[RANK_PANEL_COUNT];

bool rank_is_verifying(const Rank *rank);
bool rank_has_panel(const Rank *rank, RankPanel panel);
/* Whether a citation marker of the answer at the cursor is being followed into the evidence. */
bool rank_is_citing(const Rank *rank);
/* Fills the panes from the unit in hand, in the order of `showing`. */
void rank_set_texts(Rank *rank);
void rank_draw(void *state, Canvas *canvas, Rect area);

/* rank_evidence.c. The toggle's argument says whether it is for the trail. */
void rank_evidence_restart(Rank *rank);
void rank_evidence_toggle(App *app, void *state);
void rank_evidence_ask(App *app, void *state);
void rank_evidence_idle(App *app, void *state);
