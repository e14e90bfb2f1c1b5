/* What the files of the `culture` screen share. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/study/runs/ordering.h"
#include "assay/tasks/culture.h"
#include "assay/text/language.h"
#include "assay/ui/listing.h"
#include "assay/ui/pane.h"

typedef enum { CULTURE_CARD, CULTURE_TABLE, CULTURE_MASKING } CultureMode;

/* The pane with a model's order of entities. All after is_shown belongs to the request in `word`. */
typedef struct {
    const char *model;
    bool is_shown;
    Arena arena;
    const char *word;
    double start_seconds;
    App *app;
    struct Background *child; /* while it works */
    Ordering result;          /* once it has a labeller */
    const char *problem;
} CultureOrder;

typedef struct {
    TaskFrame frame;
    CultureMode mode;
    Listing listing; /* its selected row is the item in hand */
    bool is_selecting, is_dragging;
    size_t anchor;  /* the other end of the selected run */
    uint64_t queue; /* a hash of the filter that the anchor was set under */
    Pane pane;      /* the context whose mask is being placed */
    bool shows_latin, joins_duplicates;
    Romanizer romanizer;
    size_t example; /* counts up for ever */
    CultureOrder order;
} Culture;

/* culture.c */
const Item *culture_item(const Culture *culture);
/* The item with the person's corrections. */
typedef struct {
    const char *text, *english, *type;
} CorrectedItem;
CorrectedItem culture_mended(const Item *item, const Verdict *mine);
/* "Indian culture · in Hindi · food", with the type as the verdict corrects it. The verdict may be NULL. */
const char *culture_name_subject(Arena *arena, const Item *item, const Verdict *verdict);
/* False where the item in hand must be answered alone: in practice, and for an adjudicator. */
bool culture_has_queue(const Culture *culture);
bool culture_can_add(const void *state);
IntList culture_duplicates(const Culture *culture, Arena *arena);
/* The selected places in the queue, from the first; without a selection, the one in hand. */
IntList culture_run(const Culture *culture, Arena *arena);

/* culture_edit.c: handlers. */
void culture_ask_text(App *app, void *state);
void culture_ask_english(App *app, void *state);
void culture_ask_type(App *app, void *state);
void culture_start_masking(App *app, void *state);
/* Its argument is 0 to replace the selection, -1 to go before it, and 1 after it. */
void culture_put_mask(App *app, void *state);

/* culture_add.c: handlers. */
void culture_ask_addition(App *app, void *state);
void culture_withdraw(App *app, void *state);

/* culture_order.c */
void culture_toggle_order(App *app, void *state);
void culture_ask_model(App *app, void *state);
/* Keeps the pane in step with the item in hand, and never waits for the model. */
void culture_order_follow(App *app, void *state);
/* Ends the child, and forgets the result. */
void culture_order_clear(CultureOrder *order);
void culture_draw_order(const CultureOrder *order, Canvas *canvas, Rect framed);

/* culture_draw.c */
void culture_draw(void *state, Canvas *canvas, Rect area);

/* culture_rows.c: the queue, in full or as a narrow list of neighbours. */
void culture_draw_rows(Culture *culture, Canvas *canvas, Rect inside);
Style culture_label_style(const char *label);
/* A label or a culture as it is written for people: "Western". */
const char *culture_title(Arena *arena, const char *name);
