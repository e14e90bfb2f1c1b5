/* The state of the `spans` screen, and the parts that its files share. The spans themselves are not here:
 * they are read from the person's verdict, so that the screen shows what is on disk and nothing else. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/tasks/marks.h"
#include "assay/ui/item_panes.h"
#include "screens/live_watch.h"

enum { OFFERED_PLACES = 3 };

typedef struct {
    TaskFrame frame;
    ItemPanes panes;
    Range chosen;   /* tells apart the spans that overlap under the cursor */
    Range followed; /* the place that the input was last scrolled to */
    bool resizes_by_letter;
    Rect list; /* where the spans were last listed */
    size_t list_top;

    const Scoring *scoring; /* the live scorer's; NULL until it is asked about this item */
    const char *live_name;
    LiveWatch watch;
    const char *suggester; /* a scorer in the study, or NULL for the live one */
    bool is_suggesting;
    bool has_suggestions; /* they have come, and it is on disk that they were seen */
    SpanList suggestions;
    Arena arena; /* of the item in hand */
} Marking;

/* What the keys would act on now. It holds until the next save. */
typedef struct {
    Marks marks;
    size_t index;
    const Span *span;       /* under the output's cursor, or NULL */
    EvidenceList places;    /* offered for that span */
    SpanList pending;       /* the suggestions on show */
    const Span *suggestion; /* of those, the one under the cursor, else the next; or NULL */
    SpanList rows;          /* the spans and those suggestions, in reading order */
} MarkingFocus;

/* mark_assist.c */
MarkingFocus mark_scene(Arena *arena, const Marking *marking);
bool mark_configure(void *state, const Options *options, Error *error);
/* Keeps the live scorer at work, and takes up the suggestions once they are there. Never waits. */
void mark_tend(App *app, void *state);
/* The verdict to save for these marks, with a record of the help that was on offer. */
Verdict mark_verdict(const Marking *marking, const Marks *marks);

/* mark_edit.c: handlers of actions */
void mark_choose(Marking *marking, Range span);
void mark_label(App *app, void *state);
void mark_delete(App *app, void *state);
void mark_resize(App *app, void *state);
void mark_ask_note(App *app, void *state);
void mark_link_place(App *app, void *state);
void mark_link_selection(App *app, void *state);
void mark_unlink(App *app, void *state);
void mark_decide(App *app, void *state);
void mark_finish(App *app, void *state);
void mark_clean(App *app, void *state);

/* mark_draw.c */
void mark_draw(void *state, Canvas *canvas, Rect area);
