/* Pop-ups: a prompt, a menu and a page of text. Each copies what it is given, except `context`, and Esc
 * closes it without a call. When a callback runs the pop-up is off the stack, so it may push and pop views.
 */
#pragma once

#include "assay/ui/app.h"

typedef struct {
    const char *title;
    const char *text;    /* to start with; may be NULL */
    const char *hint;    /* shown under the line; may be NULL */
    const char *history; /* prompts with the same name here share their earlier lines; may be NULL */
    /* On Enter. False keeps the prompt open and shows the error. */
    bool (*accept)(App *app, void *context, const char *text, Error *error);
    /* On Tab; may be NULL. Gives the words that could stand for `word`, which runs from the last space, or
     * the start, to the cursor. Those that do not begin with it are ignored. */
    StringList (*complete)(void *context, Arena *arena, const char *word);
    void *context;
    bool is_one_name; /* so `word` runs from the start, spaces and all, and its case does not count */
} LinePrompt;

void popup_prompt(App *app, const LinePrompt *prompt);

typedef struct {
    const char *label;
    const char *detail; /* dim, beside the label; may be NULL */
    const char *note;   /* at the right: a count or a key; may be NULL */
} MenuItem;

/* Typing filters the items. */
typedef struct {
    const char *title;
    const MenuItem *items;
    size_t count, selected;
    /* `label` is a copy of the item's own. */
    void (*choose)(App *app, void *context, size_t index, const char *label);
    void *context;
} Menu;

void popup_menu(App *app, const Menu *menu);
/* Where nothing matches what is typed it shows the offer, which must last, and Enter then chooses the index
 * `count` with that text as its label. */
void popup_menu_or_text(App *app, const Menu *menu, const char *offer);

/* Scrollable text, in which a line that starts with "# " is a heading. */
void popup_page(App *app, const char *title, const char *text);
