/* What a pane's drawing (pane.c) gives its cursor (pane_cursor.c). */
#pragma once

#include "assay/ui/pane.h"

/* Makes `layout` and `rows` valid for the width last drawn, also before the text's first frame. */
void pane_lay_out(Pane *pane);
