/* Standard output and standard error for commands. All that goes to standard error is sanitised here. */
#pragma once

#include "assay/base/progress.h"

/* Warnings, and on a terminal a bar with the time left. */
const Progress *console_progress(void);
/* A line on standard error, in place of the bar. */
void console_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* A line of a command's result on standard output, sanitised. */
void console_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* Erases the bar. Call it before writing to standard output by other means. */
void console_clear(void);

/* Whether standard output is a terminal that wants colour. */
bool console_has_color(void);
/* The width of the terminal on standard output, or 0 if there is none. */
int32_t console_width_col(void);
