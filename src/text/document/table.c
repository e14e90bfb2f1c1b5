/* Aligns a table's columns. Too wide, it wraps within its cells; if words would then be cut, each row becomes
 * a record, with a line for each cell. */
#include "setter.h"

#include "assay/text/display.h"

#include <string.h>

enum {
    GAP_COL = 3,
    LONGEST_WORD_COL = 14,
    LEAST_WRAPPED_COL = 8,
    UNLIMITED_COL = 1 << 28,
    LABEL_GAP_COL = 2
};

typedef enum { ALIGN_START, ALIGN_CENTRE, ALIGN_END } ColumnAlign;

typedef struct {
    size_t start_byte, end_byte;
} GridCell;
typedef LIST(GridCell) GridRow;

typedef struct {
    int32_t whole_col, least_col; /* what its cells need not to wrap, and not to cut words */
    int32_t start_col, width_col;
    ColumnAlign align;
} GridColumn;

typedef struct {
    Setter *setter;
    const MarkupLine *lines; /* [line_count]: the header, its rule and the rows */
    GridRow *rows;           /* [line_count] */
    size_t line_count;
    LIST(GridColumn) columns;
    bool is_right_to_left, is_mirrored, wraps;
} Grid;

static GridRow split_row(const Setter *setter, const MarkupLine *line) {
    const Markup *markup = &setter->markup;
    GridRow row = {0};
    for (size_t start_byte = line->start_byte, i = start_byte; i <= line->end_byte; i++) {
        if (i < line->end_byte && !(markup->flags[i] & ROLE_BORDER))
            continue;
        GridCell cell = {start_byte, i};
        while (cell.start_byte < i && strchr(" \t", markup->text[cell.start_byte]))
            cell.start_byte++;
        while (cell.end_byte > cell.start_byte && (strchr(" \t", markup->text[cell.end_byte - 1]) ||
                                                   markup->flags[cell.end_byte - 1] & BYTE_HIDDEN))
            cell.end_byte--;
        LIST_PUSH(setter->scratch, &row, cell);
        start_byte = i + 1;
    }
    return row;
}

static Layout wrap_cell(const Grid *grid, Arena *arena, GridCell cell, int32_t width_col) {
    return setter_wrap(grid->setter, arena, cell.start_byte, cell.end_byte, width_col,
                       grid->setter->options.layout);
}

static void measure_cell(const Grid *grid, Arena *arena, GridCell cell, GridColumn *column) {
    const Layout layout = wrap_cell(grid, arena, cell, UNLIMITED_COL);
    for (size_t i = 0; i < layout.count; i++) {
        const LayoutLine *line = &layout.items[i];
        column->whole_col = MAX(column->whole_col, line->width_col);
        column->least_col = MAX(column->least_col, MIN(line->width_col, LEAST_WRAPPED_COL));
        int32_t word_col = 0;
        for (size_t k = 0; k < line->count; k++) {
            /* Chinese and Japanese wrap after any letter. */
            const Cluster *cluster = &line->clusters[k];
            const bool may_wrap = cluster->is_space || (cluster->width_col == 2 && !cluster->is_complex);
            word_col = may_wrap ? 0 : word_col + cluster->width_col;
            column->least_col = MAX(column->least_col, MIN(word_col, LONGEST_WORD_COL));
        }
    }
}

static void measure(Grid *grid) {
    Arena arena = {0};
    for (size_t i = 0; i < grid->line_count; i++) {
        grid->rows[i] = i == 1 ? (GridRow){0} : split_row(grid->setter, &grid->lines[i]);
        for (size_t k = 0; k < grid->rows[i].count; k++) {
            if (k == grid->columns.count)
                LIST_PUSH(grid->setter->scratch, &grid->columns,
                          (GridColumn){.whole_col = 1, .least_col = 1});
            measure_cell(grid, &arena, grid->rows[i].items[k], &grid->columns.items[k]);
            arena_clear(&arena);
        }
    }
    arena_free(&arena);
}

static void read_alignments(Grid *grid) {
    const char *at = grid->setter->markup.text + grid->lines[1].start_byte;
    for (size_t i = 0; i < grid->columns.count; i++) {
        at += strspn(at, "| \t");
        const size_t size = strspn(at, "-:");
        if (size && at[size - 1] == ':')
            grid->columns.items[i].align = *at == ':' ? ALIGN_CENTRE : ALIGN_END;
        at += size;
    }
}

