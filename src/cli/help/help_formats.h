/* The tables of commands and flags, written out for `man` and for shells. */
#pragma once

#include "assay/base/buffer.h"
#include "cli/flags.h"

/* The names of the manual's pages. */
StringList help_topics(Arena *arena);
/* The names of the commands that the help shows, which are those with a summary. */
StringList help_commands(Arena *arena);

void help_write_man(Arena *arena, Buffer *text);
void help_write_bash(Arena *arena, Buffer *text);
void help_write_zsh(Arena *arena, Buffer *text);
