/* The writers behind table_formats. Each has the shape of TableFormat.write. */
#pragma once

#include "assay/core/table/table.h"

void table_write_plain(Buffer *text, const Table *table, int32_t width_col);
void table_write_markdown(Buffer *text, const Table *table, int32_t width_col);
void table_write_latex(Buffer *text, const Table *table, int32_t width_col);
void table_write_html(Buffer *text, const Table *table, int32_t width_col);
