/* Moves a pane's cursor and selection, by keys and by the mouse. */
#include "pane_layout.h"

#include "assay/base/strings.h"

#include <stdlib.h>

const SegmentList *pane_words(Pane *pane) {
    if (!pane->has_words)
        pane->words = text_words(&pane->text_arena, string_or(pane->text, ""), pane->lang);
    pane->has_words = true;
    return &pane->words;
}

void pane_set_words(Pane *pane, const Range *words, size_t count) {
    const char *text = string_or(pane->text, "");
    pane->words = (SegmentList){0};
    pane->has_words = true;
    int32_t done_char = 0, done_byte = 0;
    for (size_t i = 0; i < count; i++) {
        Segment word = {.range = words[i]};
        word.start_byte =
            done_byte + (int32_t)text_byte_of_char(text + done_byte, words[i].start_char - done_char);
        done_char = words[i].start_char;
        done_byte = word.start_byte;
        word.end_byte =
            done_byte + (int32_t)text_byte_of_char(text + done_byte, words[i].end_char - done_char);
        LIST_PUSH(&pane->text_arena, &pane->words, word);
    }
}

void pane_set_cursor(Pane *pane, Range range) {
    pane->cursor = range;
    pane->has_goal = false;
    pane_show(pane, range);
}

void pane_go_to(Pane *pane, int32_t offset_char) {
    const SegmentList *words = pane_words(pane);
    if (words->count)
        pane_set_cursor(pane, words->items[MIN(segments_find(words, offset_char), words->count - 1)].range);
}

static void step_word(Pane *pane, bool forward) {
    const SegmentList *words = pane_words(pane);
    const Range cursor = pane->cursor;
    size_t index = segments_find(words, forward ? cursor.end_char : cursor.start_char);
    if (!forward && (index == words->count || words->items[index].range.start_char >= cursor.start_char))
        index = index ? index - 1 : words->count;
    if (index < words->count)
        pane_set_cursor(pane, words->items[index].range);
}

/* From a whole word, the first step goes to its first letter, so that a selection can start there. In a
 * selection it moves the end by one letter. */
static void step_cluster(Pane *pane, bool forward) {
    const Range cursor = pane->cursor;
    pane_show(pane, cursor); /* a fold has no letters to step through */
    pane_lay_out(pane);
    const Cluster *from = document_cluster_of(&pane->document, cursor.start_char, true);
    if (!from)
        return;
    if (pane->selecting) {
        /* A selection of one word keeps its start, and its end moves. */
        if (range_equal(pane->anchor, cursor))
            pane->anchor = from->range;
        if (cursor.start_char >= pane->anchor.start_char)
            from = document_cluster_of(&pane->document, cursor.end_char - 1, false);
    } else if (forward && from->range.end_char < cursor.end_char) {
        pane_set_cursor(pane, from->range);
        return;
    }
    const int32_t offset_char = forward ? from->range.end_char : from->range.start_char - 1;
    const Cluster *to = document_cluster_of(&pane->document, offset_char, forward);
    if (to->role & ROLE_FOLD) {
        pane_show(pane, to->range);
        pane_lay_out(pane);
        to = document_cluster_of(&pane->document, offset_char, forward);
    }
    pane_set_cursor(pane, to->range);
}

/* The word on the line that is nearest to the column; false if it has none. */
static bool word_near(Pane *pane, const LayoutLine *line, int col, Range *word) {
    const SegmentList *words = pane_words(pane);
    int best = -1;
    for (size_t i = 0; i < line->count; i++) {
        const Cluster *cluster = &line->clusters[i];
        const size_t index = segments_find(words, cluster->range.start_char);
        if (cluster->role & ROLE_ADDED || index == words->count ||
            !range_overlaps(words->items[index].range, cluster->range))
            continue;
        const int distance =
            abs(CLAMP(col, cluster->start_col, cluster->start_col + cluster->width_col - 1) - col);
        if (best < 0 || distance < best) {
            best = distance;
            *word = words->items[index].range;
        }
    }
    return best >= 0;
}

static void step_lines(Pane *pane, int lines) {
    const Cluster *from = document_cluster_of(&pane->document, pane->cursor.start_char, true);
    if (!from)
        return;
    const int goal_col = pane->has_goal ? pane->goal_col : from->start_col;
    const int count = (int)pane->document.layout.count, step = lines < 0 ? -1 : 1;
    const int here = (int)document_line_of(&pane->document, pane->cursor.start_char);
    for (int line = CLAMP(here + lines, 0, count - 1); line >= 0 && line < count; line += step) {
        Range word;
        if (line != here && word_near(pane, &pane->document.layout.items[line], goal_col, &word) &&
            !range_equal(word, pane->cursor)) {
            pane_set_cursor(pane, word);
            pane->goal_col = goal_col;
            pane->has_goal = true;
            return;
        }
    }
    /* No word is left that way, but a heading or other text may be. */
    pane_scroll(pane, lines);
}

