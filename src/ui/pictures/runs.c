/* Finds the stretches of a canvas's rows that cells cannot draw, and says how each is to be typeset. */
#include "picture.h"

#include "assay/base/strings.h"

#include <string.h>

#define LEFT_TO_RIGHT_MARK "\xE2\x80\x8E"
#define END_OF_OVERRIDE "\xE2\x80\xAC"

enum { BARS = STYLE_HEADER | STYLE_KEY_BAR | STYLE_ROW | STYLE_SELECTION };
/* Bold is wider, and the text must not shift as these move over it. */
enum { MOVING = STYLE_ROW | STYLE_SELECTION | STYLE_CURSOR | STYLE_CURSOR_IDLE };

typedef struct {
    Canvas *canvas;
    const CanvasCell *cells;
    int row;
    int start, end; /* columns */
} Stretch;

static bool is_blank(const CanvasCell *cell) {
    return string_equal(cell->text, " ");
}

static int next_col(const Stretch *stretch, int col) {
    do
        col++;
    while (col < stretch->canvas->cols && !stretch->cells[col].text);
    return col;
}

static int previous_col(const Stretch *stretch, int col) {
    do
        col--;
    while (col > 0 && !stretch->cells[col].text);
    return col;
}

/* The bars of a Markdown table, and two blanks in a row, line things up, and so end a phrase. */
static bool continues(const Stretch *stretch, const CanvasCell *first, int col) {
    const CanvasCell *cell = &stretch->cells[col];
    const bool is_typed = stretch->canvas->cursor.shown && stretch->canvas->cursor.row == stretch->row;
    return cell->spelling && cell->line_col == first->line_col && cell->line_cols == first->line_cols &&
           !(cell->style & STYLE_BORDER) &&
           (is_typed || cell->uncut || !is_blank(cell) ||
            (col + 1 < stretch->canvas->cols && !is_blank(cell + 1)));
}

/* A phrase that is mostly of such letters is typeset whole; in any other, only the words that have them. */
static bool find_stretch(Stretch *stretch, int from) {
    const CanvasCell *cells = stretch->cells;
    const int cols = stretch->canvas->cols;
    int first = from;
    while (first < cols && !cells[first].needs_shaping)
        first++;
    if (first == cols)
        return false;
    int start = first, end = next_col(stretch, first), last = end, shaped_col = end - first;
    while (start > from && continues(stretch, &cells[first], previous_col(stretch, start)))
        start = previous_col(stretch, start);
    for (; end < cols && continues(stretch, &cells[first], end); end = next_col(stretch, end)) {
        last = cells[end].needs_shaping ? next_col(stretch, end) : last;
        shaped_col += cells[end].needs_shaping ? last - end : 0;
    }
    if (shaped_col * 3 < end - start) {
        while (first > start && !is_blank(&cells[first - 1]))
            first--;
        while (last < end && !is_blank(&cells[last]))
            last++;
        start = first;
        end = last;
    }
    stretch->start = start;
    stretch->end = end;
    return true;
}

/* Typeset text may be wider than its cells. The last blank before other text stays. */
static int spare_cols(const Stretch *stretch, const CanvasCell *first, int col, int step) {
    const int left = MAX(first->line_col, 0),
              right = MIN(first->line_col + first->line_cols, stretch->canvas->cols);
    const int most_col = (stretch->end - stretch->start) * 2 / 3 + 2;
    int count = 0;
    for (; col >= left && col < right && count < most_col; col += step, count++)
        if (!is_blank(&stretch->cells[col]) || stretch->cells[col].spelling)
            return MAX(count - 1, 0);
    return count;
}

static int free_rows_below(Canvas *canvas, Rect rect, int most) {
    for (int rows = 0; rows < most; rows++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            const CanvasCell *cell = canvas_cell(canvas, rect.row + 1 + rows, col);
            if (!cell || !is_blank(cell) || rect.row + 2 + rows == canvas->rows)
                return rows;
        }
    }
    return most;
}

static void find_room(const Stretch *stretch, TextRun *run) {
    const CanvasCell *first = &stretch->cells[stretch->start];
    const int before_col = stretch->start - first->line_col,
              after_col = first->line_col + first->line_cols - stretch->end;
    run->keeps_right = run->right_to_left && !first->keeps_left && after_col <= 2 && after_col <= before_col;
    const int spare_col = run->keeps_right ? spare_cols(stretch, first, stretch->start - 1, -1)
                                           : spare_cols(stretch, first, stretch->end, 1);
    run->rect = (Rect){stretch->row, stretch->start - (run->keeps_right ? spare_col : 0), 1,
                       stretch->end - stretch->start + spare_col};
    run->rect.rows += free_rows_below(stretch->canvas, run->rect, first->rows_below);
}

