/* A line of text being typed, which is edited by cluster. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/ui/canvas.h"
#include "assay/ui/event.h"

/* `(Editor){0}` is empty. Read it with buffer_string(&editor->text), and free that buffer. */
typedef struct {
    Buffer text;
    int32_t cursor_char;
    int scroll_col;
} Editor;

/* Puts the cursor at the end. NULL is empty. */
void editor_set(Editor *editor, const char *text);
/* Replaces the range, and puts the cursor after the new text, whose line breaks become spaces. */
void editor_replace(Editor *editor, Range range, const char *text);
/* Takes typing, pastes, arrows, Home, End, Backspace, Delete and Ctrl-A, E, K, U and W; false for the rest.
 */
bool editor_event(Editor *editor, const Event *event);
/* Draws in the first row, and puts the terminal's cursor there for input methods. */
void editor_draw(Editor *editor, Canvas *canvas, Rect rect);
