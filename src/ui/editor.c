/* Edits and draws one line of typed text. */
#include "assay/ui/editor.h"

#include "assay/base/strings.h"
#include "assay/text/segment.h"

typedef enum { CLUSTER_BEFORE, CLUSTER_AFTER, WORD_BEFORE, WORD_AFTER, LINE_START, LINE_END } Reach;

static const struct {
    Key key;
    Reach reach;
    bool deletes;
} edits[] = {
    {PRESS_LEFT, CLUSTER_BEFORE, false},
    {PRESS_RIGHT, CLUSTER_AFTER, false},
    {WITH_CTRL | PRESS_LEFT, WORD_BEFORE, false},
    {WITH_CTRL | PRESS_RIGHT, WORD_AFTER, false},
    {PRESS_HOME, LINE_START, false},
    {WITH_CTRL | 'a', LINE_START, false},
    {PRESS_END, LINE_END, false},
    {WITH_CTRL | 'e', LINE_END, false},
    {PRESS_BACKSPACE, CLUSTER_BEFORE, true},
    {PRESS_DELETE, CLUSTER_AFTER, true},
    {WITH_CTRL | 'w', WORD_BEFORE, true},
    {WITH_CTRL | 'u', LINE_START, true},
    {WITH_CTRL | 'k', LINE_END, true},
};

void editor_set(Editor *editor, const char *text) {
    editor_replace(editor, (Range){0, text_length_char(editor->text.data)}, string_or(text, ""));
}

void editor_replace(Editor *editor, Range range, const char *text) {
    const char *old = buffer_string(&editor->text);
    Buffer line = {0};
    buffer_add(&line, old, text_byte_of_char(old, range.start_char));
    for (const char *byte = text; *byte; byte++) {
        if (*byte != '\r' && *byte != '\n' && *byte != '\t')
            buffer_add_byte(&line, *byte);
        else if (byte[1] && !string_starts(byte, "\r\n"))
            buffer_add_byte(&line, ' ');
    }
    editor->cursor_char = text_length_char(line.data);
    buffer_add_string(&line, old + text_byte_of_char(old, range.end_char));
    buffer_free(&editor->text);
    editor->text = line;
}

static int32_t offset_of(Arena *arena, const Editor *editor, Reach reach) {
    const char *text = buffer_string(&editor->text);
    if (reach == LINE_START || reach == LINE_END)
        return reach == LINE_START ? 0 : text_length_char(text);
    const bool by_word = reach == WORD_BEFORE || reach == WORD_AFTER;
    const SegmentList stops = by_word ? text_words(arena, text, NULL) : text_clusters(arena, text);
    size_t index = segments_find(&stops, editor->cursor_char);
    if (reach == CLUSTER_AFTER || reach == WORD_AFTER)
        return index < stops.count ? stops.items[index].range.end_char : text_length_char(text);
    if (index < stops.count && stops.items[index].range.start_char < editor->cursor_char)
        index++;
    return index ? stops.items[index - 1].range.start_char : 0;
}

static LayoutLine lay_out(Arena *arena, const Editor *editor, LayoutOptions options) {
    options.single_line = true;
    return text_layout(arena, buffer_string(&editor->text), NULL, 1, options).items[0];
}

bool editor_event(Editor *editor, const Event *event) {
    const int32_t cursor_char = editor->cursor_char;
    if (event->text) {
        editor_replace(editor, (Range){cursor_char, cursor_char}, event->text);
        return true;
    }
    Arena arena = {0};
    Key key = event->kind == EVENT_KEY ? event->key : 0;
    const Key arrow = key & ~(Key)WITH_CTRL;
    if ((arrow == PRESS_LEFT || arrow == PRESS_RIGHT) &&
        lay_out(&arena, editor, (LayoutOptions){0}).is_right_to_left)
        key ^= PRESS_LEFT ^ PRESS_RIGHT;
    size_t i = 0;
    while (i < COUNT_OF(edits) && edits[i].key != key)
        i++;
    if (i < COUNT_OF(edits)) {
        const int32_t to_char = offset_of(&arena, editor, edits[i].reach);
        editor->cursor_char = to_char;
        if (edits[i].deletes)
            editor_replace(editor, (Range){MIN(cursor_char, to_char), MAX(cursor_char, to_char)}, "");
    }
    arena_free(&arena);
    return i < COUNT_OF(edits);
}

/* The cell of the cluster after the cursor, or the one that follows the last cluster in its direction. */
static int cursor_col(const LayoutLine *line, int32_t cursor_char, BidiMode bidi) {
    int col = 0;
    for (size_t i = 0; i < line->count; i++) {
        const Cluster *cluster = &line->clusters[i];
        if (range_holds(cluster->range, cursor_char))
            return cluster->start_col;
        if (cluster->range.end_char == cursor_char)
            col = cluster->start_col + (cluster->level & 1 && bidi == BIDI_BY_APP ? -1 : cluster->width_col);
    }
    return col;
}

/* For a picture of the line, which has a caret between letters: it follows the letter before the cursor. */
static void mark_caret(const LayoutLine *line, int32_t cursor_char, Canvas *canvas, Rect rect,
                       int scroll_col) {
    CanvasCell *marked = NULL;
    for (size_t i = 0; i < line->count; i++) {
        const Cluster *cluster = &line->clusters[i];
        const bool is_before = cluster->range.end_char == cursor_char;
        const int col = cluster->start_col - scroll_col;
        if (!(is_before || (!marked && range_holds(cluster->range, cursor_char))) || !cluster->width_col ||
            col < 0 || col + cluster->width_col > rect.cols)
            continue;
        if (marked)
            marked->caret = CARET_NONE;
        marked = canvas_cell(canvas, rect.row, rect.col + col);
        if (marked)
            marked->caret = is_before == (cluster->level & 1) ? CARET_LEFT : CARET_RIGHT;
    }
}

void editor_draw(Editor *editor, Canvas *canvas, Rect rect) {
    if (rect.rows < 1 || rect.cols < 1)
        return;
    const LayoutLine line = lay_out(&canvas->arena, editor, canvas_layout(canvas));
    const int col = cursor_col(&line, editor->cursor_char, canvas->bidi);
    editor->scroll_col = CLAMP(editor->scroll_col, 0, line.width_col + 1 - rect.cols);
    editor->scroll_col = CLAMP(editor->scroll_col, col + 1 - rect.cols, col);
    for (size_t i = 0; i < line.count; i++) {
        Cluster cluster = line.clusters[i];
        cluster.start_col -= editor->scroll_col;
        canvas_cluster(canvas, rect, &cluster, STYLE_PLAIN);
    }
    canvas_heighten(canvas, rect);
    mark_caret(&line, editor->cursor_char, canvas, rect, editor->scroll_col);
    canvas->cursor = (CanvasCursor){true, rect.row, rect.col + col - editor->scroll_col};
}