/* Spare cells go to the narrowest column that still wraps. False if even the least does not fit. */
static bool share_width(Grid *grid) {
    GridColumn *columns = grid->columns.items;
    int64_t spare_col = grid->setter->width_col + GAP_COL;
    for (size_t i = 0; i < grid->columns.count; i++) {
        columns[i].width_col = columns[i].least_col;
        spare_col -= columns[i].least_col + GAP_COL;
    }
    for (; spare_col >= 0; spare_col--) {
        GridColumn *needy = NULL;
        for (size_t i = 0; i < grid->columns.count; i++)
            if (columns[i].width_col < columns[i].whole_col &&
                (!needy || columns[i].width_col < needy->width_col))
                needy = &columns[i];
        grid->wraps = needy != NULL;
        if (!needy || !spare_col)
            return true;
        needy->width_col++;
    }
    return false;
}

static void place_columns(Grid *grid) {
    int32_t done_col = 0;
    for (size_t i = 0; i < grid->columns.count; i++) {
        GridColumn *column = &grid->columns.items[i];
        column->start_col =
            grid->is_mirrored ? grid->setter->width_col - done_col - column->width_col : done_col;
        done_col += column->width_col + GAP_COL;
    }
}

/* The index of the column that stands in that place from the left. */
static size_t column_at(const Grid *grid, size_t place) {
    return grid->is_mirrored ? grid->columns.count - 1 - place : place;
}

static void put_aligned(const Grid *grid, ClusterList *clusters, const LayoutLine *line, GridColumn column) {
    const int32_t halves = grid->is_mirrored ? ALIGN_END - (int32_t)column.align : (int32_t)column.align;
    setter_copy(grid->setter, clusters, line,
                column.start_col + (column.width_col - line->width_col) * halves / 2 - line->indent_col);
}

/* The source's line break goes at the end of the last line, which then holds the markup before it. */
static void end_row(const Grid *grid, const MarkupLine *line) {
    Setter *setter = grid->setter;
    LayoutLine *last = &setter->document->layout.items[setter->document->layout.count - 1];
    ClusterList clusters = {last->clusters, last->count, 0};
    const Cluster end = last->count ? last->clusters[last->count - 1] : (Cluster){0};
    if (line->end_byte < line->next_byte)
        LIST_PUSH(setter->arena, &clusters,
                  (Cluster){.range = {setter->chars[line->end_byte], setter->chars[line->next_byte]},
                            .display = "",
                            .start_col = end.start_col + end.width_col,
                            .is_space = true});
    last->clusters = clusters.items;
    last->count = clusters.count;
}

static void add_rule(const Grid *grid, const char *sign, const char *crossing) {
    ClusterList clusters = {0};
    for (size_t place = 0; place < grid->columns.count; place++) {
        const GridColumn column = grid->columns.items[column_at(grid, place)];
        if (place)
            setter_draw(grid->setter, &clusters, crossing, column.start_col - 2, column.start_col - 1);
        setter_draw(grid->setter, &clusters, sign, column.start_col - (place > 0),
                    column.start_col + column.width_col + (place + 1 < grid->columns.count));
    }
    setter_add_line(grid->setter, clusters, grid->is_right_to_left);
}

static void add_row(const Grid *grid, const GridRow *row) {
    Setter *setter = grid->setter;
    Layout *cells = ARENA_NEW(setter->scratch, Layout, grid->columns.count);
    size_t height = 1;
    for (size_t i = 0; i < row->count; i++) {
        cells[i] = wrap_cell(grid, setter->arena, row->items[i], grid->columns.items[i].width_col);
        height = MAX(height, cells[i].count);
    }
    for (size_t line = 0; line < height; line++) {
        ClusterList clusters = {0};
        for (size_t place = 0; place < grid->columns.count; place++) {
            const size_t i = column_at(grid, place);
            const GridColumn column = grid->columns.items[i];
            if (place)
                setter_draw(setter, &clusters, "│", column.start_col - 2, column.start_col - 1);
            if (line < cells[i].count)
                put_aligned(grid, &clusters, &cells[i].items[line], column);
        }
        setter_add_line(setter, clusters, grid->is_right_to_left);
    }
}

