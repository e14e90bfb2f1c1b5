/* The screens on probe items: those behind a bar, a single one, and what both have. */
#pragma once

#include "assay/core/table/chart.h"
#include "assay/screens/workbench.h"
#include "assay/study/present/card.h"
#include "assay/ui/find/find.h"
#include "assay/ui/motion.h"

/* probe_notice.c. Call it whenever probe items may have come into view: it pushes the notice if the study
 * has any, and this opening has not had it. */
void probe_notice_if_due(App *app);

/* --- probe_card.c --- */

Style probe_model_ink(size_t number);

/* An item on screen. `(ProbeCard){0}` is empty. */
typedef struct {
    Arena arena;
    Item item;
    VerdictList verdicts;
    Card card;
    int top;
    Rect rect;     /* where it was last drawn */
    FindRows rows; /* of its texts, in that frame's arena */
    struct {
        const CardLine *line; /* NULL for none */
        int32_t offset_char;
    } to_show; /* at the next frame */
} ProbeCard;

/* On failure the card is as it was. The same item again keeps its scrolling. */
bool probe_card_load(ProbeCard *card, Store *store, int64_t row, Error *error);
/* With its frame. */
void probe_card_draw(ProbeCard *card, Canvas *canvas, Rect place, bool focused);
void probe_card_move(ProbeCard *card, Motion motion);
void probe_card_list_texts(ProbeCard *card, FindScope *scope);
/* The wheel scrolls; true if the event was the card's. */
bool probe_card_mouse(ProbeCard *card, const Event *event);

/* --- probe_item.c --- */

/* Pushes the screen on the trail's item in hand. The trail must outlive it. */
void probe_item_open(App *app, ListedItems *trail);

/* --- probe_marks.c --- */

/* The start of the state of a screen that steps through a trail, and has PROBE_MARK_ACTIONS. */
typedef struct {
    ListedItems *trail;
    ProbeCard card;
    bool is_held; /* the user has acted on the item in hand, so a new order must not take it away */
} ProbeView;

/* Loads the trail's item in hand, if there is one; a failure goes to the message line. */
bool probe_view_load(App *app, ProbeView *view);
void probe_toggle_mark(App *app, void *state);
void probe_ask_note(App *app, void *state);
void probe_undo_mark(App *app, void *state);

// clang-format off
#define PROBE_MARK_ACTIONS                                                                                   \
    {"invalid", "x Delete", "invalid", "Mark the item invalid, or valid again", .run = probe_toggle_mark},   \
    {"note", "m # F7", "note", "Say why it is invalid, and mark it so", .run = probe_ask_note},              \
    {"undo", "u F9", "undo", "Take back your last mark or note", .run = probe_undo_mark}
// clang-format on

/* --- probe_items.c --- */

typedef struct {
    const char *title, *heading; /* of the bar, and of its figure */
    const char *task, *rater;
    ChartItems items; /* at least one */
    bool is_signed;
} ProbeBar;

/* Copies the bar. */
void probe_items_open(App *app, const ProbeBar *bar);

extern const ViewType probe_item_view, probe_items_view;