void pane_move(Pane *pane, Motion motion) {
    pane_lay_out(pane);
    const int page = MAX(pane->rect.rows - 1, 1), all = (int)pane->rows.count;
    const int lines[] = {[MOTION_UP] = -1,          [MOTION_DOWN] = 1,     [MOTION_PAGE_UP] = -page,
                         [MOTION_PAGE_DOWN] = page, [MOTION_FIRST] = -all, [MOTION_LAST] = all};
    const bool vertical = motion < COUNT_OF(lines);
    const LayoutLine *line =
        &pane->document.layout.items[document_line_of(&pane->document, pane->cursor.start_char)];
    const bool forward =
        (motion == MOTION_WORD_RIGHT || motion == MOTION_CLUSTER_RIGHT) != line->is_right_to_left;
    if (!pane->cursor_style)
        pane_scroll(pane, vertical ? lines[motion] : 0);
    else if (motion == MOTION_FIRST || motion == MOTION_LAST)
        pane_go_to(pane, motion == MOTION_FIRST ? 0 : INT32_MAX);
    else if (vertical)
        step_lines(pane, lines[motion]);
    else if (motion == MOTION_WORD_LEFT || motion == MOTION_WORD_RIGHT)
        step_word(pane, forward);
    else
        step_cluster(pane, forward);
}

void pane_select(Pane *pane) {
    pane->selecting = true;
    pane->anchor = pane->cursor;
}

Range pane_selection(const Pane *pane) {
    if (!pane->selecting)
        return pane->cursor;
    return (Range){MIN(pane->anchor.start_char, pane->cursor.start_char),
                   MAX(pane->anchor.end_char, pane->cursor.end_char)};
}

/* `row` may lie outside the pane. NULL where there is no line of the text. */
static const LayoutLine *line_at(const Pane *pane, int row) {
    const int index = pane->top + row - pane->rect.row;
    if (!pane->layout_col || index < 0 || index >= (int)pane->rows.count)
        return NULL;
    const PaneRow *found = &pane->rows.items[index];
    found -= found->is_lower_half;
    return found->heading ? NULL : found->line;
}

static bool cluster_at(const Pane *pane, int row, int col, Range *range) {
    const LayoutLine *line = line_at(pane, row);
    Cluster cluster;
    if (!line || !pane_cluster_at(pane, line, col - pane->rect.col - 1, &cluster))
        return false;
    *range = cluster.range;
    /* The whole of a fold is too much for a cursor, or for the end of a selection. */
    if (cluster.role & ROLE_FOLD)
        range->end_char = range->start_char + 1;
    return true;
}

bool pane_hit(const Pane *pane, int row, int col, Range *cluster) {
    return rect_holds(pane->rect, row, col) && cluster_at(pane, row, col, cluster);
}

static void press(Pane *pane, const Event *event) {
    if (!pane_hit(pane, event->row, event->col, &pane->pressed))
        return;
    Range word = pane->pressed;
    /* Marks may have moved the letters, so the column is that of the layout. */
    word_near(pane, line_at(pane, event->row),
              document_cluster_of(&pane->document, word.start_char, true)->start_col, &word);
    pane_set_cursor(pane, word);
    pane->must_show = false; /* the text must not move under the pointer */
    pane->is_pressed = pane->selectable;
    pane->selecting = false;
    if (event->twice && pane->selectable)
        pane_select(pane);
}

/* Dragging past the top or the bottom scrolls. */
static void drag(Pane *pane, const Event *event) {
    const int row = CLAMP(event->row, pane->rect.row - 1, pane->rect.row + pane->rect.rows);
    Range cluster;
    if (!cluster_at(pane, row, event->col, &cluster))
        return;
    pane->selecting = true;
    pane->anchor = pane->pressed;
    pane_set_cursor(pane, cluster);
    pane->must_show = false;
    pane_scroll(pane, pane_locate(pane, cluster));
}

bool pane_mouse(Pane *pane, const Event *event) {
    if (!event_is_mouse(event))
        return false;
    const bool inside = rect_holds(pane->rect, event->row, event->col), pressed = pane->is_pressed;
    if (event->kind == EVENT_DRAG && pressed)
        drag(pane, event);
    if (event->kind == EVENT_RELEASE || event->kind == EVENT_CLICK)
        pane->is_pressed = false;
    if (event->kind == EVENT_CLICK && inside)
        press(pane, event);
    if (event->kind == EVENT_WHEEL && inside)
        pane_scroll(pane, event->wheel_rows);
    return event->kind == EVENT_DRAG || event->kind == EVENT_RELEASE ? pressed : inside;
}
