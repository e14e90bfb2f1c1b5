/* What the two readers of Markdown share: the one for scorers (markdown.c) and the one for screens. */
#pragma once

#include "assay/text/markdown.h"

typedef LIST(MarkdownRun) MarkdownParts;

/* Writers often leave no blank line around a table, which md4c needs, so each table is parsed apart. */
MarkdownParts markdown_parts(Arena *arena, const char *text, MarkdownRun stretch);
/* Whether the line is the one under a table's header. */
bool markdown_is_table_rule(const char *line);
