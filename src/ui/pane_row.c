/* One row of a pane as it is drawn: Markdown's styles under the highlights, and marks between the letters. */
#include "pane_layout.h"

#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

static const Style CURSORS = STYLE_CURSOR | STYLE_CURSOR_IDLE | STYLE_SELECTION;
static const Style SPANS = STYLE_CONFLICT_INK | STYLE_BASELESS_INK | STYLE_OTHER_INK | STYLE_OTHER_WASH |
                           STYLE_BASELESS_WASH | STYLE_CONFLICT_WASH | STYLE_OTHER | STYLE_BASELESS |
                           STYLE_CONFLICT | STYLE_CITATION;

typedef struct {
    Cluster cluster;
    Style style;
} RowCell;

typedef struct {
    Arena *arena;
    const Pane *pane;
    const LayoutLine *line;
    LIST(RowCell) cells; /* from left to right; each has a width */
} DrawnRow;

/* The highlights, then the cursor and the selection. */
static size_t layer_count(const Pane *pane) {
    return pane->highlights.count + 2;
}

static PaneHighlight layer_at(const Pane *pane, size_t index) {
    if (index < pane->highlights.count)
        return pane->highlights.items[index];
    if (index == pane->highlights.count)
        return (PaneHighlight){pane->cursor, .style = pane->cursor_style};
    return (PaneHighlight){pane_selection(pane), .style = pane->selecting ? STYLE_SELECTION : STYLE_PLAIN};
}

/* Markdown has no hue and no underline, which are the highlights'. */
static Style style_of_role(uint8_t role) {
    if (role & ROLE_BORDER)
        return STYLE_BORDER;
    return (role & ROLE_STRONG ? STYLE_BOLD : 0) | (role & ROLE_EMPHASIS ? STYLE_ITALIC : 0) |
           (role & ROLE_CODE ? STYLE_CODE : 0) | (role & ROLE_QUIET ? STYLE_DIM : 0);
}

static bool is_text(const RowCell *cell) {
    return !(cell->cluster.role & ROLE_ADDED);
}

static bool is_last_space(const DrawnRow *row, const RowCell *cell) {
    return cell->cluster.is_space && cell->cluster.range.end_char == row->line->range.end_char;
}

static void style_cells(DrawnRow *row) {
    for (size_t i = 0; i < layer_count(row->pane); i++) {
        const PaneHighlight layer = layer_at(row->pane, i);
        if (layer.mark || !range_overlaps(layer.range, row->line->range))
            continue;
        for (size_t k = 0; k < row->cells.count; k++)
            if (is_text(&row->cells.items[k]) &&
                range_overlaps(layer.range, row->cells.items[k].cluster.range))
                row->cells.items[k].style |= layer.style;
    }
    for (size_t i = 0; i < row->cells.count; i++) {
        RowCell *cell = &row->cells.items[i];
        /* An underlined space at a wrap looks like a stray stroke. */
        if (is_last_space(row, cell))
            cell->style &= CURSORS;
        /* Within a highlight, bold and italics say what kind of span it is, and nothing else. */
        if (!(cell->style & ~CURSORS))
            cell->style |= style_of_role(cell->cluster.role);
        /* Both are reversed, so the moving end of a selection needs another sign. */
        if (cell->style & STYLE_SELECTION && cell->style & STYLE_CURSOR)
            cell->style |= STYLE_BOLD | STYLE_UNDERLINE;
    }
}

/* How many cells must move one column that way to free the column beside `col`, which is the edge before
 * cells[index]; -1 if they cannot. A table's bars never move. */
static int cells_to_move(const DrawnRow *row, size_t index, int col, int step) {
    const int count = (int)row->cells.count;
    int moved = 0;
    for (int i = (int)index - (step < 0); i >= 0 && i < count; i += step, moved++) {
        const Cluster *cluster = &row->cells.items[i].cluster;
        if (cluster->start_col + (step < 0 ? cluster->width_col : 0) != col)
            return moved;
        if (cluster->role & ROLE_ADDED && cluster->role & ROLE_BORDER)
            return -1;
        col += step * cluster->width_col;
    }
    const int end_col = row->pane->layout_col + row->pane->mark_room_col + !row->pane->has_bar_inside;
    return (step < 0 ? col >= 0 : col < end_col) ? moved : -1;
}

/* Puts the cell on that side of cells[beside]. It takes a free column if there is one, and otherwise the rest
 * of the row gives way, into the gutter if need be. */
