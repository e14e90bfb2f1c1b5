/* The writers behind table_formats. Each has the shape of TableFormat.write. */
#pragma once

#include "assay/core/table/table.h"

typedef LIST(ShownColumns) ShownBlocks;
/* The table's columns in blocks that fit the width, each led by the text columns that name a row. */
ShownBlocks table_show_blocks(Arena *arena, const Table *table, int32_t width_col);

void table_write_plain(Buffer *text, const Table *table, int32_t width_col);
void table_write_markdown(Buffer *text, const Table *table, int32_t width_col);
void table_write_latex(Buffer *text, const Table *table, int32_t width_col);
void table_write_html(Buffer *text, const Table *table, int32_t width_col);
