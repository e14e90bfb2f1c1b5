/* Draws a text in cells, and asks for a picture of it in their place. */
#include "assay/ui/typeset.h"

bool typeset_is_picture(const Canvas *canvas, const char *text) {
    (void)canvas;
    (void)text;
    return false;
}

int typeset_draw(Canvas *canvas, Rect rect, const Typeset *typeset) {
    const Layout layout = text_layout(&canvas->arena, typeset->text, typeset->lang, MAX(rect.cols, 1),
                                      (LayoutOptions){.bidi = canvas->bidi});
    for (int row = 0; row < rect.rows && (size_t)row < layout.count; row++) {
        const LayoutLine *line = &layout.items[row];
        const int shift_col = typeset->centred ? (rect.cols - line->width_col) / 2 - line->indent_col : 0;
        for (size_t i = 0; i < line->count; i++) {
            Cluster cluster = line->clusters[i];
            cluster.start_col += shift_col;
            const bool lit = range_overlaps(cluster.range, typeset->highlight);
            canvas_cluster(canvas, rect_row(rect, row), &cluster,
                           typeset->style | (lit ? typeset->highlight_style : 0));
        }
    }
    return (int)layout.count;
}