static bool insert_cell(DrawnRow *row, size_t beside, bool on_right, RowCell cell) {
    const Cluster anchor = row->cells.items[beside].cluster;
    const size_t index = beside + on_right;
    const int col = anchor.start_col + (on_right ? anchor.width_col : 0);
    const int onward = row->line->is_right_to_left ? -1 : 1;
    const int ahead = cells_to_move(row, index, col, onward), back = cells_to_move(row, index, col, -onward);
    const int step = back == 0 || ahead < 0 ? -onward : onward, moved = step == onward ? ahead : back;
    if (moved < 0)
        return false;
    for (int i = 0; i < moved; i++)
        row->cells.items[(int)index - (step < 0) + i * step].cluster.start_col += step;
    cell.cluster.start_col = col - (step < 0);
    LIST_PUSH(row->arena, &row->cells, cell);
    memmove(&row->cells.items[index + 1], &row->cells.items[index],
            (row->cells.count - 1 - index) * sizeof cell);
    row->cells.items[index] = cell;
    return true;
}

static void drop_last_space(DrawnRow *row) {
    size_t kept = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        const RowCell cell = row->cells.items[i];
        if (!is_text(&cell) || !is_last_space(row, &cell) || cell.style & CURSORS)
            row->cells.items[kept++] = cell;
    }
    row->cells.count = kept;
}

/* The index of the text's cell that is nearest to the offset, or the count. */
static size_t nearest_cell(const DrawnRow *row, int32_t offset_char) {
    size_t nearest = row->cells.count;
    int32_t least_char = INT32_MAX;
    for (size_t i = 0; i < row->cells.count; i++) {
        const Range range = row->cells.items[i].cluster.range;
        const int32_t apart_char =
            abs(CLAMP(offset_char, range.start_char, range.end_char - 1) - offset_char);
        if (is_text(&row->cells.items[i]) && apart_char < least_char) {
            least_char = apart_char;
            nearest = i;
        }
    }
    return nearest;
}

/* "$¹49" would read as another amount. */
static size_t with_currency(const DrawnRow *row, size_t index) {
    const RowCell *cells = row->cells.items;
    if (index == 0 || index == row->cells.count || !is_text(&cells[index - 1]) ||
        cells[index].cluster.level & 1)
        return index;
    return index - (strstr("$£€¥₹₩", cells[index - 1].cluster.display) != NULL);
}

static void add_sign(DrawnRow *row, PaneHighlight layer, const char *sign) {
    drop_last_space(row);
    const int32_t at = layer.range.start_char;
    const RowCell cell = {{.display = sign, .width_col = 1, .role = ROLE_ADDED}, layer.style};
    const size_t nearest = nearest_cell(row, at), beside = layer.mark ? with_currency(row, nearest) : nearest;
    if (row->cells.count == 0) {
        LIST_PUSH(row->arena, &row->cells, cell);
    } else if (beside == row->cells.count) {
        row->cells.items[0].style |= layer.style;
    } else {
        const Cluster *anchor = &row->cells.items[beside].cluster;
        if (!insert_cell(row, beside,
                         beside == nearest && (anchor->range.end_char <= at) != (anchor->level & 1), cell) &&
            !layer.mark)
            row->cells.items[beside].style |= layer.style;
    }
}

/* A highlight on nothing but hidden markup brings one character of that back, in the way of a mark. */
static void add_signs(DrawnRow *row) {
    const Document *document = &row->pane->document;
    for (size_t i = 0; i < layer_count(row->pane); i++) {
        const PaneHighlight layer = layer_at(row->pane, i);
        if (!(layer.style || layer.mark) ||
            &document->layout.items[document_line_of(document, layer.range.start_char)] != row->line)
            continue;
        const char hidden = document_hidden_sign(document, layer.range);
        if (layer.mark || hidden)
            add_sign(row, layer, layer.mark ? layer.mark : arena_copy(row->arena, &hidden, 1));
    }
}

static DrawnRow arrange(Arena *arena, const Pane *pane, const LayoutLine *line) {
    DrawnRow row = {arena, pane, .line = line};
    for (size_t i = 0; i < line->count; i++)
        if (line->clusters[i].width_col)
            LIST_PUSH(arena, &row.cells, (RowCell){.cluster = line->clusters[i]});
    style_cells(&row);
    add_signs(&row);
    return row;
}