static void add_grid(Grid *grid) {
    read_alignments(grid);
    place_columns(grid);
    for (size_t i = 0; i < grid->line_count; i++) {
        if (i > 2 && grid->wraps)
            add_rule(grid, "┄", "┼");
        if (i == 1)
            add_rule(grid, "─", "┼");
        else
            add_row(grid, &grid->rows[i]);
        end_row(grid, &grid->lines[i]);
    }
}

/* As much of a header's cell as fits on a line. The header itself is shown whole, above the records. */
static LayoutLine make_label(const Grid *grid, GridCell cell, int32_t most_col) {
    Setter *setter = grid->setter;
    Buffer name = {0};
    for (size_t i = cell.start_byte; i < cell.end_byte; i++)
        if (!(setter->markup.flags[i] & (BYTE_HIDDEN | BYTE_SIGN)))
            buffer_add_byte(&name, setter->markup.text[i]);
    const char *fitted = text_fit(setter->scratch, buffer_string(&name), most_col);
    buffer_free(&name);
    const LayoutLine label =
        text_layout(setter->arena, fitted, setter->lang, most_col, setter->options.layout).items[0];
    for (size_t i = 0; i < label.count; i++)
        label.clusters[i].role = ROLE_ADDED | ROLE_QUIET;
    return label;
}

static void add_field(const Grid *grid, const LayoutLine *label, int32_t label_col, GridCell cell) {
    Setter *setter = grid->setter;
    const int32_t taken_col = label_col ? label_col + LABEL_GAP_COL : 0;
    const GridColumn name = {.start_col = grid->is_mirrored ? setter->width_col - label_col : 0,
                             .width_col = label_col};
    const GridColumn value = {.start_col = grid->is_mirrored ? 0 : taken_col,
                              .width_col = setter->width_col - taken_col};
    const Layout lines = wrap_cell(grid, setter->arena, cell, value.width_col);
    for (size_t i = 0; i < lines.count; i++) {
        ClusterList clusters = {0};
        if (i == 0 && !grid->is_mirrored)
            put_aligned(grid, &clusters, label, name);
        put_aligned(grid, &clusters, &lines.items[i], value);
        if (i == 0 && grid->is_mirrored)
            put_aligned(grid, &clusters, label, name);
        setter_add_line(setter, clusters, grid->is_right_to_left);
    }
}

static void add_records(const Grid *grid) {
    Setter *setter = grid->setter;
    LayoutLine *labels = ARENA_NEW(setter->scratch, LayoutLine, grid->columns.count);
    const int32_t most_col = setter->width_col * 2 / 5;
    int32_t label_col = 0;
    for (size_t i = 0; most_col >= LEAST_WRAPPED_COL && i < grid->rows[0].count; i++) {
        labels[i] = make_label(grid, grid->rows[0].items[i], most_col);
        label_col = MAX(label_col, labels[i].width_col);
    }
    setter_add_prose(setter, grid->lines, grid->lines);
    for (size_t i = 1; i < grid->line_count; i++) {
        ClusterList rule = {0};
        if (i != 2) {
            setter_draw(setter, &rule, i == 1 ? "─" : "┄", 0, setter->width_col);
            setter_add_line(setter, rule, grid->is_right_to_left);
        }
        for (size_t k = 0; k < grid->rows[i].count; k++)
            add_field(grid, &labels[k], label_col, grid->rows[i].items[k]);
        end_row(grid, &grid->lines[i]);
    }
}

size_t setter_add_table(Setter *setter, const MarkupLine *lines, size_t count) {
    Grid grid = {setter, lines, .line_count = 2};
    while (grid.line_count < count && lines[grid.line_count].kind == LINE_TABLE_ROW)
        grid.line_count++;
    grid.rows = ARENA_NEW(setter->scratch, GridRow, grid.line_count);
    const char *source = arena_copy(setter->scratch, setter->markup.text + lines->start_byte,
                                    lines[grid.line_count - 1].end_byte - lines->start_byte);
    grid.is_right_to_left = text_is_right_to_left(source, setter->lang);
    grid.is_mirrored = setter_mirrors(setter, grid.is_right_to_left);
    measure(&grid);
    if (share_width(&grid))
        add_grid(&grid);
    else
        add_records(&grid);
    return grid.line_count;
}
