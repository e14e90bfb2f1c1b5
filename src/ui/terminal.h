/* The terminal itself: its modes and signals (terminal.c), input (input.c) and output (paint.c).
 * A process has one, so its state is static. */
#pragma once

#include "assay/ui/canvas.h"
#include "assay/ui/event.h"

typedef struct {
    Theme theme;
    bool reorders; /* it lays out right-to-left text itself, and needs logical order */
    bool in_tmux;
    bool answer_is_due; /* it was asked for its background, and has not finished answering */
} Terminal;

enum { SIGNALLED_REPAINT = 1, SIGNALLED_SUSPEND = 2, SIGNALLED_END = 4 };

/* Takes over the terminal. It is given back by terminal_stop, at exit and on a fatal signal. */
bool terminal_start(Terminal *terminal, Error *error);
void terminal_stop(Terminal *terminal);
/* Gives the terminal back and stops the job; returns when the job goes on. */
void terminal_suspend(void);
void terminal_size(int *rows, int *cols);
/* Readable when there are signals to take. */
int terminal_signal_descriptor(void);
/* The SIGNALLED_ bits for what came since the last call. */
int terminal_take_signals(void);
/* A string from the terminal's description; "" if it has none. */
const char *terminal_capability(const char *name);

void input_start(void);
void input_stop(void);
/* The next event, or false if none is waiting. The terminal's own answers update `terminal`. */
bool input_next(Terminal *terminal, Event *event);

void paint_start(void);
void paint_stop(void);
/* The next frame starts from a cleared screen. */
void paint_forget(void);
/* Sends the rows that changed, as one frame. */
void paint_canvas(const Terminal *terminal, const Canvas *canvas);
