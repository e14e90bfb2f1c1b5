/* Right-to-left text: its direction, the shapes of joined letters, and the order of clusters on a line. */
#pragma once

#include "assay/text/layout.h"

/* Whether any cluster runs from right to left. The rest of this file is needless otherwise. */
bool bidi_is_needed(const Cluster *clusters, size_t count);
/* Sets the levels in a paragraph, whose clusters are in logical order, and returns whether it runs from right
 * to left. */
bool bidi_resolve(Cluster *clusters, size_t count, const char *lang);
/* Gives each joining letter its form and mirrors brackets, in a resolved paragraph. `text` is the source
 * from the paragraph's first cluster on, since the joiners have left the display strings. */
void bidi_shape(Arena *arena, Cluster *clusters, size_t count, const char *text);
/* Turns one line's clusters from logical into visual order. */
void bidi_reorder(Cluster *clusters, size_t count);
