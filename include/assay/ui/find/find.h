/* Find-in-text: a line over the bottom of a screen that searches the screen's texts as the user types.
 * A screen lists its texts in a function, and gives find_in_texts a row in its table of actions:
 *     static void list_texts(void *state, FindScope *scope) { find_add_item(scope, &panes_of(state)); }
 *     static void find(App *app, void *state) { find_in_texts(app, list_texts, state); }
 *     FIND_ACTION(find), */
#pragma once

#include "assay/ui/app.h"
#include "assay/ui/item_panes.h"

/* A pane with its headings, or else a text that the screen draws by itself. */
typedef struct {
    const char *name;
    Pane *pane;
    const char *text;
    size_t id; /* for the screen's `focus` */
    bool has_focus;
} FindText;

/* A line on the screen of a text without a pane. */
typedef struct {
    size_t id;
    Rect place;
    const LayoutLine *line;
} FindRow;
typedef LIST(FindRow) FindRows;

typedef struct {
    void *place;
    size_t size;
} FindKept;

typedef struct FindScope {
    Arena *arena; /* for names; the list is made anew for each key and frame */
    /* Gives the focus to a text with a match, and scrolls to it if it has no pane. May be NULL. */
    void (*focus)(void *context, size_t id, Range match);
    /* In place of item_panes_next_citation, where the output is in another pane. May be NULL. */
    bool (*next_citation)(void *context);
    void *context;     /* for both; the screen's state unless it is set */
    const char *offer; /* what to look for at first, in place of what is at the cursor */
    FindRows rows;

    /* Filled by the functions below. */
    LIST(FindText) texts;
    LIST(FindKept) kept;
    ItemPanes *item;
} FindScope;

/* List only what the user may see, in reading order. */
void find_add(FindScope *scope, FindText text);
/* An item's panes, whose focus then needs no `focus`. Their ids are 0 and 1. */
void find_add_item(FindScope *scope, ItemPanes *panes);
/* A plain value of the screen's that a move of the focus changes, and Esc must put back. */
void find_keep(FindScope *scope, void *place, size_t size);

typedef void FindLister(void *state, FindScope *scope);
void find_in_texts(App *app, FindLister *list, void *state);
extern const ViewType find_view;

#define FIND_KEYS "find", "* Ctrl-G", "find", "Find in the texts; it offers the word at the cursor"
#define FIND_ACTION(handler)                                                                                 \
    { FIND_KEYS, .run = (handler) }