static bool is_tag(const Pane *pane, Segment word) {
    return word.start_byte > 0 && strchr("<[/", pane->text[word.start_byte - 1]) &&
           pane->text[word.end_byte] && strchr(">]", pane->text[word.end_byte]);
}

/* Without the tags at its ends. */
static size_t count_words(Pane *pane, Range fold) {
    const SegmentList *words = pane_words(pane);
    size_t first = segments_find(words, fold.start_char), end = segments_find(words, fold.end_char);
    first += first < end && is_tag(pane, words->items[first]);
    end -= first < end && is_tag(pane, words->items[end - 1]);
    return end - first;
}

static void describe_fold(Pane *pane, Canvas *canvas, Rect place, Range fold) {
    Arena *arena = &canvas->arena;
    RangeList spans = {0};
    Style style = STYLE_PLAIN;
    for (size_t i = 0; i < pane->highlights.count; i++) {
        const PaneHighlight *layer = &pane->highlights.items[i];
        if (layer->mark || !range_overlaps(layer->range, fold))
            continue;
        style = spans.count ? style : layer->style;
        if (layer->style & SPANS)
            LIST_PUSH(arena, &spans, layer->range);
    }
    ranges_merge(&spans);
    const size_t count = count_words(pane, fold);
    bool is_cut = false;
    for (size_t i = 0; i < pane->sections.count; i++)
        is_cut |= pane->sections.items[i].is_cut && range_equal(pane->sections.items[i].place.range, fold);
    rect_cut_left(&place, 2);
    canvas_put(canvas, &place,
               arena_printf(arena, "Thinking, %s", string_counted(arena, (int64_t)count, "word")), STYLE_DIM);
    canvas_put(canvas, &place, style ? ", " : NULL, STYLE_DIM);
    if (style)
        canvas_put(canvas, &place,
                   spans.count ? string_counted(arena, (int64_t)spans.count, "span") : "marked", style);
    canvas_put(canvas, &place, is_cut ? ", cut off" : NULL, STYLE_DIM);
    static const char hint[] = "  ~ unfolds";
    canvas_put(canvas, &place, place.cols >= (int)strlen(hint) ? hint : NULL, STYLE_BORDER);
}

void pane_draw_line(Pane *pane, Canvas *canvas, Rect place, const LayoutLine *line) {
    const DrawnRow row = arrange(&canvas->arena, pane, line);
    for (size_t i = 0; i < row.cells.count; i++) {
        Cluster cluster = row.cells.items[i].cluster;
        const int repeats = cluster.role & ROLE_BORDER ? cluster.width_col : 1;
        cluster.width_col /= repeats;
        for (int k = 0; k < repeats; k++) {
            cluster.start_col++;
            canvas_cluster(canvas, rect_inset(place, 0, -1), &cluster, row.cells.items[i].style);
        }
    }
    if (line->count && line->clusters[0].role & ROLE_FOLD)
        describe_fold(pane, canvas, place, line->clusters[0].range);
}

LayoutLine pane_drawn_letters(Arena *arena, const Pane *pane, const LayoutLine *line) {
    const DrawnRow row = arrange(arena, pane, line);
    LIST(Cluster) letters = {0};
    for (size_t i = 0; i < row.cells.count; i++)
        if (is_text(&row.cells.items[i]) && !(row.cells.items[i].cluster.role & ROLE_FOLD))
            LIST_PUSH(arena, &letters, row.cells.items[i].cluster);
    return (LayoutLine){.range = line->range, .clusters = letters.items, .count = letters.count};
}

bool pane_cluster_at(const Pane *pane, const LayoutLine *line, int col, Cluster *cluster) {
    Arena arena = {0};
    const DrawnRow row = arrange(&arena, pane, line);
    int least_col = -1;
    for (size_t i = 0; i < row.cells.count; i++) {
        const Cluster *drawn = &row.cells.items[i].cluster;
        const int apart_col =
            abs(CLAMP(col, drawn->start_col, drawn->start_col + drawn->width_col - 1) - col);
        /* A mark is as near to the space before it as to its word, which is the one meant. */
        if (is_text(&row.cells.items[i]) &&
            (least_col < 0 || apart_col < least_col || (apart_col == least_col && cluster->is_space))) {
            least_col = apart_col;
            *cluster = *drawn;
        }
    }
    arena_free(&arena);
    for (size_t i = 0; i < line->count && least_col < 0; i++)
        if (!(line->clusters[i].role & ROLE_ADDED)) {
            *cluster = line->clusters[i];
            least_col = 0;
        }
    return least_col >= 0;
}
