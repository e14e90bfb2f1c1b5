/* Text that is large and properly shaped: a picture where the terminal has graphics, else ordinary cells. */
#pragma once

#include "assay/ui/app.h"

typedef struct {
    const char *text;
    const char *lang; /* gives the direction and the font; may be NULL */
    Style style;
    Range highlight; /* in the text; empty for none */
    Style highlight_style;
    bool centred; /* else lines start at the side that the language starts at */
} Typeset;

/* Whether typeset_draw would make a picture of such a text, so that a view can give it more rows: two for a
 * line at least, and three for Urdu. False without graphics, and for ASCII, which cells draw well. */
bool typeset_is_picture(const Canvas *canvas, const char *text);
/* Draws the text wrapped in cells. Where it can, a picture replaces the whole rectangle once no key waits,
 * as large as fits, unless something else has been drawn there since. Copies what it is given. Returns the
 * rows that the cells need, so a rectangle without rows measures them. */
int typeset_draw(Canvas *canvas, Rect rect, const Typeset *typeset);
/* The same in a pop-up. */
void typeset_popup(App *app, const char *title, const Typeset *typeset);
