/* What the files of a pane share: its layout (pane.c), its rows (pane_row.c) and its cursor. */
#pragma once

#include "assay/ui/pane.h"

/* Makes `document` and `rows` valid for the width last drawn, also before the text's first frame. */
void pane_lay_out(Pane *pane);

/* Draws a line of the text with its highlights and marks. `place` is the row, without the gutters. */
void pane_draw_line(Pane *pane, Canvas *canvas, Rect place, const LayoutLine *line);
/* The cluster of the text that is drawn in that column of the line, or the nearest. False if it has none. */
bool pane_cluster_at(const Pane *pane, const LayoutLine *line, int col, Cluster *cluster);
/* The line's letters where they are drawn, since marks move them; without folds and what the layout adds. */
LayoutLine pane_drawn_letters(Arena *arena, const Pane *pane, const LayoutLine *line);