static uint8_t pen_of(TextRun *run, Style style) {
    style &= ~(Style)(STYLE_BOLD | STYLE_ITALIC | STYLE_UNDERLINE);
    int pen = 0;
    while (pen < run->style_count && run->styles[pen] != style)
        pen++;
    if (pen == MOST_PENS)
        return 0;
    run->styles[pen] = style;
    run->style_count = MAX(run->style_count, pen + 1);
    return (uint8_t)pen;
}

static void add_letter(const Terminal *terminal, const Stretch *stretch, int col, Buffer *text,
                       TextRun *run) {
    const CanvasCell *cell = &stretch->cells[col];
    RunLetter letter = {.start_byte = (int32_t)text->size,
                        .col = (int16_t)(col - run->rect.col),
                        .pen = pen_of(run, cell->style),
                        .caret = stretch->canvas->cursor.shown ? cell->caret : CARET_NONE};
    buffer_add_string(text, cell->spelling);
    letter.end_byte = (int32_t)text->size;
    const Theme theme = terminal->theme;
    letter.attributes = theme_look(theme, cell->style & ~(Style)MOVING).attributes;
    run->has_caret |= letter.caret != CARET_NONE;
    LIST_PUSH(&stretch->canvas->arena, &run->letters, letter);
}

/* The cells are in the order in which they are shown, which overrides make the typesetter keep. */
static void spell(const Terminal *terminal, const Stretch *stretch, TextRun *run) {
    static const char overrides[2][4] = {{'\xE2', '\x80', '\xAD'}, {'\xE2', '\x80', '\xAE'}};
    const bool is_reordered = stretch->canvas->bidi == BIDI_BY_APP && run->right_to_left;
    Buffer text = {0};
    for (int start = stretch->start, end = start; start < stretch->end; start = end) {
        const bool backward = is_reordered && stretch->cells[start].right_to_left;
        while (end < stretch->end && (!is_reordered || stretch->cells[end].right_to_left == backward))
            end = next_col(stretch, end);
        buffer_add_string(&text, is_reordered ? overrides[backward] : "");
        for (int i = 0; i < end - start; i++) {
            const int col = backward ? end - 1 - i : start + i;
            if (stretch->cells[col].text)
                add_letter(terminal, stretch, col, &text, run);
        }
        buffer_add_string(&text, is_reordered ? END_OF_OVERRIDE LEFT_TO_RIGHT_MARK : "");
    }
    run->text = buffer_finish(&text, &stretch->canvas->arena);
    run->is_logical = !is_reordered;
}

/* A line that was cut to its cells, and shows whole in one style, is cut anew by the width of its type. */
static void lengthen(const Stretch *stretch, TextRun *run) {
    const CanvasCell *first = &stretch->cells[stretch->start];
    if (!first->uncut || !run->letters.items || stretch->start != first->line_col ||
        run->rect.cols + 1 < first->line_cols)
        return;
    for (int col = stretch->start; col < stretch->end; col++)
        if (stretch->cells[col].style != first->style)
            return;
    run->text = first->uncut;
    run->right_to_left = text_is_right_to_left(run->text, NULL);
    run->is_logical = run->is_cut = true;
    run->letters.count = 1;
    run->letters.items[0].start_byte = 0;
    run->letters.items[0].end_byte = (int32_t)strlen(run->text);
}

static TextRun describe(const Terminal *terminal, const Stretch *stretch) {
    TextRun run = {.styles = {BARS}, .style_count = 1};
    for (int col = stretch->start; col < stretch->end; col++)
        run.right_to_left |= stretch->cells[col].right_to_left;
    find_room(stretch, &run);
    for (int row = run.rect.row; row < run.rect.row + run.rect.rows; row++)
        for (int col = run.rect.col; col < run.rect.col + run.rect.cols; col++)
            run.styles[0] &= canvas_cell(stretch->canvas, row, col)->style;
    spell(terminal, stretch, &run);
    lengthen(stretch, &run);
    run.lang = script_guess(run.text);
    run.first_col = stretch->start;
    run.cols = stretch->end - stretch->start;
    return run;
}

TextRunList runs_find(const Terminal *terminal, Canvas *canvas) {
    TextRunList runs = {0};
    /* A sixel picture on the last row would scroll the screen. */
    for (int row = 0; row + 1 < canvas->rows; row++) {
        Stretch stretch = {canvas, canvas_cell(canvas, row, 0), .row = row};
        while (find_stretch(&stretch, stretch.end)) {
            const TextRun run = describe(terminal, &stretch);
            LIST_PUSH(&canvas->arena, &runs, run);
        }
    }
    return runs;
}
