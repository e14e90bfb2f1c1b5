/* The tables of commands, flags and keys, written out for `man`, shells and the manual. */
#pragma once

#include "assay/base/buffer.h"
#include "cli/flags.h"

/* The names of the commands that the help shows, which are those with a summary. */
StringList help_commands(Arena *arena);

/* A term, and what it means from column `indent_col` on, within 80 columns. Both are ASCII. */
void help_write_entry(Arena *arena, Buffer *text, const char *term, const char *meaning, int indent_col);
/* What `assay help COMMAND` says after the flags: its details, and then its options. */
void help_write_details(Arena *arena, Buffer *text, const Command *command);

/* docs/options.md */
void help_write_options(Arena *arena, Buffer *text);
void help_write_man(Arena *arena, Buffer *text);
void help_write_bash(Arena *arena, Buffer *text);
void help_write_zsh(Arena *arena, Buffer *text);
void help_write_keys(Arena *arena, Buffer *text);
